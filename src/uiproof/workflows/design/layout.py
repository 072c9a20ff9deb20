"""Turns boxes into rows, columns and grids, which can grow with their content and wrap on a phone."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce

from uiproof.workflows.design.tree import Node, around

# Boxes that overlap by no more than this were meant to touch.
OVERLAP = 4
UNEVEN = 0.06


@dataclass
class Part:
    """A node, or with none a row or a column that only holds others."""

    node: Node | None
    box: Sequence[float]
    # "row", "column", "grid" or "stack"; for one that holds nothing, "".
    flow: str = ""
    parts: list["Part"] = field(default_factory=list)
    # Its margins, from where the flow would put it.
    offset: tuple[float, float] = (0, 0)
    # Columns, the gaps across and down, and the padding at the left and the top.
    grid: tuple[int, float, float, float, float] | None = None
    # It shows only in another state, over what is there.
    floats: bool = False


def laid_out(tree: Sequence[Node]) -> Part:
    children: dict[str | None, list[Node]] = {}
    for node in tree:
        children.setdefault(node.parent, []).append(node)

    def part_of(node: Node) -> Part:
        inner = [part_of(child) for child in children.get(node.id, ())]
        floating = [each for each in inner if each.node and node.shows_at_first and not each.node.shows_at_first]
        flowing = [each for each in inner if not any(each is other for other in floating)]
        part = Part(node, reduce(around, (each.box for each in flowing), node.box))
        if flowing and not (node.layout == "grid" and _as_grid(part, flowing)):
            _arrange(part, flowing, across_first=node.layout == "row")
        for each in floating:
            each.floats, each.offset = True, (each.box[0] - part.box[0], each.box[1] - part.box[1])
        part.parts += floating
        return part

    return part_of(tree[0])


def _arrange(part: Part, inner: list[Part], *, across_first: bool) -> None:
    for axis in (0, 1) if across_first else (1, 0):
        if len(bands := _bands(inner, axis)) > 1 or len(inner) == 1:
            part.flow, part.parts = ("row", "column")[axis], [_group(band, axis) for band in bands]
            edge = part.box[axis]
            for each in part.parts:
                along, aside = max(0, each.box[axis] - edge), each.box[1 - axis] - part.box[1 - axis]
                each.offset = (aside, along) if axis else (along, aside)
                edge += along + each.box[axis + 2]
            return
    # They overlap both ways, so they share one cell, the largest at the back.
    part.flow, part.parts = "stack", sorted(inner, key=lambda each: -each.box[2] * each.box[3])
    for each in part.parts:
        each.offset = (each.box[0] - part.box[0], each.box[1] - part.box[1])


def _group(band: list[Part], axis: int) -> Part:
    if len(band) == 1:
        return band[0]
    group = Part(None, reduce(around, (each.box for each in band)))
    _arrange(group, band, across_first=bool(axis))
    return group


def _bands(parts: list[Part], axis: int) -> list[list[Part]]:
    bands: list[list[Part]] = []
    end = 0.0
    for part in sorted(parts, key=lambda each: each.box[axis]):
        if not bands or part.box[axis] >= end - min(OVERLAP, part.box[axis + 2] / 2):
            bands.append([])
        bands[-1].append(part)
        end = max(end, part.box[axis] + part.box[axis + 2])
    return bands


def _as_grid(part: Part, inner: list[Part]) -> bool:
    """Only cells of one size at even steps make a grid. Others are better served by rows."""
    rows = [sorted(band, key=lambda each: each.box[0]) for band in _bands(inner, 1)]
    first, columns = rows[0][0].box, len(rows[0])
    if columns < 2:
        return False
    steps = (rows[0][1].box[0] - first[0], rows[1][0].box[1] - first[1] if len(rows) > 1 else first[3])
    cells = [each for row in rows for each in row]
    for index, cell in enumerate(cells):
        expected = (first[0] + index % columns * steps[0], first[1] + index // columns * steps[1], *first[2:])
        if any(abs(a - b) > UNEVEN * first[2 + n % 2] for n, (a, b) in enumerate(zip(cell.box, expected, strict=True))):
            return False
    gap = (part.box[0] + part.box[2] - first[0] - columns * statistics.fmean(each.box[2] for each in cells)) / (
        columns - 1
    )
    gaps = (max(0, min(gap, steps[0] - first[2])), max(0, steps[1] - first[3]))
    part.flow, part.parts, part.grid = "grid", cells, (columns, *gaps, first[0] - part.box[0], first[1] - part.box[1])
    return True

"""An image's looks in words, for a model that must not see the image: it would copy the content too."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from uiproof.judge.likeness import WIDTH, Grid, Look

MOST_BLOCKS, LEAST_SHARE, SAME_COLOUR = 24, 0.003, 2.5


@dataclass(frozen=True)
class _Block:
    """The box around a connected area of one colour."""

    left: int
    top: int
    right: int
    bottom: int
    colour: str

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)

    def holds(self, other: "_Block") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return self.area > other.area and across and self.top <= other.top and other.bottom <= self.bottom


def outline(look: Look) -> str:
    text = look.detail > 0.15
    blocks = sorted(_blocks(look), key=lambda block: -block.area)[:MOST_BLOCKS]
    lines = [
        f"Palette: {_palette(look)}.",
        f"White space: {1 - (text | (look.blocks > 0.7)).mean():.0%}. Text and edges cover {text.mean():.0%}.",
        "Blocks, nested, with x and y in % of the screen:",
    ]

    def lineage(block: _Block) -> list[tuple[int, int]]:
        return [(each.top, each.left) for each in blocks if each.holds(block) or each is block]

    for block in sorted(blocks, key=lineage):
        inside = text[block.top + 1 : block.bottom - 1, block.left + 1 : block.right - 1]
        share = float(inside.mean()) if inside.size else 0
        density = "dense" if share > 0.25 else "sparse" if share > 0.02 else "plain"
        across = f"x {100 * block.left / WIDTH:.0f}-{100 * block.right / WIDTH:.0f}"
        down = f"y {100 * block.top / look.height:.0f}-{100 * block.bottom / look.height:.0f}"
        lines.append(f"{'  ' * len(lineage(block))}{across}, {down}: {block.colour}, {density}")
    return "\n".join(lines)


def _blocks(look: Look) -> list[_Block]:
    colours, blocks = look.pixels.tolist(), []
    free = {(x, y) for y in range(look.height) for x in range(WIDTH)}
    # The plainest pixels seed the areas, so that none starts on an edge, in a blend of two colours.
    for y, x in (divmod(int(index), WIDTH) for index in np.argsort(look.detail, axis=None, kind="stable")):
        if (x, y) not in free:
            continue
        free.remove((x, y))
        seed, area = colours[y][x], [(x, y)]
        for column, row in area:
            for near in free.intersection([(column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1)]):
                if all(abs(a - b) <= SAME_COLOUR for a, b in zip(colours[near[1]][near[0]], seed, strict=True)):
                    free.remove(near)
                    area.append(near)
        xs, ys = zip(*area, strict=True)
        block = _Block(min(xs), min(ys), max(xs) + 1, max(ys) + 1, _hex(seed))
        # A line of pixels is a border.
        if len(area) >= LEAST_SHARE * WIDTH * look.height and min(max(xs) - min(xs), max(ys) - min(ys)) > 0:
            blocks.append(block)
    return blocks


def _hex(colour: Grid) -> str:
    return "#" + bytes(round(float(part)) for part in colour).hex()


def _palette(look: Look) -> str:
    reduced = Image.fromarray(look.pixels.round().astype(np.uint8)).quantize(6, Image.Quantize.MAXCOVERAGE, kmeans=8)
    places = np.asarray(reduced)
    shares = sorted(((float((places == index).mean()), index) for index in np.unique(places)), reverse=True)
    return ", ".join(
        f"{_hex(np.median(look.pixels[places == index], axis=0))} {share:.0%}"
        for share, index in shares
        if share >= 0.005
    )

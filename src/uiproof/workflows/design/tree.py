"""A UI tree: its strict schema, its limits, and the merging of one page's trees."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from uiproof.designs import Camel
from uiproof.verdict import quote

MOST_NODES, DEEPEST = 400, 12
# A model's boxes are estimates.
SLACK = 0.02
FARTHEST = 100_000

Name = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,47}$")]
Colour = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?$", max_length=9)]
Size = Annotated[float, Meta(ge=0, le=10_000)]
Words = Annotated[str, Meta(max_length=2000)]
Role = Literal[
    "h1", "h2", "h3", "header", "nav", "main", "aside", "footer", "dialog", "checkbox", "radio", "range", "textarea"
]
Review = Literal["NeedReview", "Blocked"]


class Seen(Camel, omit_defaults=True):
    """A node as it is read from an image."""

    id: Name
    kind: Literal["container", "list", "text", "image", "button", "input"]
    box: Annotated[list[Annotated[float, Meta(ge=0, le=FARTHEST)]], Meta(min_length=4, max_length=4)]
    parent: Name | None = None
    layout: Literal["column", "row", "grid", "free"] | None = None
    role: Role | None = None
    text: Words = ""
    label: Words = ""
    placeholder: bool = False
    checked: bool = False
    action: Name | None = None
    background: Colour | None = None
    gradient_to: Annotated[Colour | None, Meta(description="the background's colour at the bottom")] = None
    color: Colour | None = None
    border: Colour | None = None
    border_width: Size = 1
    radius: Size = 0
    font_size: Size = 16
    line_height: Size = 0
    bold: bool = False
    italic: bool = False
    underline: bool = False
    align: Literal["left", "center", "right"] | None = None
    generic_font: Literal["sans-serif", "serif", "monospace"] = "sans-serif"
    typeface: Annotated[str, Meta(max_length=40)] = "body"
    textured: bool = False
    review: Review | None = None
    note: Words = ""


class Reading(Camel):
    nodes: Annotated[list[Seen], Meta(min_length=1, max_length=MOST_NODES)]
    scrolled_by: Annotated[float, Meta(ge=0, le=FARTHEST)] | None = None
    state: Name | None = None


class Node(Seen, omit_defaults=True):
    """A node of the merged tree."""

    # The image that it was first seen in, from 0, and its box there.
    image: int = 0
    seen_at: list[float] = []
    # The states that it shows in, if not in all. The first image's is "default".
    states: list[str] = []
    # Its text in the states where that differs.
    texts: dict[str, str] = {}
    sprite: str | None = None
    font: str | None = None

    @property
    def needs_sprite(self) -> bool:
        return self.kind == "image" or self.textured

    @property
    def shows_at_first(self) -> bool:
        return not self.states or "default" in self.states


def structure_faults(nodes: Sequence[Seen]) -> Iterator[str]:
    depths: dict[str, int] = {}
    kinds = {node.id: node.kind for node in nodes}
    parents = {node.parent for node in nodes}
    if nodes[0].parent or nodes[0].kind != "container":
        yield "The first node must be the root: a container with no parent."
    for node in nodes:
        names = (
            node.id,
            node.action or "",
            node.background or "",
            node.color or "",
            node.border or "",
            node.gradient_to or "",
        )
        if node.id in depths or not "".join(names).isprintable():
            yield f"The id {quote(node.id)} is used twice, or a name or colour of that node has a line break."
        if node is not nodes[0] and (node.parent not in depths or kinds[node.parent or ""] in ("text", "input")):
            yield f"{node.id} must come after its parent, which cannot be a text or an input."
        depths[node.id] = depths.get(node.parent or "", 0) + 1
        if depths[node.id] == DEEPEST + 1:
            yield f"{node.id} is nested more than {DEEPEST} deep."
        if min(node.box[2:]) <= 0:
            yield f"The box of {node.id} has no area."
        if node.text and node.id in parents:
            yield f"{node.id} has both a text and children. Make the text a child."
        if node.kind == "text" and not node.text.strip() and not node.review:
            yield f"The text {node.id} is empty."


def reading_faults(reading: Reading, width: int, height: int, earlier: Sequence[Reading]) -> list[str]:
    """Whether it is a tree, and one of this image and this page."""
    nodes, root = reading.nodes, reading.nodes[0]
    faults = list(structure_faults(nodes))
    if any(abs(a - b) > SLACK * max(width, height) for a, b in zip(root.box, (0, 0, width, height), strict=True)):
        faults.append(f"The root's box must be the image's: [0, 0, {width}, {height}].")
    for node in nodes:
        left, top, wide, tall = node.box
        if left + wide > width * (1 + SLACK) or top + tall > height * (1 + SLACK):
            faults.append(f"The box of {node.id} leaves the {width}x{height} image.")
    if not any(node.kind in ("text", "image", "button", "input") for node in nodes):
        faults.append("There is nothing to render: no text, image, button or input.")
    if earlier:
        known = {node.id: node.kind for each in earlier for node in each.nodes}
        faults += [
            f"{node.id} was a {known[node.id]} before." for node in nodes if known.get(node.id, node.kind) != node.kind
        ]
        if root.id != earlier[0].nodes[0].id:
            faults.append(f"The root must keep its id, {earlier[0].nodes[0].id}.")
        if bool(reading.scrolled_by) == bool(reading.state) or reading.state in (
            "default",
            *(each.state or "" for each in earlier),
        ):
            faults.append("Set either scrolledBy, or state to a name that is new.")
        if len({*known, *(node.id for node in nodes)}) > MOST_NODES:
            faults.append(f"The page's images have more than {MOST_NODES} nodes together.")
        if not faults:
            faults += structure_faults(tree := merged([*earlier, reading]))
            if any(max(node.box) > FARTHEST for node in tree):
                faults.append(f"With that scrolledBy, the page is over {FARTHEST:,} pixels long.")
    return faults


def merged(readings: Sequence[Reading]) -> list[Node]:
    """One tree. A scrolled image adds to the page; a state adds, hides and rewords."""
    nodes: dict[str, Node] = {}
    shown_in: dict[str, set[str]] = {}
    for number, reading in enumerate(readings):
        state = reading.state if number and reading.state else "default"
        offset = _scroll_offset(nodes, reading) if number and reading.scrolled_by else 0
        for seen in reading.nodes:
            left, top, width, height = seen.box
            shown_in.setdefault(seen.id, set()).add(state)
            if not (known := nodes.get(seen.id)):
                nodes[seen.id] = Node(**msgspec.structs.asdict(seen), image=number, seen_at=seen.box)
                nodes[seen.id].box = [left, top + offset, width, height]
            elif state != "default" and seen.text != known.text:
                known.texts[state] = seen.text
            # What the first image cut off goes on here. A bar that rides on the screen has the same box in both.
            elif offset and seen.box != known.seen_at:
                known.box = [*known.box[:3], max(known.box[3], top + offset + height - known.box[1])]
                known.text = max(known.text, seen.text, key=len)
    states = {state for each in shown_in.values() for state in each}
    for node in reversed(nodes.values()):
        # No state's image shows what lies below the first screen, so that is not taken to be hidden.
        below = node.image and not readings[node.image].state
        node.states = [] if below or shown_in[node.id] == states else sorted(shown_in[node.id])
        if node.shows_at_first and (parent := nodes.get(node.parent or "")):
            parent.box = around(parent.box, node.box)
    return list(nodes.values())


def _scroll_offset(known: dict[str, Node], reading: Reading) -> float:
    """Elements that are whole in both images tell it better than the model's estimate. None can move down."""
    pairs = [(known[seen.id], seen) for seen in reading.nodes if seen.id in known and seen.parent]
    moves = [
        old.box[1] - new.box[1]
        for old, new in pairs
        if abs(old.box[3] - new.box[3]) <= 2 and old.seen_at[1] != new.box[1] and old.box[1] > new.box[1]
    ]
    return statistics.median(moves) if moves else reading.scrolled_by or 0


def with_descendants(tree: Sequence[Node], ids: Iterable[str]) -> set[str]:
    found = set(ids)
    for node in tree:
        if node.parent in found:
            found.add(node.id)
    return found


def around(first: Sequence[float], second: Sequence[float]) -> list[float]:
    left, top = min(first[0], second[0]), min(first[1], second[1])
    right, bottom = (max(box[axis] + box[axis + 2] for box in (first, second)) for axis in (0, 1))
    return [left, top, right - left, bottom - top]

"""What might be causing a layout defect, and how likely each thing is. Experiments then decide."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from uiproof.browser.cdp import Json
from uiproof.rules._base import Family

PROPERTIES = """
    display position float box-sizing width min-width max-width height min-height max-height flex-basis flex-shrink
    flex-wrap flex-direction justify-content align-items grid-template-columns grid-template-rows grid-row-start
    grid-column-start column-gap margin-left margin-right margin-top margin-bottom padding-left padding-right
    border-left-width left right top bottom transform translate scale white-space word-break text-overflow font-size
    line-height letter-spacing overflow-x overflow-y opacity visibility pointer-events z-index zoom background-image
""".split()  # noqa: SIM905
REPLACED = ("img", "svg", "video", "canvas", "iframe", "embed", "object", "input", "select", "textarea")
SIZE_ATTRIBUTES = {"input": "size", "textarea": "cols"}
# From this weight up, a declaration is a fault in itself; below it, merely something that takes room.
LIKELY = 60
UNBREAKABLE_WORD = 20


@dataclass(frozen=True)
class Hypothesis:
    weight: int
    suspect: "Suspect"
    # The declarations to force in the experiment.
    change: dict[str, str]
    advice: str
    # Properties whose declaration is the place to edit; the first that is written wins.
    blame: tuple[str, ...] = ()
    # The declaration to add, when the fault is that it is not there.
    missing: str | None = None
    # Where nothing is written, blame this attribute, else the tag; otherwise the element's own rule.
    attribute: str | None = None


class Suspect:
    """An element near the defect, with its computed values."""

    def __init__(self, facts: Json, screen_width: int) -> None:
        self.facts = facts
        self.screen_width = screen_width
        self.id: int = facts["id"]
        self.name: str = facts["name"]
        self.tag: str = facts["tag"]
        self.pseudo: str = facts["pseudo"]

    def __getitem__(self, name: str) -> str:
        return str(self.facts["values"][name])

    def px(self, name: str) -> float:
        match = re.fullmatch(r"(-?[\d.]+(?:e[+-]?\d+)?)px", self[name])
        return float(match[1]) if match else 0

    @property
    def out_of_flow(self) -> bool:
        return self["position"] in ("absolute", "fixed")

    @property
    def is_row(self) -> bool:
        return "flex" in self["display"] and self["flex-direction"].startswith("row")

    def off(self, weight: int, name: str, advice: str, value: str = "revert") -> Hypothesis:
        return Hypothesis(weight, self, {name: value}, advice, blame=(name,), attribute=name)

    def add(self, weight: int, declaration: str, purpose: str, *blame: str, attribute: str | None = None) -> Hypothesis:
        change = dict(part.split(": ") for part in declaration.split("; "))
        return Hypothesis(weight, self, change, purpose, blame=blame, missing=declaration, attribute=attribute)


def wide(it: Suspect) -> Iterator[Hypothesis]:
    yield from _rigid_sizes(it)
    yield from _rigid_containers(it)
    yield from _rigid_text(it)
    for name in ("padding-left", "padding-right", "margin-left", "margin-right", "column-gap"):
        if it.px(name) > 0 or "%" in it[name]:
            sides = {name: "0", name.replace("left", "right"): "0"} if "padding" in name else {name: "0"}
            weight = 62 if it.px(name) >= it.screen_width / 5 else 40 + min(15, int(it.px(name) / 4))
            yield Hypothesis(weight, it, sides, "reduce it on narrow screens", blame=(name,))


def _rigid_sizes(it: Suspect) -> Iterator[Hypothesis]:
    def weight(size: float, full: int) -> int:
        """An icon's width may tip a row over the edge, but is not what anyone would change."""
        together = size * (
            it.facts["siblings"]
            if re.search("flex|grid|table", it.facts["parentDisplay"]) or "inline" in it["display"]
            else 1
        )
        return full if size >= it.screen_width * 0.6 else full - 22 if together >= it.screen_width * 0.45 else 30

    if it.px("min-width") > 0 or it["min-width"] in ("max-content", "fit-content") or "%" in it["min-width"]:
        yield it.off(
            weight(it.px("min-width") or it.facts["width"], 90),
            "min-width",
            "remove it, or cap it with min(…, 100%)",
            "0",
        )
    width = it["width"]
    if (
        it.px("width") > 0
        or width == "max-content"
        or "calc" in width
        or (width.endswith("%") and float(width[:-1]) > 100)
    ):
        advice = "add `max-width: 100%`, or use a width that can shrink"
        yield it.off(
            weight(it.px("width") or it.facts["width"], 88), "width", advice, "auto" if it.tag not in REPLACED else "0"
        )
    elif width.endswith("%"):
        if it["box-sizing"] == "content-box" and it.px("padding-left") + it.px("padding-right") + it.px(
            "border-left-width"
        ):
            yield it.add(82, "box-sizing: border-box", "so that its padding counts within its width", "width")
        yield it.off(56, "width", "it leaves no room for the margins or neighbours", "auto")
    elif it.tag in REPLACED:
        size = SIZE_ATTRIBUTES.get(it.tag, "width")
        trial = it.add(
            weight(it.facts["width"], 87), "max-width: 100%", "so that it can shrink", "max-width", attribute=size
        )
        # A percentage cannot limit a box whose parent takes its size from that box.
        yield Hypothesis(trial.weight, it, {"max-width": "1px"}, trial.advice, trial.blame, trial.missing, size)
    if "flex" in it.facts["parentDisplay"] and it["flex-shrink"] == "0":
        size_or_shrink = ("flex-shrink", "flex-basis")
        yield Hypothesis(
            weight(it.facts["width"], 86),
            it,
            {"flex-shrink": "1", "flex-basis": "auto"},
            "let it shrink, or let the row wrap",
            size_or_shrink,
        )


def _rigid_containers(it: Suspect) -> Iterator[Hypothesis]:
    tracks = it["grid-template-columns"]
    if "grid" in it["display"] and tracks != "none":
        fixed = re.search(r"(?<![\d.])(?:[1-9]\d{2,})(?:\.\d+)?px|%", tracks)
        advice = "use tracks that can shrink, such as minmax(0, 1fr), or fewer columns on narrow screens"
        yield it.off(86 if fixed else 67, "grid-template-columns", advice, "minmax(0, 1fr)")
        if (
            shrinkable := re.sub(
                r"minmax\([^)]*\)|([\d.]+fr)", lambda m: f"minmax(0, {m[1]})" if m[1] else m[0], tracks
            )
        ) != tracks:
            advice = "write minmax(0, 1fr), since a plain 1fr track grows to fit its widest content"
            yield it.off(71, "grid-template-columns", advice, shrinkable)
    if it.is_row and it["flex-wrap"] == "nowrap" and it.facts["children"] > 1:
        yield it.add(70, "flex-wrap: wrap", "so that its items can move to a new line", "flex-wrap", "display")
    if it.is_row and it["justify-content"] in ("center", "flex-end", "end") and it["overflow-x"] in ("auto", "scroll"):
        yield it.off(92, "justify-content", f"write `safe {it['justify-content']}`, since nothing scrolls to the start")
    if it.tag == "fieldset" or (re.search("flex|grid", it.facts["parentDisplay"]) and it["min-width"] == "auto"):
        yield it.add(69, "min-width: 0", "so that it can be narrower than its content")
    if it.tag == "table" and not it.facts["parentScrolls"]:
        change = {"display": "block", "overflow-x": "auto", "contain": "inline-size"}
        yield Hypothesis(72, it, change, "wrap it in a container with `overflow-x: auto`", attribute="")
    if it["overflow-x"] != "visible" and it["position"] == "static" and it.facts["role"] == "ancestor":
        yield it.add(64, "position: relative", "so that it also holds its absolutely placed content", "overflow-x")


def _rigid_text(it: Suspect) -> Iterator[Hypothesis]:
    space = it["white-space"]
    truncates = it["overflow-x"] != "visible" and (it["text-overflow"] != "clip" or it["overflow-x"] != "hidden")
    if it.tag == "pre" and space == "pre" and it["overflow-x"] == "visible":
        change = {"display": "block", "overflow-x": "auto", "contain": "inline-size"}
        yield Hypothesis(76, it, change, "so that long lines scroll inside it", missing="overflow-x: auto")
    elif space in ("nowrap", "pre") and space != it.facts["parentWhiteSpace"] and it.tag not in REPLACED:
        yield it.off(
            25 if truncates else 75 if it.facts["width"] > 150 else 68 if "table" not in it["display"] else 73,
            "white-space",
            "let the text wrap",
            "normal",
        )
    if it["word-break"] == "keep-all" != it.facts["parentWordBreak"]:
        yield it.off(75, "word-break", "remove it, or add `overflow-wrap: anywhere`", "normal")
    if (word := it.facts["longestWord"]) > 8:
        weight = 74 if word >= UNBREAKABLE_WORD else 57 if word >= 14 else 35
        yield it.add(weight, "overflow-wrap: anywhere", "so that its long word can break", attribute="")
    if it.px("font-size") >= 20 and it["font-size"] != it.facts["parentFontSize"]:
        yield it.off(
            63 if it.px("font-size") >= 28 else 45,
            "font-size",
            "make it smaller on narrow screens, with clamp()",
            "16px",
        )
    if it.px("letter-spacing") > 1:
        yield it.off(38, "letter-spacing", "reduce it on narrow screens", "normal")


def tall(it: Suspect) -> Iterator[Hypothesis]:
    spills = it.facts["spillsDown"]
    if it["height"] != "auto" and it.tag not in REPLACED:
        yield it.off(
            91 if spills else 61 if it.facts["role"] == "ancestor" else 45,
            "height",
            "use `min-height`, so that the box grows with its content",
            "auto",
        )
    if it["max-height"] != "none":
        yield it.off(91 if spills else 45, "max-height", "remove it, or let the box scroll", "none")
    if "grid" in it["display"] and "px" in it["grid-template-rows"]:
        yield it.off(84, "grid-template-rows", "let the rows grow, with minmax(…, auto)")
    leading = (
        it.px("line-height") / (it.px("font-size") or 1) if "px" in it["line-height"] else _number(it["line-height"])
    )
    if leading is not None and leading < 0.9:
        yield it.off(87, "line-height", "use a unitless value of at least 1.1", "normal")
    elif leading is not None and leading > 2.2:
        yield it.off(65, "line-height", "it is too tall once the text wraps", "normal")


def displaced(it: Suspect) -> Iterator[Hypothesis]:
    for axis in (("margin-left", "margin-right"), ("margin-top",), ("margin-bottom",)):
        if negative := [name for name in reversed(axis) if it[name].startswith("-")]:
            weight = 85 if any(it.px(name) < -4 or "%" in it[name] for name in negative) else 50
            advice = "the negative margin pulls it further than there is room"
            yield Hypothesis(weight, it, dict.fromkeys(negative, "0"), advice, blame=tuple(negative))
    for name in ("transform", "translate", "scale"):
        if it[name] != "none":
            centring = "-50%" in it[name]
            far = re.search(r"[1-9]\d\d(\.\d+)?(%|px)", it[name])
            yield it.off(
                42 if centring else 89 if far else 84,
                name,
                "it moves the box out of its place; if it is to slide in, clip its parent's overflow-x",
                "none",
            )
    if it["position"] != "static":
        for name in ("left", "right", "top", "bottom"):
            if it[name] not in ("auto", "0px"):
                outward = it[name].startswith("-") or it[name] == "100%" or it.px(name) > it.screen_width / 2
                yield it.off(
                    89 if outward else 79 if it["position"] == "relative" else 58,
                    name,
                    "it moves the box out of its place; if it is to slide in, clip its parent's overflow-x",
                    "0" if it[name].startswith("-") else "auto",
                )
    if it["position"] == "absolute":
        yield it.off(33, "position", "put it back in the flow", "static")


def covering(it: Suspect) -> Iterator[Hypothesis]:
    if it["position"] == "fixed":
        yield it.off(83, "position", "use `sticky`, or pad the page by the size of this box", "static")
    elif it["position"] == "absolute":
        yield it.off(80, "position", "it takes no room of its own; put it in the flow, or reserve its space", "static")
    if it["grid-row-start"] != "auto" or it["grid-column-start"] != "auto":
        yield Hypothesis(
            71, it, {"grid-area": "auto"}, "another item has the same cell", ("grid-row-start", "grid-column-start")
        )
    if it["z-index"].startswith("-"):
        yield it.off(90, "z-index", "it puts the box behind its surroundings", "auto")
    if it["float"] != "none":
        yield it.off(34, "float", "clear it, or use flex or grid", "none")


def unseen_cover(it: Suspect) -> Iterator[Hypothesis]:
    if it.facts["role"] == "subject" and it["position"] != "static" and it["pointer-events"] != "none":
        weight = 93 if it.pseudo else 92 if it.out_of_flow else 44
        blame = ("pointer-events", "opacity" if it["opacity"] == "0" else "position")
        yield it.add(weight, "pointer-events: none", "while it is closed or only decorates", *blame)


def clipping(it: Suspect) -> Iterator[Hypothesis]:
    for name in ("overflow-x", "overflow-y"):
        if it[name] in ("hidden", "clip"):
            # A locked page, or a row of cards, was meant to scroll; elsewhere the content's size is the likelier fault.
            meant_to_scroll = (
                name == "overflow-y"
                if it.tag in ("html", "body")
                else name == "overflow-x" and it.is_row and it.facts["children"] > 2
            )
            weight = 92 if meant_to_scroll else 28
            yield Hypothesis(
                weight, it, {"overflow": "auto"}, "use `auto`, so that the rest can be scrolled to", (name,)
            )
    if it["position"] == "fixed" and it["overflow-y"] == "visible":
        yield it.add(59, "max-height: 100vh; overflow: auto", "so that the rest can be scrolled to", "position")
    if "flex" in it["display"]:
        for name in ("justify-content", "align-items"):
            if it[name] == "center":
                yield it.off(36, name, "write `safe center`, since nothing scrolls to the start", "safe center")


def hidden(it: Suspect) -> Iterator[Hypothesis]:
    advice = "it hides the content, and nothing lifts it"
    if (_number(it["opacity"]) or 0) <= 0.05:
        yield it.off(95, "opacity", advice, "1")
    if it["display"] == "none":
        yield Hypothesis(95, it, {"display": "block"}, advice, ("display",), attribute="hidden")
    if it["visibility"] != "visible" and not it.facts["parentHidden"]:
        yield it.off(94, "visibility", advice, "visible")
    if it["height"] == "0px" or it["max-height"] == "0px":
        yield Hypothesis(80, it, {"height": "auto", "max-height": "none"}, advice, ("max-height", "height"))


def shrunk(it: Suspect) -> Iterator[Hypothesis]:
    advice = "it makes the text too small to read"
    if it.px("font-size") < 11 and it["font-size"] != it.facts["parentFontSize"]:
        yield it.off(90, "font-size", advice, "16px")
    if it["zoom"] != "1":
        yield it.off(90, "zoom", advice, "1")


def _number(value: str) -> float | None:
    return float(value) if re.fullmatch(r"[\d.]+", value) else None


FAMILIES: dict[Family, Callable[[Suspect], Iterator[Hypothesis]]] = {
    "wide": wide,
    "tall": tall,
    "displaced": displaced,
    "covering": covering,
    "unseen cover": unseen_cover,
    "clipping": clipping,
    "hidden": hidden,
    "shrunk": shrunk,
}

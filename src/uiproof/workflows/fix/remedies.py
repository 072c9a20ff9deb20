"""Changes that keep a page's content, for each kind of cause. Wrapping and stacking come before squeezing."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from uiproof.judge.cause.experiment import hypotheses_about
from uiproof.judge.cause.hypotheses import REPLACED, Hypothesis, Suspect
from uiproof.rules._base import Family

PAGE_BOXES = ("html", "body", "main")
NEVER_SCROLLED = (*PAGE_BOXES, "form", "header", "footer", "label", "h1", "h2", "h3")
# A grid with this many columns is a table of data or a board, and stacking would ruin it.
COLUMNS_OF_A_TABLE = 6
AUTHORED = "{value}"


@dataclass(frozen=True)
class Remedy:
    weight: int
    suspect: Suspect
    # What is written. AUTHORED stands for the blamed declaration's own value.
    declarations: dict[str, str]
    blame: tuple[str, ...] = ()
    # Whether it may do nothing where there is room, and so could be written without a media query.
    may_stand_alone: bool = False
    # Wrap the element in a box that has the declarations.
    wraps: bool = False
    # The blamed declaration is replaced, whatever its name.
    replaces: bool = False
    # For a closed layer: the rule that shows it must take the change back.
    until_shown: bool = False

    @property
    def change(self) -> dict[str, str]:
        """How it is tried in an experiment."""
        value = self.suspect[self.blame[0]] if self.blame else ""
        declarations = {name: text.replace(AUTHORED, value) for name, text in self.declarations.items()}
        if self.replaces:
            declarations = {self.blame[0]: "initial"} | declarations
        return declarations | ({"display": "block", "width": "auto", "min-width": "0"} if self.wraps else {})

    @property
    def identity(self) -> str:
        return f"{self.suspect.name} {self.declarations} {self.wraps}"


def remedies_for(suspects: list[Suspect], families: Sequence[Family]) -> list[Remedy]:
    found: list[Remedy] = []
    for cause in hypotheses_about(suspects, families):
        if mend := _MENDS.get(cause.blame[0] if cause.blame and not cause.missing else next(iter(cause.change))):
            found += mend(cause, cause.suspect)
    for suspect in suspects:
        found += _containers(suspect) if "wide" in families else ()
        found += _room_for_bar(suspect, suspects) if "covering" in families else ()
    return list(
        {
            (remedy.suspect.id, remedy.identity): remedy for remedy in sorted(found, key=lambda each: each.weight)
        }.values()
    )


def stacking_remedies(suspects: list[Suspect]) -> Iterator[Remedy]:
    """For columns that another remedy has left too narrow to read."""
    for it in suspects:
        if it.is_row and it.facts["children"] > 1:
            yield Remedy(80, it, {"flex-direction": "column"}, ("flex-direction", "display"))
        elif "grid" in it["display"] and it["grid-template-columns"] != "none":
            yield Remedy(80, it, {"grid-template-columns": "minmax(0, 1fr)"}, ("grid-template-columns",))
        elif it["width"].endswith("%") and it["float"] != "none":
            yield Remedy(70, it, {"float": "none", "width": "auto"}, ("width",))


def _scrolling(weight: int, it: Suspect) -> Iterator[Remedy]:
    yield Remedy(weight, it, {"overflow-x": "auto"}, wraps=True, may_stand_alone=True)
    yield Remedy(weight - 1, it, {"max-width": "100%", "overflow-x": "auto"}, wraps=True, may_stand_alone=True)


def _width(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    weight, blame = cause.weight, ("width",)
    if it.tag in ("table", "canvas"):
        # A scaled canvas would put every pointer position that its script reads in the wrong place.
        yield from _scrolling(max(weight, 73), it)
        return
    # A box drawn to the size of its background picture falls apart when it is squeezed.
    if "url(" in it["background-image"] and it.px("height") and it.tag not in PAGE_BOXES and not it.out_of_flow:
        yield from _scrolling(weight + 2, it)
    fits = {"max-width": "100%"} | ({"height": "auto"} if it.tag in ("img", "video", "svg", "object") else {})
    if abs(it.px("width") - it.screen_width) < 1 and not it.out_of_flow:
        yield Remedy(
            weight + 1,
            it,
            {"width": "100%" if it["box-sizing"] == "border-box" else "auto"},
            blame,
            may_stand_alone=True,
        )
    if not it["width"].endswith("%"):
        yield Remedy(weight, it, fits, blame, may_stand_alone=True)
        if it["box-sizing"] == "content-box":
            yield Remedy(weight - 3, it, fits | {"box-sizing": "border-box"}, blame)
    if it.tag not in REPLACED and it["width"] != "auto" and it.facts["hasText"]:
        yield Remedy(weight - 2, it, {"width": "auto"}, blame)
    margins = it.px("margin-left") + it.px("margin-right")
    if margins > 0:
        yield Remedy(
            weight - 4, it, fits | {"max-width": f"calc(100% - {margins:g}px)", "box-sizing": "border-box"}, blame
        )
    # A percentage cannot limit a box whose parent takes its size from that box.
    for gutter in (32, 80):
        yield Remedy(
            min(weight - 5, 59) - gutter // 80,
            it,
            fits | {"max-width": f"calc(100vw - {gutter}px)", "box-sizing": "border-box"},
            blame,
        )


def _min_width(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    if it.tag == "table":
        yield from _scrolling(cause.weight, it)
    elif it.tag == "canvas":
        return
    elif cause.missing:
        yield Remedy(cause.weight, it, {"min-width": "0"}, may_stand_alone=True)
    else:
        if it.px("min-width"):
            yield Remedy(cause.weight, it, {"min-width": f"min({AUTHORED}, 100%)"}, cause.blame, may_stand_alone=True)
        yield Remedy(cause.weight - 1, it, {"min-width": "0"}, cause.blame)


def _shrink(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    yield Remedy(min(cause.weight, 68), it, {"max-width": "100%"}, cause.blame, may_stand_alone=True)
    yield Remedy(min(cause.weight, 58), it, {"flex-shrink": "1", "min-width": "0"}, cause.blame, may_stand_alone=True)


def _tracks(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    name, tracks = "grid-template-columns", it["grid-template-columns"]
    repeat = re.fullmatch(r"repeat\((\d+|auto-fi\w+), (.*)\)", tracks)
    listed = re.findall(r"[\w.%-]+(?:\((?:[^()]|\([^()]*\))*\))?", tracks)
    columns = int(repeat[1]) if repeat and repeat[1].isdigit() else len(listed)
    track = repeat[2] if repeat else listed[0] if len(set(listed)) == 1 else ""

    def use(weight: int, value: str) -> Remedy:
        return Remedy(weight, it, {name: value}, (name,), may_stand_alone=True)

    if cause.change[name] != "minmax(0, 1fr)" or tracks == "1fr":
        # Freeing the tracks suits a few columns; more would only be squeezed.
        yield use(cause.weight if columns <= 2 else 57, cause.change[name])
        return
    if columns >= COLUMNS_OF_A_TABLE:
        yield Remedy(cause.weight, it, {"overflow-x": "auto"}, (name,), may_stand_alone=True)
        return
    least = re.match(r"(?:minmax\()?([\d.]+px)", track)
    if least and repeat and not repeat[1].isdigit():
        yield use(cause.weight, tracks.replace(least[1], f"min({least[1]}, 100%)", 1))
    elif least:
        yield use(cause.weight, f"repeat(auto-fit, minmax(min({least[1]}, 100%), 1fr))")
    elif columns > 2:
        yield use(cause.weight, "repeat(auto-fit, minmax(min(200px, 100%), 1fr))")
    yield use(cause.weight - 2, "minmax(0, 1fr)")


def _wrap(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    if it.px("height") and it.facts["hasText"]:
        # A second row needs room.
        yield Remedy(72, it, {"flex-wrap": "wrap", "height": "auto", "min-height": it["height"]}, cause.blame)
    else:
        yield Remedy(72, it, {"flex-wrap": "wrap"}, cause.blame, may_stand_alone=True)


def _display(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    if it.tag == "table":
        yield from _scrolling(77, it)
    elif it.tag == "pre":
        yield Remedy(78, it, {"overflow-x": "auto"}, may_stand_alone=True)


def _white_space(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    if cause.weight > 25:
        yield Remedy(
            cause.weight, it, {"white-space": "pre-wrap" if it["white-space"] == "pre" else "normal"}, cause.blame
        )


def _break_words(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    # Of the two, break-word leaves tables and flex rows their natural widths.
    yield Remedy(cause.weight, it, {"overflow-wrap": "break-word"}, cause.blame, may_stand_alone=True)
    yield Remedy(cause.weight - 3, it, {"overflow-wrap": "anywhere"}, cause.blame, may_stand_alone=True)


def _font_size(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    for step, share in enumerate((0.85, 0.7, 0.55, 0.4)):
        if (size := round(it.px("font-size") * share)) >= 14:
            yield Remedy(cause.weight + 3 - step, it, {"font-size": f"{size}px"}, cause.blame)


def _spacing(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    name = cause.blame[0]
    if cause.change.get(name) == "0" and it[name].startswith("-"):
        yield Remedy(cause.weight, it, dict.fromkeys(cause.change, "0"), cause.blame)
        return
    for step, size in enumerate(size for size in (16, 8) if size < it.px(name) or "%" in it[name]):
        names = ["padding-inline"] if name.startswith("padding") else [name]
        yield Remedy(min(cause.weight, 58) - step * 10, it, dict.fromkeys(names, f"{size}px"), cause.blame)


def _moved(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    # What slides in, or lies far away, was put there to be out of sight.
    if (
        not it.facts["transitions"]
        and abs(it.px(cause.blame[0])) < 2000
        and (it.facts["hasText"] or it[cause.blame[0]].startswith("-"))
    ):
        yield Remedy(cause.weight - 4, it, cause.change, cause.blame)
    elif abs(it.px(cause.blame[0])) >= 2000 and cause.blame[0] in ("left", "right"):
        yield Remedy(
            cause.weight, it, {"inset-inline-start": AUTHORED}, cause.blame, may_stand_alone=True, replaces=True
        )


def _height(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    if it.facts["hasText"]:
        yield Remedy(cause.weight, it, {"min-height": AUTHORED}, cause.blame, may_stand_alone=True, replaces=True)


def _max_height(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    yield Remedy(
        cause.weight, it, cause.change if cause.missing else {"overflow-y": "auto"}, cause.blame, may_stand_alone=True
    )


def _position(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    if cause.missing:
        yield Remedy(cause.weight, it, cause.change, cause.blame, may_stand_alone=True)
    elif it["position"] == "absolute" and it.facts["hasText"]:
        yield Remedy(cause.weight, it, {"position": "static"}, cause.blame)


def _overflow(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    if it.tag not in ("html", "body") or cause.blame[0] == "overflow-y":
        yield Remedy(cause.weight, it, {cause.blame[0]: "auto"}, cause.blame, may_stand_alone=True)


def _safe_alignment(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    yield Remedy(cause.weight, it, {cause.blame[0]: f"safe {AUTHORED}"}, cause.blame, may_stand_alone=True)


def _let_taps_through(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    closed = it["opacity"] == "0" and not it.pseudo
    if closed or it.pseudo or not (it.facts["hasText"] or it.facts["hasControls"]):
        yield Remedy(cause.weight, it, cause.change, cause.blame, may_stand_alone=True, until_shown=closed)


def _as_tried(cause: Hypothesis, it: Suspect) -> Iterator[Remedy]:
    yield Remedy(cause.weight, it, cause.change, cause.blame, may_stand_alone=bool(cause.missing))


def _containers(it: Suspect) -> Iterator[Remedy]:
    """Last resorts: a box around the defect scrolls by itself, or crops decoration."""
    if (
        it.pseudo
        or it.tag in ("html", "body", "table", *REPLACED)
        or it["overflow-x"] != "visible"
        or it.facts["role"] == "nearby"
    ):
        return
    if it["display"] in ("block", "flex", "grid", "flow-root"):
        # This only passes if all that it crops is decoration.
        yield Remedy(52, it, {"overflow-x": "clip"})
    if (
        it.tag not in NEVER_SCROLLED
        and it["height"] == "auto"
        and it.facts["height"] < 1200
        and "inline" not in it["display"]
    ):
        block = {"display": "block"} if it["display"] == "table" else {}
        yield Remedy(60 if block else 24, it, block | {"overflow-x": "auto"}, may_stand_alone=not block)
        yield Remedy(23, it, block | {"max-width": "100%", "overflow-x": "auto"}, may_stand_alone=not block)


def _room_for_bar(it: Suspect, suspects: list[Suspect]) -> Iterator[Remedy]:
    body = next((suspect for suspect in suspects if suspect.tag == "body"), None)
    if body and it["position"] == "fixed" and it.facts["height"] < 250:
        side = "top" if it["bottom"] == "auto" else "bottom"
        yield Remedy(84, body, {f"padding-{side}": f"{round(it.facts['height'] + it.px(side))}px"})


_MENDS: dict[str, Callable[[Hypothesis, Suspect], Iterator[Remedy]]] = {
    "width": _width,
    "max-width": _width,
    "min-width": _min_width,
    "flex-shrink": _shrink,
    "grid-template-columns": _tracks,
    "flex-wrap": _wrap,
    "display": _display,
    "white-space": _white_space,
    "word-break": _break_words,
    "overflow-wrap": _break_words,
    "font-size": _font_size,
    "height": _height,
    "max-height": _max_height,
    "position": _position,
    "pointer-events": _let_taps_through,
    **dict.fromkeys(("overflow-x", "overflow-y"), _overflow),
    **dict.fromkeys(("justify-content", "align-items"), _safe_alignment),
    **dict.fromkeys(("box-sizing", "line-height", "letter-spacing", "z-index"), _as_tried),
    **dict.fromkeys(("transform", "translate", "left", "right", "top", "bottom"), _moved),
    **dict.fromkeys(("padding-left", "padding-right", "column-gap"), _spacing),
    **dict.fromkeys(("margin-left", "margin-right", "margin-top", "margin-bottom"), _spacing),
}

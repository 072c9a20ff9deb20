"""What can be learned only by changing a mounted component: whether it follows its size props, and its other props."""

import re
from typing import Any

import msgspec

from uiproof.browser.cdp import Json
from uiproof.browser.tab import Tab
from uiproof.rules import Finding
from uiproof.verdict import quote
from uiproof.workflows.component.schema import Prop, Schema, State

SIZE_TOLERANCE = 2
_SIZE = re.compile(r"|[\d.].*|\w+\(.*|auto|none|\w+-content")
_READ_ONCE = re.compile(r"initial|default", re.IGNORECASE)


async def show(tab: Tab, state: State, *, afresh: bool) -> None:
    call = f"uiproofHost.show(JSON.parse({_encoded(_encoded(state))}), {_encoded(afresh)})"
    await tab.session.send("Runtime.evaluate", expression=call)


async def shape_in(tab: Tab, state: State, *, afresh: bool) -> Json:
    await show(tab, state, afresh=afresh)
    await tab.settle()
    return dict(await tab.probe("componentShape"))


async def ignored_sizes(tab: Tab, schema: Schema, state: State) -> list[Finding]:
    findings = []
    sizes = schema.size_props
    for name, prop in sizes.items():
        axis = "width" if "width" in name.lower() else "height"
        # With a height given, a ratio rightly does nothing.
        if not (values := _two_values(name, prop)) or (name.startswith("aspect") and state.props.get("height")):
            continue
        first, second = [
            await shape_in(tab, msgspec.structs.replace(state, props=state.props | {name: value}), afresh=True)
            for value in values
        ]
        axes = ("widths", "heights") if name.startswith("aspect") else (f"{axis}s",)
        if all(first[each] == second[each] for each in axes):
            given = " and ".join(map(_encoded, values))
            message = f"The size prop {name} changes nothing: with {given}, the {axis} is {first[axis]}px."
            facts = {
                "prop": name,
                "inputs": values,
                "actual": [[each["width"], each["height"]] for each in (first, second)],
            }
            findings.append(Finding(message, "", facts=facts, key=name))
    return findings


def can_switch(preset: State, default: State) -> bool:
    """Mocks stand for data that is loaded once, and some props say by their names that they are read once."""
    differing = [name for name in {*preset.props, *default.props} if preset.props.get(name) != default.props.get(name)]
    return preset.mocks == default.mocks and not any(map(_READ_ONCE.match, differing))


def left_over(preset: Json, switched: Json, default: Json) -> list[Finding]:
    """Given the shapes of a preset, of the same instance switched to the default state, and of a fresh default."""
    missing = set(default["texts"]) - set(switched["texts"])
    kept = [text for text in switched["texts"] if text in preset["texts"] and text not in default["texts"]]
    # Clocks and random figures differ between any two mountings, so only words count.
    kept = [
        text for text in kept if re.sub(r"[\d\W]", "", text) not in {re.sub(r"[\d\W]", "", each) for each in missing}
    ]
    sizes = {name: [shape["width"], shape["height"]] for name, shape in (("switched", switched), ("fresh", default))}
    if kept:
        message = f"After a switch to the default props, {quote(kept[0])} is still shown."
        return [Finding(message, "", facts={"left_over": kept[:5], **sizes})]
    stuck = all(abs(switched[axis] - preset[axis]) <= SIZE_TOLERANCE for axis in ("width", "height"))
    if stuck and not missing and any(abs(a - b) > SIZE_TOLERANCE for a, b in zip(*sizes.values(), strict=True)):
        now, fresh = ("{}x{}px".format(*size) for size in sizes.values())
        return [
            Finding(
                f"After a switch to the default props the size stays {now}; a fresh one is {fresh}.", "", facts=sizes
            )
        ]
    return []


def _two_values(name: str, prop: Prop) -> list[Any]:
    """Two that must give different sizes, written as the prop's default is."""
    if prop.type == "select":
        return [prop.options[0].value, prop.options[-1].value] if len(prop.options) > 1 else []
    if prop.type == "boolean":
        return [False, True]
    # A class name, say, and there is no telling which other would do.
    if isinstance(prop.default, str) and not _SIZE.fullmatch(prop.default):
        return []
    as_number = prop.type == "number" or isinstance(prop.default, int | float)
    if name.startswith("aspect"):
        joint = ":" if ":" in str(prop.default) else "/"
        return [1, 3] if as_number else [f"1{joint}1", f"3{joint}1"]
    # Far apart, since a limit shows only where it bites, and a component may clamp what it is given.
    numbers = [8, 4000] if name.startswith(("min", "max")) else [40, 640]
    unit = "" if str(prop.default).isdigit() else "px"
    return numbers if as_number else [f"{number}{unit}" for number in numbers]


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()

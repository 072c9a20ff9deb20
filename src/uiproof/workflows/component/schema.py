"""The preview schema: its form, its faults, and the scenarios that it describes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from uiproof.verdict import quote

SIZE_PROP = re.compile(
    r"(?:min|max|container|content)(?:Width|Height|_width|_height)|width|height|aspect(?:Ratio|_ratio)"
)
MOST_PRESETS = 10
# Each preset is laid over every prop, so the work grows with the product of the two.
MOST_DECLARED_PRESETS = 200
DEEPEST = 32
_FITS: dict[str, tuple[type, ...]] = {"string": (str,), "textarea": (str,), "number": (int, float), "boolean": (bool,)}


class _Part(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Option(_Part):
    value: Any
    label: str | None = None


class Prop(_Part):
    type: Literal["string", "textarea", "number", "boolean", "select", "json"]
    label: str | None = None
    description: str | None = None
    required: bool = False
    default: Any = UNSET
    placeholder: str | None = None
    options: list[Option] = []


class TextNode(_Part, tag="text"):
    value: str


class HtmlNode(_Part, tag="html"):
    value: str


class ComponentNode(_Part, tag="component"):
    component: str
    props: dict[str, Any] = {}
    children: list["TextNode | HtmlNode | ComponentNode"] = []


Node = TextNode | HtmlNode | ComponentNode


class Slot(_Part):
    label: str | None = None
    description: str | None = None
    default: list[Node] = []


class Mock(_Part):
    label: str | None = None
    description: str | None = None
    default: Any = UNSET


class State(Struct):
    props: dict[str, Any]
    slots: dict[str, list[Node]]
    mocks: dict[str, Any]


class Preset(_Part):
    key: str
    label: str | None = None
    description: str | None = None
    props: dict[str, Any] = {}
    slots: dict[str, list[Node]] = {}
    mocks: dict[str, Any] = {}


@dataclass(frozen=True)
class Scenario:
    key: str
    label: str
    state: State


class Schema(_Part):
    props: dict[str, Prop] = {}
    slots: dict[str, Slot] = {}
    mocks: dict[str, Mock] = {}
    presets: Annotated[list[Preset], msgspec.Meta(max_length=MOST_DECLARED_PRESETS)] = []

    @property
    def size_props(self) -> dict[str, Prop]:
        return {name: prop for name, prop in self.props.items() if SIZE_PROP.fullmatch(name)}

    def scenarios(self) -> list[Scenario]:
        """The default state, then each preset laid over it."""
        props, mocks = (_defaults(fields) for fields in (self.props, self.mocks))
        slots = {name: slot.default for name, slot in self.slots.items()}
        laid = [
            Scenario(
                f"preset:{each.key}",
                each.label or each.key,
                State(props | each.props, slots | each.slots, mocks | each.mocks),
            )
            for each in self.presets
        ]
        return [Scenario("default", "Default", State(props, slots, mocks)), *laid]

    def distinct_scenarios(self) -> list[Scenario]:
        distinct: dict[bytes, Scenario] = {}
        for scenario in self.scenarios():
            distinct.setdefault(msgspec.json.encode(scenario.state, order="sorted"), scenario)
        return list(distinct.values())

    def components(self) -> list[str]:
        """The import paths that slots name."""
        nodes = [node for slot in self.slots.values() for node in slot.default]
        nodes += [node for preset in self.presets for content in preset.slots.values() for node in content]
        for node in nodes:
            nodes += node.children if isinstance(node, ComponentNode) else []
        return list(dict.fromkeys(node.component for node in nodes if isinstance(node, ComponentNode)))

    def errors(self) -> Iterator[str]:
        seen = set()
        for preset in self.presets:
            if not preset.key.strip() or not preset.key.isprintable() or len(preset.key) > 80:
                yield "A preset's key is one line of 1 to 80 characters."
            elif preset.key in seen:
                yield f"Two presets have the key {quote(preset.key)}."
            seen.add(preset.key)
        for name, prop in self.props.items():
            if prop.type == "select" and not prop.options:
                yield f"The select prop {quote(name)} has no options."

    def misfits(self) -> Iterator[str]:
        for name, prop in self.props.items():
            given = [
                ("Its default", prop.default),
                *((f"In preset {quote(p.key)} it", p.props.get(name)) for p in self.presets),
            ]
            for where, value in given:
                if value is None or value is UNSET:
                    continue
                if prop.type == "select" and prop.options and value not in [option.value for option in prop.options]:
                    yield f"The prop {quote(name)} is a select. {where} is none of the options."
                elif prop.type in _FITS and type(value) not in _FITS[prop.type]:
                    yield f"The prop {quote(name)} has the type {prop.type}. {where} is {quote(json.dumps(value))}."


class SchemaError(Exception):
    def __init__(self, message: str, line: int | None = None, column: int = 1) -> None:
        super().__init__(message)
        self.line, self.column = line, column


def loads(text: str) -> Any:
    def refuse(constant: str) -> None:
        raise SchemaError(f"The preview schema is not JSON: it holds {constant}.")

    try:
        value = json.loads(text, parse_constant=refuse)
        if _depth(value) > DEEPEST:
            raise RecursionError
        msgspec.json.encode(value)
    except json.JSONDecodeError as error:
        raise SchemaError(f"The preview schema is not JSON: {error.msg}.", error.lineno, error.colno) from None
    except RecursionError:
        raise SchemaError(f"The preview schema is nested more than {DEEPEST} deep.") from None
    except ValueError:
        raise SchemaError("The preview schema holds a number or a character that JSON cannot carry.") from None
    return value


def parse(text: str) -> Schema:
    value = loads(text)
    if not isinstance(value, dict):
        raise SchemaError("The preview schema must be a JSON object, with the keys props, slots, mocks and presets.")
    try:
        return msgspec.convert(value, Schema)
    except msgspec.ValidationError as error:
        raise SchemaError(f"The preview schema is malformed: {_with_name(str(error), value)}.") from None


def _with_name(message: str, value: dict[str, Any]) -> str:
    """msgspec writes `[...]` for a key of an object, so the entry at fault is found by trying each."""
    for part in ("props", "slots", "mocks"):
        for name, entry in value[part].items() if f"$.{part}[...]" in message else ():
            try:
                msgspec.convert({part: {name: entry}}, Schema)
            except msgspec.ValidationError:
                types = ". The types are string, textarea, number, boolean, select and json"
                return message.replace("[...]", f"[{quote(name)}]", 1) + types * (part == "props" and "enum" in message)
    return message


def _defaults(fields: dict[str, Prop] | dict[str, Mock]) -> dict[str, Any]:
    return {name: field.default for name, field in fields.items() if not isinstance(field.default, UnsetType)}


def _depth(value: object) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inner), default=0)

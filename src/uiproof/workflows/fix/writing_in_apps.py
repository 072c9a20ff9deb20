"""Writes patches into an app's sources: as Tailwind classes, or as rules in the file that each belongs to."""

import re
from collections.abc import Iterator, Sequence

from uiproof.judge.cause.components import class_list_around
from uiproof.judge.cause.markup import Tag
from uiproof.suffixes import STYLE_SUFFIXES
from uiproof.workflows.fix.patch import Patch
from uiproof.workflows.fix.writing import Splice, splices_for, wrapped
from uiproof.workspace.tags import JSX_SUFFIXES

# What Tailwind 3 and 4 both call these. Anything else is written as an arbitrary property.
NAMED = {
    "max-width: 100%": "max-w-full",
    "max-width: none": "max-w-none",
    "max-height: none": "max-h-none",
    "min-width: 0": "min-w-0",
    "width: auto": "w-auto",
    "width: 100%": "w-full",
    "height: auto": "h-auto",
    "flex-wrap: wrap": "flex-wrap",
    "flex-direction: column": "flex-col",
    "flex-shrink: 1": "shrink",
    "white-space: normal": "whitespace-normal",
    "white-space: pre-wrap": "whitespace-pre-wrap",
    "overflow-wrap: break-word": "break-words",
    "overflow-x: auto": "overflow-x-auto",
    "overflow-y: auto": "overflow-y-auto",
    "box-sizing: border-box": "box-border",
    "position: static": "static",
    "pointer-events: none": "pointer-events-none",
    "margin-top: 0": "mt-0",
    "margin-left: 0": "ml-0",
    "display: block": "block",
    "grid-template-columns: minmax(0, 1fr)": "grid-cols-1",
}
PREFIXES = {"width": "w", "height": "h", "min-width": "min-w", "min-height": "min-h", "max-width": "max-w"}
PREFIXES |= {"font-size": "text", **{f"margin-{side}": f"m{side[0]}" for side in ("top", "right", "bottom", "left")}}


def splices_in_app(patches: Sequence[Patch]) -> Iterator[Splice]:
    for patch in patches:
        if patch.tag:
            yield from wrapped(patch.tag, f"<div {_wrapper_attribute(patch, patch.tag)}>")
        elif patch.classes_of:
            yield from _into_classes(patch, patch.classes_of)
        elif patch.anchor and not patch.selector and patch.query:
            # A styled component's block has no selector, and takes a query within it.
            rule = f"; @media {patch.query} {{ {' '.join(patch.rule_body())} }}"
            closed = patch.anchor.source.text.startswith(";", patch.anchor.end)
            yield patch.anchor.source, patch.anchor.end, patch.anchor.end + closed, rule
    rules = [patch for patch in patches if patch.home and (patch.selector or not patch.query)]
    for home in {id(patch.home): patch.home for patch in rules if patch.home}.values():
        sheet = home if home.name.lower().endswith(STYLE_SUFFIXES) else None
        yield from splices_for([patch for patch in rules if patch.home is home], home, sheet)


def _classes(patch: Patch) -> str:
    first, last = (patch.widths.first, patch.widths.last) if patch.query else (None, None)
    # Tailwind 4's max-[N] stops short of N.
    variant = f"min-[{first}px]:" * bool(first) + (f"max-[{last + 1}px]:" if last else "") + "!" * patch.important
    declarations = patch.declarations if patch.outdone and not patch.query else patch.also_unset | patch.declarations
    first_of_all, of_name = (patch.prefix, "") if patch.prefix.endswith(":") else ("", patch.prefix)
    utilities = (_utility(name, value) for name, value in declarations.items())
    return " ".join(first_of_all + variant + of_name * (each[0] != "[") + each for each in utilities)


def _utility(name: str, value: str) -> str:
    squeezed = value.replace(", ", ",").replace(" ", "_")
    arbitrary = f"{PREFIXES[name]}-[{squeezed}]" if name in PREFIXES else f"[{name}:{squeezed}]"
    return NAMED.get(f"{name}: {value}", arbitrary)


def _into_classes(patch: Patch, tag: Tag) -> Iterator[Splice]:
    source, classes = tag.span.source, _classes(patch)
    if patch.outdone and not patch.query:
        first, *others = patch.outdone
        yield first.source, first.start, first.end, classes
        yield from ((each.source, each.start, each.end, "") for each in others)
    elif patch.beside:
        yield patch.beside.source, patch.beside.end, patch.beside.end, f" {classes}"
    elif not (attribute := tag.attribute("class")):
        position = tag.span.start + len(tag.name) + 1
        yield source, position, position, f' {_class_attribute(tag)}="{classes}"'
    elif opening := re.match(r"""class(?:Name)?=(?:\{\s*(?:[\w.]+\(\s*)?)?["'`]""", attribute.text):
        start, end = class_list_around(source.text, attribute.start + opening.end())
        end = start + len(source.text[start:end].rstrip())
        yield source, end, end, f" {classes}"


def _class_attribute(tag: Tag) -> str:
    return "className" if tag.span.source.name.endswith(JSX_SUFFIXES) else "class"


def _wrapper_attribute(patch: Patch, tag: Tag) -> str:
    if patch.classes_of:
        return f'{_class_attribute(tag)}="{_classes(patch)}"'
    if _class_attribute(tag) == "class":
        return f'style="{" ".join(patch.rule_body()).rstrip(";")}"'
    pairs = (
        (re.sub(r"-(\w)", lambda match: match[1].upper(), name), value) for name, value in patch.declarations.items()
    )
    return "style={{ " + ", ".join(f'{name}: "{value}"' for name, value in pairs) + " }}"

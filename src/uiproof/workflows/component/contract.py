"""The contract stage, short of the imports: fields, the preview schema, and the size prop."""

import re
from collections.abc import Iterator
from itertools import islice

from uiproof.rules import component_field_invalid, component_preview_schema_invalid
from uiproof.verdict import Diagnostic, count, quote, shorten
from uiproof.workflows.component import schema
from uiproof.workflows.component.candidate import Candidate, Place, diagnostic
from uiproof.workflows.component.schema import MOST_PRESETS, Schema
from uiproof.workflows.component.store import TYPES

LONGEST_TEXT = 256 * 2**10
MOST_MISFITS = 20
# These fall through to the root element.
_ATTRIBUTE = re.compile(
    r"class|style|id|role|type|name|value|href|src|alt|placeholder|disabled|readonly|required|checked|min|max|step|rows|dir|lang"
    r"|(?:data|aria)-.*"
)


def field_fault(message: str) -> Diagnostic:
    return diagnostic(component_field_invalid.RULE, "contract", message)


def field_faults(candidate: Candidate) -> list[Diagnostic]:
    faults = []
    if candidate.type not in TYPES:
        faults.append(f"{quote(candidate.type)} is no component type. The types are page, content and atomic.")
    if not candidate.source.strip():
        faults.append("The source is empty.")
    for what, text in (("source", candidate.source), ("preview schema", candidate.schema)):
        if len(text.encode()) > LONGEST_TEXT:
            faults.append(f"The {what} is larger than the limit of {LONGEST_TEXT // 2**10} KiB.")
    return list(map(field_fault, faults))


def schema_of(candidate: Candidate, *, rendered: bool) -> tuple[Schema, list[Diagnostic]]:
    """An empty schema stands in for one that cannot be read."""
    rule = component_preview_schema_invalid.RULE
    try:
        parsed = schema.parse(candidate.schema)
    except schema.SchemaError as error:
        file, line = candidate.schema_file, error.line
        place = Place(file, candidate.schema, line, error.column) if file and line else None
        where = f" See its line {line}." if line and not file else ""
        return Schema(), [diagnostic(rule, "contract", shorten(str(error), 300) + where, place)]
    found = [diagnostic(rule, "contract", message) for message in parsed.errors()]
    if candidate.plain_type == "content" and not parsed.size_props:
        advice = "Add width, height, their min, max, container or content form, or aspectRatio to props, and bind it."
        found.append(diagnostic(rule, "contract", "A content component must declare a size prop.", suggestion=advice))
    found += [diagnostic(rule, "contract", each, severity="warning") for each in islice(parsed.misfits(), MOST_MISFITS)]
    for message in islice(_unused(parsed, candidate.source), MOST_MISFITS):
        found.append(diagnostic(rule, "contract", message, severity="warning", suggestion="Use the same name in both."))
    if rendered and (unchecked := len(parsed.distinct_scenarios()) - 1 - MOST_PRESETS) > 0:
        message = (
            f"Only the first {MOST_PRESETS} distinct presets are rendered: {count(unchecked, 'preset')} not checked."
        )
        found.append(
            diagnostic(rule, "contract", message, severity="warning", suggestion="Put those that matter first.")
        )
        found[-1].facts["unchecked_presets"] = unchecked
    return parsed, found


def _unused(parsed: Schema, source: str) -> Iterator[str]:
    """Names that the source never mentions, so that the schema exercises nothing with them."""
    states, words = [each.state for each in parsed.scenarios()], f"{source} {_joined(source)}".lower()
    props = {*parsed.props, *(name for state in states for name in state.props)} - set(parsed.size_props)
    slots = {name for state in states for name in state.slots}
    mocks = {*parsed.mocks, *(name for state in states for name in state.mocks)}
    # A component may hand all of these on to another.
    hands_on = "attrs" in source or "@workspace-components/" in source
    named = [
        (
            "prop",
            () if hands_on or "defineModel" in source else [each for each in props if not _ATTRIBUTE.fullmatch(each)],
        ),
        ("slot", () if "slots" in source.lower() else slots),
        ("mock", () if hands_on else mocks),
    ]
    words = words.replace("<slot", " <slot")
    plain = set(re.findall(r"[a-z0-9]+", words))
    for kind, name in ((kind, name) for kind, names in named for name in sorted(names)):
        wanted = "<slot" if (kind, name) == ("slot", "default") else _joined(name).lower()
        if wanted not in plain and not re.search(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])", words):
            yield f"The preview schema has the {kind} {quote(name)}, which the source does not use."


def _joined(text: str) -> str:
    """So that kebab-case and camelCase are one name."""
    return text.replace("-", "").replace("_", "")

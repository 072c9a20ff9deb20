"""What the component operations take and return."""

import json
from typing import Any, Literal

import msgspec

from uiproof.verdict import (
    MOST_TEXT_ENTRIES,
    SCHEMA_VERSION,
    Diagnostic,
    Status,
    Target,
    Verdict,
    is_pass,
    shorten,
    to_json,
)

ComponentType = Literal["page", "content", "atomic"]
LONGEST_FACTS = 400
DETAIL_HINT = "Next: for details, call validate_entity on the same candidate with detail=true."


class ReplaceExact(msgspec.Struct, tag="replace_exact", forbid_unknown_fields=True):
    old_text: str
    new_text: str


class InsertAfter(msgspec.Struct, tag="insert_after", forbid_unknown_fields=True):
    anchor_text: str
    new_text: str


class RewriteFile(msgspec.Struct, tag="rewrite_file", forbid_unknown_fields=True):
    content: str


SourceEdit = ReplaceExact | InsertAfter | RewriteFile


class ComponentTarget(Target, frozen=True):
    operation: str = "check"
    component_id: str | None = None


class ComponentVerdict(Verdict, kw_only=True):
    """The whole result of a check. Models get only its `text()`."""

    target: ComponentTarget
    schema_version: int = SCHEMA_VERSION
    profile_keys: list[str] = []
    theme: dict[str, str] = {}
    # What the source imports, and the assets that it names.
    dependencies: list[str] = []
    assets: list[str] = []
    canonical_diff: str | None = None
    cached: bool = False

    def text(self, *, warnings: bool = True, detail: bool = False) -> str:
        lines = [f"Result: {self.status}", f"Summary: {self.summary}"]
        listed = [*self.errors, *(self.warnings if warnings else [])]
        for severity, heading in (("error", "Errors:"), ("warning", "Warnings:")):
            entries = [_entry(each, detail) for each in listed[:MOST_TEXT_ENTRIES] if each.severity == severity]
            lines += [heading, *entries] if entries else []
        if (rest := len(listed) - MOST_TEXT_ENTRIES) > 0:
            lines.append(f"... and {rest} more.")
        if self.retryable:
            lines.append("Next: do not change the candidate. Send it again later as it is.")
        elif not detail and any(each.facts for each in listed):
            lines.append(DETAIL_HINT)
        return "\n".join(lines)


def _entry(found: Diagnostic, detail: bool) -> str:
    context = "; ".join(filter(None, (found.scenario_key, found.profile_key if found.stage == "render" else None)))
    line = f"- [{found.code}] {f'{found.location}: ' if found.location else ''}{found.message}"
    lines = [line + f" ({context})" * bool(context), f"  fix: {found.suggestion}"]
    if detail and found.excerpt:
        lines.append(f"  source: {found.excerpt.text.strip()}")
    if detail and found.facts:
        lines.append(f"  facts: {shorten(json.dumps(found.facts, ensure_ascii=False), LONGEST_FACTS)}")
    return "\n".join(lines)


class GateResult(msgspec.Struct, kw_only=True):
    """What a write or a validation returns. `success` says that the tool ran; `applied`, that something was written."""

    schema_version: int = SCHEMA_VERSION
    success: bool = True
    applied: bool
    operation: str
    status: Status
    retryable: bool
    candidate_hash: str | None
    # As it is stored now.
    component: dict[str, Any] | None = None
    page: dict[str, Any] | None = None
    validation: str

    def text(self) -> str:
        return self.validation

    def to_json(self) -> str:
        return to_json(self)

    def __bool__(self) -> bool:
        return is_pass(self.status)


class Listing(msgspec.Struct):
    """What an operation that judges nothing returns: `data` for programs, and a text for people and models."""

    data: dict[str, Any]
    shown: str
    status: Status = "passed"

    def text(self) -> str:
        return self.shown

    def to_json(self) -> str:
        return to_json({"schema_version": SCHEMA_VERSION, "status": self.status, **self.data})

"""Applies an ordered list of edits to a source."""

from collections.abc import Sequence

from uiproof.components import InsertAfter, RewriteFile, SourceEdit
from uiproof.rules import component_edit_invalid
from uiproof.verdict import Diagnostic, quote
from uiproof.workflows.component.candidate import diagnostic


def plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="replace").decode()


def edited(source: str, edits: Sequence[SourceEdit]) -> tuple[str, list[Diagnostic]]:
    """The new source, or the old one with the reason why an edit does not apply."""
    text = source
    for number, edit in enumerate(edits, 1):
        if isinstance(edit, RewriteFile):
            text = plain(edit.content)
            continue
        field, wanted = (
            ("anchor_text", edit.anchor_text) if isinstance(edit, InsertAfter) else ("old_text", edit.old_text)
        )
        wanted = plain(wanted)
        start = text.find(wanted)
        # Found from the next character on, so that matches which overlap count too.
        second = text.find(wanted, start + 1)
        if not wanted or start < 0 or second >= 0:
            lines = " and ".join(str(text.count("\n", 0, at) + 1) for at in (start, second))
            fault = (
                "is empty"
                if not wanted
                else "is not in the source"
                if start < 0
                else f"is ambiguous, as at lines {lines}"
            )
            message = f"Edit {number} ({edit.__struct_config__.tag}): its {field} {quote(wanted, 60)} {fault}."
            return source, [diagnostic(component_edit_invalid.RULE, "contract", message)]
        end = start + len(wanted)
        text = text[: end if isinstance(edit, InsertAfter) else start] + plain(edit.new_text) + text[end:]
    return text, []

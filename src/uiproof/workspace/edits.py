"""Changes to a file's text that leave every other byte, its encoding and its line ends as they were."""

import codecs
import difflib
import itertools
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import webencodings

from uiproof.workspace.snapshot import display_name

# The lines from one number to another, and the text that takes their place.
Hunk = tuple[int, int, bytes]
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True)
class Edit:
    """Replace characters `start` to `end` by `text`, whose line ends are written as \\n."""

    path: Path
    start: int
    end: int
    text: str


def apply_edits(content: bytes, encoding_label: str, edits: Iterable[Edit]) -> bytes | None:
    """None if the bytes do not survive a round trip through the encoding. Of two edits that collide, the first wins."""
    text, encoding = webencodings.decode(content, encoding_label)
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    line_end = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
    accepted: list[Edit] = []
    for edit in dict.fromkeys(edits):
        if not any(edit.start < other.end and other.start < edit.end for other in accepted):
            accepted.append(edit)
    parts, position = [], 0
    for edit in sorted(accepted, key=lambda edit: (edit.start, edit.end)):
        parts += [text[position : edit.start], re.sub(r"\r?\n", line_end, edit.text)]
        position = edit.end
    try:
        if mark + webencodings.encode(text, encoding) != content:
            return None
        return mark + bytes(webencodings.encode("".join([*parts, text[position:]]), encoding))
    except UnicodeError:
        return None


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sets of changes to the lines of `base`; None if they differ about the same place."""
    hunks = sorted({*hunks_between(base, ours), *hunks_between(base, theirs)})
    collide = any(later[0] < earlier[1] or later[0] == earlier[0] for earlier, later in itertools.pairwise(hunks))
    return None if collide else with_hunks(base, hunks)


def hunks_between(old: bytes, new: bytes) -> list[Hunk]:
    lines = _lines(new)
    steps = difflib.SequenceMatcher(None, _lines(old), lines).get_opcodes()
    return [(start, end, b"".join(lines[first:last])) for kind, start, end, first, last in steps if kind != "equal"]


def with_hunks(base: bytes, hunks: Iterable[Hunk]) -> bytes:
    lines, parts, position = _lines(base), list[bytes](), 0
    for start, end, text in sorted(hunks, key=lambda hunk: hunk[:2]):
        parts += [*lines[position:start], text]
        position = end
    return b"".join([*parts, *lines[position:]])


def _lines(content: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def unified_diff(before: Mapping[Path, bytes | None], after: Mapping[Path, bytes | None]) -> bytes:
    """A patch that `git apply` takes in the working directory."""
    lines = []
    for path in sorted(after):
        name = os.fsencode(display_name(path))
        # The tab ends a name that holds spaces.
        names = [prefix + name + b"\t" * (b" " in name) for prefix in (b"a/", b"b/")]
        old, new = (_lines(side[path] or b"") for side in (before, after))
        source = b"/dev/null" if before[path] is None else names[0]
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, source, names[1]):
            lines.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(lines)

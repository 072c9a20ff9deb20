"""Changes to a file's text that leave every other byte, its encoding and its line ends as they were."""

import bisect
import codecs
import difflib
import itertools
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import AnyStr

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


def decoded(content: bytes, encoding_label: str, errors: str = "replace") -> tuple[str, webencodings.Encoding]:
    """As a browser reads a page's file: by its mark, else by a sheet's @charset, else in the page's encoding."""
    own = re.match(rb'@charset "(?!(?i:utf-16))([\w-]{1,40})";', content)
    encoding = (own and webencodings.lookup(own[1].decode())) or webencodings.lookup(encoding_label)
    text, used = webencodings.decode(content, encoding or webencodings.UTF8, errors)
    return text, used


def apply_edits(content: bytes, encoding_label: str, edits: Iterable[Edit]) -> bytes | None:
    """None if the encoding cannot hold the new text, or an edit would lose bytes that are no text in it.

    Of two edits that collide, the first wins.
    """
    text, encoding = decoded(content, encoding_label)
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    line_end = max(("\n", "\r\n", "\r"), key=re.findall(r"\r\n?|\n", text).count)
    accepted: list[Edit] = []
    for edit in dict.fromkeys(edits):
        if not any(edit.start < other.end and other.start < edit.end for other in accepted):
            accepted.append(edit)
    splices = [
        (edit.start, edit.end, re.sub(r"\r?\n", line_end, edit.text))
        for edit in sorted(accepted, key=lambda edit: (edit.start, edit.end))
    ]
    wanted, body = _spliced(text, splices), content[len(mark) :]
    try:
        if webencodings.encode(text, encoding, "replace") == body:
            return mark + bytes(webencodings.encode(wanted, encoding))
        # Such as a comment in another encoding. Only the edits are encoded, so those bytes stay.
        if any("\ufffd" in text[start:end] for start, end, _ in splices):
            return None
        at = partial(_byte_offset, body, encoding.codec_info)
        new = mark + _spliced(
            body, [(at(start), at(end), webencodings.encode(part, encoding)) for start, end, part in splices]
        )
    except UnicodeError:
        return None
    return new if webencodings.decode(new, encoding)[0] == wanted else None


def _byte_offset(content: bytes, codec: codecs.CodecInfo, index: int) -> int:
    """Where the character of that index begins."""
    lengths = range(len(content) + 1)
    return bisect.bisect_right(lengths, index, key=lambda length: len(codec.decode(content[:length], "replace")[0])) - 1


def _spliced(whole: AnyStr, splices: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    parts: list[AnyStr] = []
    position = 0
    for start, end, new in splices:
        parts += [whole[position:start], new]
        position = end
    parts.append(whole[position:])
    return whole[:0].join(parts)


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
    starts = [0, *itertools.accumulate(map(len, _lines(base)))]
    ordered = sorted(hunks, key=lambda hunk: hunk[:2])
    return _spliced(base, ((starts[start], starts[end], text) for start, end, text in ordered))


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

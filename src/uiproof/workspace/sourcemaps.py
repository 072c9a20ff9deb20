"""From a place in a bundle to the place in its sources (source maps, version 3)."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

import msgspec

LONGEST_NUMBER = 35
_DIGITS = {letter: value for value, letter in enumerate(f"{ascii_uppercase}{ascii_lowercase}{digits}+/")}


class _Offset(msgspec.Struct):
    line: int
    column: int


class _Section(msgspec.Struct):
    offset: _Offset
    map: "_Map"


class _Map(msgspec.Struct):
    mappings: str = ""
    sources: list[str | None] = []
    sections: list[_Section] = []


@lru_cache(maxsize=16)
def original_in(map_file: bytes, line: int, column: int) -> tuple[str, int, int] | None:
    """None too if the map is damaged, as anyone's may be."""
    try:
        parsed = msgspec.json.decode(map_file.removeprefix(BOM_UTF8), type=_Map)
        while before := [each for each in parsed.sections if (each.offset.line, each.offset.column) <= (line, column)]:
            parsed, offset = before[-1].map, before[-1].offset
            line, column = line - offset.line, column - offset.column * (line == offset.line)
        return original(parsed.mappings, parsed.sources, line, column)
    except (msgspec.MsgspecError, LookupError, ValueError, RecursionError):
        return None


def original(mappings: str, sources: Sequence[str | None], line: int, column: int) -> tuple[str, int, int] | None:
    """The source, line and column, all counted from 0. None for code that was generated from nothing."""
    lines = mappings.split(";", line + 1)
    place, found, at = [0, 0, 0], None, 0
    # Earlier lines only add up, and a bundle repeats the same few segments a million times.
    for segment, times in Counter(",".join(lines[:line]).split(",")).items():
        if moves := _numbers(segment)[1:]:
            place = [old + move * times for old, move in zip(place, moves, strict=False)]
    for index, segment in enumerate(filter(None, "".join(lines[line : line + 1]).split(","))):
        step, *moves = _numbers(segment)
        at += step
        # What stands before a line's first segment, such as a keyword, goes with it.
        if at > column and index:
            break
        place = [old + move for old, move in zip(place, moves, strict=False)] if moves else place
        found = (place[0], place[1], place[2]) if moves else None
    source = sources[found[0]] if found and min(found) >= 0 else None
    return (source, *found[1:]) if found and source is not None else None


def _numbers(segment: str) -> list[int]:
    """Digits of five bits each, lowest first. A sixth bit says that more follow, and the lowest bit is the sign."""
    numbers, value, shift = [], 0, 0
    for letter in segment:
        digit = _DIGITS[letter]
        value, shift = value | (digit & 31) << shift, shift + 5
        if shift > LONGEST_NUMBER:
            raise ValueError("A number of the map has more than 32 bits.")
        if digit < 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return numbers

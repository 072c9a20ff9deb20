"""From a place in a bundle to the place in its sources (source maps, version 3)."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits

import msgspec

_DIGITS = {letter: value for value, letter in enumerate(f"{ascii_uppercase}{ascii_lowercase}{digits}+/")}


class _Map(msgspec.Struct):
    mappings: str
    sources: list[str]


def original_in(map_file: bytes, line: int, column: int) -> tuple[str, int, int] | None:
    """None too if the map is damaged, as anyone's may be."""
    try:
        parsed = msgspec.json.decode(map_file, type=_Map)
        return original(parsed.mappings, parsed.sources, line, column)
    except (msgspec.MsgspecError, LookupError, ValueError):
        return None


def original(mappings: str, sources: Sequence[str], line: int, column: int) -> tuple[str, int, int] | None:
    """The source, line and column, all counted from 0. None for code that was generated from nothing."""
    place, found = [0, 0, 0], None
    for number, segments in enumerate(mappings.split(";", line + 1)[: line + 1]):
        at = 0
        for segment in filter(None, segments.split(",")):
            step, *moves = _numbers(segment)
            at += step
            place = [old + move for old, move in zip(place, moves, strict=False)] if moves else place
            if number == line and (at <= column or not found):
                found = (sources[place[0]], place[1], place[2]) if moves else None
    return found


def _numbers(segment: str) -> list[int]:
    """Digits of five bits each, lowest first. A sixth bit says that more follow, and the lowest bit is the sign."""
    numbers, value, shift = [], 0, 0
    for letter in segment:
        digit = _DIGITS[letter]
        value, shift = value | (digit & 31) << shift, shift + 5
        if digit < 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return numbers

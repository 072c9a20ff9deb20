"""Finds an element, or one of its classes, in the components that the user wrote."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar
from urllib.parse import unquote

from uiproof.browser.cdp import Json
from uiproof.judge.cause.sources import Source, Span
from uiproof.suffixes import STYLE_SUFFIXES
from uiproof.workspace.tags import WrittenTag

LONGEST_LIST = 2000
# Points for evidence. A file that holds the nearest ancestor counts for about as much as two more classes.
OWN_TAG, SAME_VALUE, NEAREST_FILE = 100, 4, 3
_STRING = re.compile(r"""(?=["'`]([^"'`]{1,2000})["'`])""")

T = TypeVar("T")


def find_class(sources: Iterable[Source], name: str, leads: Sequence[Json]) -> Span | None:
    """Of the lists that hold the class, the one that best accounts for the element. `leads` start at the element."""
    scored = []
    for source in (each for each in sources if name in each.text and not each.name.endswith(STYLE_SUFFIXES)):
        own, nearness = traced_tag(source, leads[0]), _nearness(source, leads)
        for found in re.finditer(rf"""(?<![^\s"'`}}]){re.escape(name)}(?![^\s"'`$])""", source.text):
            start, end = class_list_around(source.text, found.start())
            score = _agreement(source.text[start:end].split(), leads[0]) + nearness + _follows(source, start, leads)
            score += OWN_TAG * bool(own and own.start < start < own.opened)
            score += SAME_VALUE * bool(leads[0]["text"] and leads[0]["text"] in source.text[end : end + 300])
            scored.append((score, Span(source, *found.span(), is_utility=True)))
    return _best(scored)


def find_tag(sources: Iterable[Source], leads: Sequence[Json]) -> tuple[Source, WrittenTag] | None:
    """By its trace; or else the tag or component whose classes, attributes and text are the element's."""
    lead, scored = leads[0], []
    for source in sources:
        if own := traced_tag(source, lead):
            return source, own
    marks = [each for each in (*lead["classes"], *lead["values"], lead["text"]) if each]
    local_names = set(re.findall(r"[^\W_]+", " ".join(each for each in lead["classes"] if "_" in each)))
    for source in (each for each in sources if any(mark in each.text for mark in (*marks, *local_names))):
        nearness = _nearness(source, leads)
        for tag in (each for each in source.tags if each.name == lead["tag"] or each.name[0].isupper()):
            opening = source.text[tag.start : tag.opened]
            strings = _STRING.findall(opening)
            evidence = max((_agreement(each.split(), lead) for each in strings), default=0)
            evidence = max(evidence, 0) + SAME_VALUE * len({*strings} & {*lead["values"]})
            evidence += SAME_VALUE * bool(
                local_names & {*re.findall(r"(?i)(?:styles?|classes|css|\bs)\.(\w+)", opening)}
            )
            evidence += SAME_VALUE * bool(
                lead["text"] and source.text[tag.opened :][:300].lstrip().startswith(lead["text"])
            )
            if evidence >= 2:
                scored.append((evidence + nearness + (tag.name == lead["tag"]), (source, tag)))
    return _best(scored)


def traced_tag(source: Source, lead: Json) -> WrittenTag | None:
    if (start := _traced_start(source, lead)) is None:
        return None
    return next((tag for tag in source.tags if tag.start == start), None)


def class_list_around(text: str, position: int) -> tuple[int, int]:
    """The string, or the part of a template literal, that holds this place. Brackets may hold quotes of their own."""
    before = re.search(r"""(?:\[[^\[\]\s]*\]|[^"'`{}])*$""", text[max(0, position - LONGEST_LIST) : position])
    after = re.compile(r"""(?:\[[^\[\]\s]*\]|[^"'`{}$])*""").match(text, position, position + LONGEST_LIST)
    return position - len(before[0] if before else ""), after.end() if after else position


def _traced_start(source: Source, lead: Json) -> int | None:
    parts = re.fullmatch(r"(.+):(\d{1,9}):(\d{1,9})", lead["trace"])
    if (
        not parts
        or not source.url.endswith(f":{unquote(parts[1])}")
        or not 0 < int(parts[2]) <= len(source.line_starts)
    ):
        return None
    return source.line_starts[int(parts[2]) - 1] + int(parts[3]) - 1


def _agreement(written: list[str], lead: Json) -> int:
    shared = sum(name in lead["classes"] for name in written)
    return shared - 2 * (len(written) - shared)


def _nearness(source: Source, leads: Sequence[Json]) -> float:
    for depth, lead in enumerate(leads):
        classes = f'"{" ".join(lead["classes"])}"'
        if _traced_start(source, lead) is not None or (depth and len(lead["classes"]) > 1 and classes in source.text):
            return NEAREST_FILE / (1 + depth / 4)
    return 0


def _follows(source: Source, position: int, leads: Sequence[Json]) -> float:
    """A little for lying within the nearest ancestor that this file is known to hold."""
    around = next((tag for lead in leads[1:] if (tag := traced_tag(source, lead))), None)
    return 0.5 * bool(around and around.start < position < (around.end or around.opened))


def _best(scored: Sequence[tuple[float, T]]) -> T | None:
    top = max((score for score, _ in scored), default=0)
    found = [each for score, each in scored if score == top]
    return found[0] if len(found) == 1 and top > 0 else None

"""Finds a built rule again in the styles that the user wrote: CSS, Sass, Less, a component's block or a styled one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from uiproof.judge.cause.sources import Source, Span
from uiproof.suffixes import STYLE_SUFFIXES

# Each `&` repeats the selector around it, so a few nested blocks could make one of any length.
LONGEST_SELECTOR, MOST_REPEATS = 1000, 32
_BLOCKS = re.compile(
    r"<style\b[^<>]*>(.*?)(?:</style|\Z)|(?:\b(?:styled|css|createGlobalStyle)\b[^`;\n]{0,120})`([^`]*)`", re.S
)
_TOKENS = re.compile(
    r"""(?P<comment>/\*.*?(?:\*/|\Z)|(?<![:"'(])//[^\r\n]*)|\\.|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
    r"""|[#$@]\{(?:[^{}]|\{[^{}]*+\})*+\}|(?i:url)\([^()"']*+\)|(?P<mark>[{};])|\Z""",
    re.S,
)
# An `&` that is quoted or escaped, as in [href*="a&b"] or a Tailwind class, stands for itself.
_PARENT = re.compile(r"""(&|\\&|"[^"]*"|'[^']*')""")
_NAME = re.compile(r"\s*+(@apply\b|-{0,2}[A-Za-z][\w-]*+(?=\s*+:))\s*+:?\s*+")
_IMPORTANT = re.compile(r"!\s*+important\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Written:
    name: str
    value: str
    start: int
    end: int
    # The selector of the innermost block as it is written; and with all that it is nested in, if it has any.
    own_selector: str
    selector: str
    selector_start: int


def find_declaration(
    sources: Iterable[Source], selector: str, name: str, value: str, *, likely: set[str], by_value: bool
) -> Span | None:
    """None unless one place is better than all others. `by_value` looks where no selector is written, as in a mixin."""
    ranked: list[tuple[tuple[object, ...], Span]] = []
    for source in sources:
        stem = PurePosixPath(source.name).name.partition(".")[0]
        for each in declarations_in(source) if name in source.text or name.upper() in source.text else ():
            same, fit = _plain(each.value) == _plain(value), _fit(each.selector, selector)
            if each.name == name and (same and not each.selector if by_value else fit):
                is_likely = source.name in likely or (".module." in source.name and stem in selector)
                ranked.append(((same, is_likely, fit), Span(source, each.start, each.end)))
    best = max((rank for rank, _ in ranked), default=None)
    found = [span for rank, span in ranked if rank == best]
    return found[0] if len(found) == 1 else None


def declaration_at(span: Span) -> Written | None:
    return next((each for each in declarations_in(span.source) if each.start == span.start), None)


def declarations_in(source: Source) -> list[Written]:
    return _declarations(source.text, source.name.lower().endswith(STYLE_SUFFIXES))


@lru_cache(maxsize=256)
def _declarations(text: str, is_sheet: bool) -> list[Written]:
    ranges = [(0, len(text))] if is_sheet else [block.span(block.lastindex or 0) for block in _BLOCKS.finditer(text)]
    return [each for start, end in ranges for each in _read(text, start, end)]


def _read(text: str, start: int, end: int) -> Iterator[Written]:
    blocks = [("", "", start)]
    # The statement so far, with spaces in place of its comments, so that offsets still hold.
    pieces, position = list[str](), start
    for token in _TOKENS.finditer(text, start, end):
        if token["comment"]:
            pieces += [text[position : token.start()], " " * len(token[0])]
            position = token.end()
        elif token["mark"] or not token[0]:
            statement = "".join([*pieces, text[position : token.start()]])
            if token[0] == "{":
                own = " ".join(statement.split())
                outer = blocks[-1][1][:LONGEST_SELECTOR]
                whole = outer if own.startswith("@") else nested_in(outer, own)
                blocks.append((own, whole, token.start() - len(statement.lstrip())))
            elif found := _NAME.match(statement):
                name = found[1] if found[1].startswith("--") else found[1].lower()
                value = _IMPORTANT.sub("", statement[found.end() :].rstrip()).rstrip()
                yield Written(name, value, start + found.start(1), start + len(statement.rstrip()), *blocks[-1])
            if token[0] == "}" and len(blocks) > 1:
                blocks.pop()
            pieces, position = [], (start := token.end())


def nested_in(outer: str, own: str) -> str:
    """The selector `own` as it must be to stand alone."""
    pieces = _PARENT.split(own, MOST_REPEATS)
    if "&" not in pieces[1::2]:
        return f"{outer} {own}".strip()
    return "".join(outer if piece == "&" else piece for piece in pieces)


def _fit(written: str, built: str) -> int:
    """How many names they share, if the built one has them all. A CSS module's name is within its hashed one."""
    fits = []
    for alternative in written.split(","):
        names = re.findall(r"([.#]?)((?<![:\w-])[^\W\d][\w-]*|(?<=[.#])[\w-]+|:root)", alternative)
        patterns = (
            rf"(?:{re.escape(kind)}|_){re.escape(name)}(?![^\W_]|-|__[a-z]+\b(?<!\d))"
            if kind
            else rf"(?<![\w.#-]){re.escape(name)}(?![\w-])"
            for kind, name in names
        )
        fits.append(len(names) * all(re.search(pattern, built) for pattern in patterns))
    return max(fits)


def _plain(value: str) -> str:
    return re.sub(r"""[\s"']|(?<![\d.])0(?=\.)""", "", value).lower()

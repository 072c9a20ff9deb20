"""The text of the files that a page loaded, and places within them."""

import bisect
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from uiproof.browser.journal import Position
from uiproof.browser.unbundling import SOURCE
from uiproof.rules import View
from uiproof.verdict import Excerpt, Location
from uiproof.workspace.built import OUT
from uiproof.workspace.edits import decoded
from uiproof.workspace.tags import WrittenTag, tags_in

EXCERPT_WIDTH = 110
_VENDORED = re.compile(r"[.-]min\.\w+$|(^|/)(node_modules|vendors?|bower_components|third[_-]party)/")


@dataclass
class Source:
    url: str
    name: str
    text: str
    # The file on disk, where there is one.
    path: Path | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    @cached_property
    def tags(self) -> list[WrittenTag]:
        """Those of a component's source."""
        return tags_in(self.name, self.text)

    @property
    def vendored(self) -> bool:
        return is_vendored(self.name)

    def offset(self, line: int, column: int) -> int | None:
        """The index of a place that the browser gives, which counts an emoji as two."""
        if not 0 <= line < len(self.line_starts):
            return None
        start = self.line_starts[line]
        units = self.text[start : start + column].encode("utf-16-le", "surrogatepass")[: 2 * column]
        return start + len(units.decode("utf-16-le", "ignore"))


@dataclass(frozen=True)
class Span:
    source: Source
    start: int
    end: int
    # It is a class in markup, which stands for a declaration of a generated sheet.
    is_utility: bool = False

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def location(self) -> Location:
        line = bisect.bisect_right(self.source.line_starts, self.start)
        return Location(self.source.name, line, self.start - self.source.line_starts[line - 1] + 1)

    @property
    def excerpt(self) -> Excerpt:
        column = self.location.column - 1
        left = self.start - (column if column < EXCERPT_WIDTH - 30 else 30)
        line = re.split(r"[\r\n]", self.source.text[left : left + EXCERPT_WIDTH])[0]
        printable = "".join(letter if letter.isprintable() else " " for letter in line)
        start = self.start - left
        return Excerpt(printable, start, max(1, min(self.end - self.start, len(line) - start)))


def is_vendored(name: str) -> bool:
    return bool(_VENDORED.search(name))


class Sources:
    def __init__(self, view: View) -> None:
        self._view = view
        self._read: dict[str, Source | None] = {}

    @cached_property
    def authored(self) -> dict[str, Source]:
        """For an app, the files that its user edits, by their names in it."""
        built = self._view.tab.built
        return {
            name: Source(
                SOURCE + name, self._view.name_of(SOURCE + name), decoded(content, "utf-8")[0], built.path_of(name)
            )
            for name, content in (built.sources.items() if built else ())
            if built and not is_vendored(name)
        }

    async def get(self, url: str) -> Source | None:
        """None for another site's file, and for what we built: the user can edit neither."""
        if url.startswith(SOURCE):
            return self.authored.get(url.removeprefix(SOURCE))
        file = self._view.file_of(url) or ""
        return None if file.startswith(OUT) else await self.served(url)

    async def served(self, url: str) -> Source | None:
        url, mount = url.partition("#")[0], self._view.tab.mount
        if url not in self._read:
            text = await self._text(url) if self._view.tab.journal.is_own(url) else None
            path = mount.site.path(name) if mount and (name := self._view.file_of(url)) else None
            self._read[url] = None if text is None else Source(url, self._view.name_of(url), text, path)
        return self._read[url]

    async def page(self) -> Source | None:
        tab = self._view.tab
        # A public page is its own source.
        if tab.built and tab.mount and not tab.mount.site.path(self._view.file_of(tab.journal.url) or OUT):
            return self.authored.get(tab.mount.site.page)
        return await self.get(tab.journal.url)

    async def all(self, *kinds: str) -> list[Source]:
        """The page, then the other files of these kinds that it loaded. For an app, its sources."""
        if self.authored:
            return list(self.authored.values())
        journal = self._view.tab.journal
        urls = sorted(
            {request.url for request in journal.requests.values() if request.kind in kinds and not request.failure}
        )
        return [source for source in [await self.page(), *[await self.get(url) for url in urls]] if source]

    async def at(self, position: Position) -> Span | None:
        source = await self.get(position.url)
        start = source.offset(position.line, position.column) if source else None
        if source is None or start is None:
            return None
        word = re.match(r"[\w$]*", source.text[start : start + EXCERPT_WIDTH])
        return Span(source, start, start + (word.end() if word else 0))

    async def traced(self, trace: str) -> Span | None:
        """The place that a compiler has written on an element, as FILE:LINE:COLUMN from the served root."""
        parts, tab = re.fullmatch(r"/?(.+):(\d{1,9}):(\d{1,9})", trace), self._view.tab
        if not parts or not tab.mount:
            return None
        line, column = int(parts[2]) - 1, int(parts[3]) - 1
        if not tab.built:
            return await self.at(Position(f"{tab.mount.origin}/{quote(parts[1])}", line, column))
        if not (source := self.authored.get(unquote(parts[1]))) or not 0 <= line < len(source.line_starts):
            return None
        return Span(source, source.line_starts[line] + column, source.line_starts[line] + column + 1)

    async def in_stack(self, frames: list[Position]) -> Span | None:
        """The topmost frame in the user's own code; failing that, the topmost that can be shown."""
        frames = await self._view.unbundler.frames(frames, 1 if self.authored else len(frames))
        spans = [span for frame in frames if (span := await self.at(frame))]
        return next((span for span in spans if not span.source.vendored), spans[0] if spans else None)

    async def only_match(self, pattern: str, *kinds: str) -> Span | None:
        """Where a pattern stands, if it stands in just one place."""
        sources = await self.all(*kinds)
        found = [
            Span(source, *match.span(match.lastindex or 0))
            for source in sources
            for match in re.finditer(pattern, source.text)
        ]
        return found[0] if len(found) == 1 else None

    async def _text(self, url: str) -> str | None:
        tab = self._view.tab
        if tab.mount:
            # A source that a map or a trace leads to has not been served.
            name = self._view.file_of(url) or ""
            content = tab.mount.served[name] if name in tab.mount.served else tab.mount.site.read(name)
        elif isinstance(body := await tab.body_of(url), str):
            return body
        else:
            content = body
        # Scripts and stylesheets take the encoding of the page that loads them.
        return None if content is None else decoded(content, self._view.basics["encoding"])[0]

"""The text of the files that a page loaded, and places within them."""

import base64
import bisect
import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, urljoin

import webencodings

from uiproof.browser.cdp import ProtocolError
from uiproof.browser.journal import Position
from uiproof.rules import View
from uiproof.verdict import Excerpt, Location
from uiproof.workspace.sourcemaps import original_in

EXCERPT_WIDTH = 110
_VENDORED = re.compile(r"[.-]min\.\w+$|(^|/)(node_modules|vendors?|bower_components|third[_-]party)/")


@dataclass
class Source:
    url: str
    name: str
    text: str

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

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

    async def get(self, url: str) -> Source | None:
        """None for another site's file, which the user cannot edit."""
        url = url.partition("#")[0]
        if url not in self._read:
            text = await self._text(url) if self._view.tab.journal.is_own(url) else None
            self._read[url] = None if text is None else Source(url, self._view.name_of(url), text)
        return self._read[url]

    async def page(self) -> Source | None:
        return await self.get(self._view.tab.journal.url)

    async def all(self, *kinds: str) -> list[Source]:
        """The page, then the other files of these kinds that it loaded."""
        journal = self._view.tab.journal
        urls = sorted(
            {request.url for request in journal.requests.values() if request.kind in kinds and not request.failure}
        )
        return [source for source in [await self.page(), *[await self.get(url) for url in urls]] if source]

    async def at(self, position: Position) -> Span | None:
        position = self._unbundled(position)
        source = await self.get(position.url)
        start = source.offset(position.line, position.column) if source else None
        if source is None or start is None:
            return None
        word = re.match(r"[\w$]*", source.text[start : start + EXCERPT_WIDTH])
        return Span(source, start, start + (word.end() if word else 0))

    async def traced(self, trace: str) -> Span | None:
        """The place that a compiler has written on an element, as FILE:LINE:COLUMN from the served root."""
        parts, mount = re.fullmatch(r"/?(.+):(\d{1,9}):(\d{1,9})", trace), self._view.tab.mount
        if not parts or not mount:
            return None
        return await self.at(Position(f"{mount.origin}/{quote(parts[1])}", int(parts[2]) - 1, int(parts[3]) - 1))

    def _unbundled(self, position: Position) -> Position:
        """Through the map that lies beside a script, if it leads to a file that is there."""
        mount, file = self._view.tab.mount, self._view.file_of(position.url)
        if not mount or not (content := mount.site.read(f"{file}.map")):
            return position
        if place := original_in(content, position.line, position.column):
            url = urljoin(position.url, quote(place[0]))
            if (name := self._view.file_of(url)) and mount.site.path(name):
                return Position(url, place[1], place[2], position.function)
        return position

    async def in_stack(self, frames: list[Position]) -> Span | None:
        """The topmost frame in the user's own code; failing that, the topmost that can be shown."""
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
        else:
            request = next(
                (request for request in tab.journal.requests.values() if url in (request.url, request.final_url)), None
            )
            try:
                reply = await tab.session.send("Network.getResponseBody", requestId=request.id if request else "")
            except ProtocolError:
                return None
            if not reply["base64Encoded"]:
                return str(reply["body"])
            content = base64.b64decode(reply["body"])
        # Scripts and stylesheets take the encoding of the page that loads them.
        encoding = webencodings.lookup(self._view.basics["encoding"]) or webencodings.UTF8
        return None if content is None else str(webencodings.decode(content, encoding)[0])

"""From a place in a script that the browser ran to the place in the file that the user edits."""

import base64
import contextlib
import re
from dataclasses import replace
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit

from uiproof.browser.cdp import ProtocolError
from uiproof.browser.journal import Position
from uiproof.browser.tab import Tab
from uiproof.workspace.sourcemaps import original_in
from uiproof.workspace.tags import TRACE

# The scheme of an app's sources, which no server has.
SOURCE = "source:"
MOST_FRAMES = 30
_MAP_COMMENT = re.compile(r"[#@] sourceMappingURL=([^\s*]+)\s*(?:\*/\s*)?$")


class Unbundler:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._maps: dict[str, bytes | None] = {}

    async def frames(self, frames: list[Position], most: int) -> list[Position]:
        """The first few that lead to a source. With none, the frames as they are; unless we made the bundle."""
        found: list[Position] = []
        for frame in frames[:MOST_FRAMES]:
            if len(found) < most and (own := await self.original(frame)):
                found.append(own)
        if self._tab.built and (found or self._tab.mount):
            return found
        return [await self.original(frame) or frame for frame in frames[:most]]

    async def original(self, position: Position) -> Position | None:
        built, mount = self._tab.built, self._tab.mount
        if not position.url.startswith("http"):
            return position
        if not (content := await self._map_of(position.url)):
            return None
        if not (place := original_in(content, position.line, position.column)):
            return None
        reference, line, column = place
        url = urljoin(position.url, quote(reference))
        if not built:
            there = mount and url.startswith(mount.origin) and mount.site.path(mount.site.file_for(urlsplit(url).path))
            return Position(url, line, column, position.function) if there else None
        if "node_modules" in reference or not (
            name := built.named_by(unquote(url)) or built.named_by(unquote(reference))
        ):
            return None
        if given := built.traced.get(name, "").split("\n")[line : line + 1]:
            column -= sum(len(trace[0]) for trace in TRACE.finditer(given[0][:column]))
        return replace(position, url=SOURCE + name, line=line, column=column)

    async def _map_of(self, url: str) -> bytes | None:
        tab = self._tab
        if not tab.journal.is_own(url):
            return None
        if tab.mount:
            return tab.mount.site.read(f"{tab.mount.site.file_for(urlsplit(url).path)}.map")
        if url not in self._maps:
            self._maps[url] = await self._download_map(url) if tab.built and tab.built.sources else None
        return self._maps[url]

    async def _download_map(self, url: str) -> bytes | None:
        body = await self._tab.body_of(url)
        if not isinstance(body, str) or not (found := _MAP_COMMENT.search(body.rstrip().rpartition("\n")[2])):
            return None
        with contextlib.suppress(ProtocolError, ValueError):
            if found[1].startswith("data:"):
                kind, _, data = found[1].partition(",")
                return base64.b64decode(data) if kind.endswith("base64") else unquote_to_bytes(data)
            if self._tab.journal.is_own(address := urljoin(url, found[1])):
                return await self._tab.download(address)
        return None

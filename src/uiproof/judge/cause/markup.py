"""Finds the tag that an element came from."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from uiproof.browser.cdp import Json
from uiproof.browser.journal import frames_of
from uiproof.browser.tab import Tab
from uiproof.judge.cause.components import find_tag
from uiproof.judge.cause.sources import Source, Sources, Span

_ATTRIBUTE = re.compile(
    r"""\s([^\s=/>]+)(?:\s*=\s*(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|[^\s>]+))?"""
)


@dataclass
class Tag:
    name: str
    attributes: dict[str, str]
    span: Span
    # Where the element's end tag ends, if it has one.
    end: int | None = None

    def attribute(self, name: str) -> Span | None:
        source, start = self.span.source, self.span.start
        for match in _ATTRIBUTE.finditer(source.text[start : self.span.end]):
            # A component may bind it, and JSX spells one of them its own way.
            if match[1].lower().removeprefix(":").replace("classname", "class") == name:
                return Span(source, start + match.start(1), start + match.end())
        return None


class _TagReader(HTMLParser):
    """Collects the start tags that become elements of the document."""

    # To a browser, what these hold is text: a comment or a script that opens in one hides nothing after it.
    CDATA_CONTENT_ELEMENTS = (  # type: ignore[misc]
        *("script", "style", "textarea", "title", "iframe", "noscript", "xmp", "noembed", "noframes"),
    )

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.tags: dict[str, list[Tag]] = {}
        self._source = source
        self._newlines = [0, *(match.end() for match in re.finditer("\n", source.text))]
        # How many <template> elements are open.
        self._inert = 0
        self._open: dict[str, list[Tag]] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self._inert:
            start = self._position()
            span = Span(self._source, start, start + len(self.get_starttag_text() or ""))
            attributes = {name: re.sub(r"\r\n?", "\n", value or "") for name, value in reversed(attrs)}
            found = Tag(tag, attributes, span)
            self.tags.setdefault(tag, []).append(found)
            self._open.setdefault(tag, []).append(found)
        self._inert += tag == "template"

    def handle_endtag(self, tag: str) -> None:
        self._inert -= tag == "template" and self._inert > 0
        if not self._inert and self._open.get(tag):
            self._open[tag].pop().end = self._source.text.find(">", self._position()) + 1

    def _position(self) -> int:
        line, column = self.getpos()
        return self._newlines[line - 1] + column

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # Browsers read `<![...>` as a comment, where the base class may raise.
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1


def read_tags(source: Source) -> dict[str, list[Tag]]:
    reader = _TagReader(source)
    # Python refuses a character reference of thousands of digits. Blanking its `#` moves nothing.
    reader.feed(re.sub(r"&#(?=\d{100})", "& ", source.text))
    return reader.tags


class Markup:
    def __init__(self, tab: Tab, sources: Sources) -> None:
        self._tab = tab
        self._sources = sources
        self._tags: dict[str, list[Tag]] | None = None

    async def place(self, element: int) -> Span | None:
        """An element's tag, or else the script line that made it."""
        if self._sources.authored and (tag := await self.tag(element)):
            return tag.span
        for trace in (await self._tab.probe("tracesOf", element))[:1]:
            if span := await self._sources.traced(trace):
                return span
        if tag := await self.tag(element):
            return tag.span
        return await self._sources.in_stack(frames_of(await self._creation(element)))

    async def tag(self, element: int) -> Tag | None:
        """None unless the tag is certain."""
        identity = await self._tab.probe("identity", element)
        if (authored := list(self._sources.authored.values())) and (
            found := find_tag(authored, await self._tab.probe("leadsOf", element))
        ):
            source, written = found
            return Tag(written.name, identity["attributes"], Span(source, written.start, written.opened), written.end)
        if not await self._creation(element) and (page := await self._sources.page()):
            if self._tags is None:
                self._tags = read_tags(page)
            if tag := _match(identity, self._tags.get(identity["tag"], [])):
                return tag
        return await self._in_template(identity)

    async def _creation(self, element: int) -> Json | None:
        reply = await self._tab.session.send("DOM.getNodeStackTraces", nodeId=await self._tab.node_id(element))
        return reply.get("creation")

    async def _in_template(self, identity: Json) -> Tag | None:
        """A tag written out in a script or a <template>."""
        for name in ("id", "class", "style", "src"):
            if value := identity["attributes"].get(name):
                attribute = rf"""\s{name}=\\?["']{re.escape(value[:300])}\\?["']"""
                pattern = rf"<{re.escape(identity['tag'])}(?=\s)[^<>]*?{attribute}[^<>]*>"
                if span := await self._sources.only_match(pattern, "Script"):
                    # Its end is certain only if no other such tag opens first.
                    rest = re.compile(rf"<(/?){re.escape(identity['tag'])}\b[^<>]*>").search(span.source.text, span.end)
                    return Tag(identity["tag"], identity["attributes"], span, rest.end() if rest and rest[1] else None)
        return None


def _match(identity: Json, tags: list[Tag]) -> Tag | None:
    attributes = identity["attributes"]
    alike = [
        tag for tag in tags if all(tag.attributes.get(name, "") == attributes.get(name, "") for name in ("id", "class"))
    ]

    def compatible(tag: Tag) -> bool:
        """Scripts add classes and styles, but seldom change the rest."""
        classes = set(tag.attributes.get("class", "").split())
        fixed = all(tag.attributes.get(name) in (None, attributes.get(name)) for name in ("id", "name"))
        return fixed and (not classes or bool(classes & set(attributes.get("class", "").split())))

    for candidates, (index, total) in ((alike, identity["amongAlike"]), (tags, identity["amongTag"])):
        if len(candidates) == total and compatible(tag := candidates[int(index)]):
            return tag
    telling = [name for name in ("id", "src", "href", "name", "class") if attributes.get(name)]
    for name in telling:
        same = [tag for tag in tags if tag.attributes.get(name) == attributes[name] and compatible(tag)]
        if len(same) == 1:
            return same[0]
    return alike[0] if len(alike) == 1 and identity["amongAlike"][0] == 0 else None

"""The tags written in a component's source: JSX, or the markup of a Vue, Svelte or Astro file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from tree_sitter import Parser, Query

JSX_SUFFIXES = (".jsx", ".tsx", ".js")
MARKUP_SUFFIXES = (".vue", ".svelte", ".astro")
TRACE = re.compile(r' data-uiproof-at="[^"]*"')
# Not every tag: other renderers (three.js has <audio> and <line>) refuse an attribute that they do not know.
_TRACED = re.compile(
    r"[abipqsu]|h[1-6r]|abbr|address|article|aside|blockquote|button|canvas|caption|cite|code|d[dlt]|details|dialog|div|em"
    r"|fieldset|figcaption|figure|footer|form|header|iframe|img|input|kbd|label|legend|li|main|mark|menu|meter|nav|[ou]l"
    r"|output|picture|pre|progress|section|select|small|span|strong|su[bp]|summary|svg|table|t[dhr]|tbody|textarea|tfoot"
    r"|thead|time|video"
)
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])(?:[^<>]*/>|.*?(?:</\1\s*>|\Z))"
    r"|</(?P<closed>[\w.:-]+)\s*>|<(?P<opened>[A-Za-z][\w.:-]*)|\{",
    re.S,
)
_IN_TAG = re.compile(r""""[^"]*"|'[^']*'|[{>]""")
_IN_BRACES = re.compile(r"""\\.|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|[{}]""")


@dataclass
class WrittenTag:
    name: str
    start: int
    # Where the start tag ends, and where the element does, if that is known.
    opened: int
    end: int | None = None


def tags_in(name: str, text: str) -> list[WrittenTag]:
    if name.lower().endswith(JSX_SUFFIXES):
        return sorted(_jsx_tags(text), key=lambda tag: tag.start) if re.search(r"</|/>", text) else []
    return _markup_tags(text) if name.lower().endswith(MARKUP_SUFFIXES) else []


def traced(name: str, text: str) -> str:
    """Each HTML element says where it is written. No line moves."""
    parts, position, line = [], 0, 1
    for tag in (tag for tag in tags_in(name, text) if _TRACED.fullmatch(tag.name)):
        line += text.count("\n", position, tag.start)
        column, after_name = tag.start - text.rfind("\n", 0, tag.start), text.index(tag.name, tag.start) + len(tag.name)
        parts += [text[position:after_name], f' data-uiproof-at="{quote(name)}:{line}:{column}"']
        position = after_name
    return "".join([*parts, text[position:]])


@cache
def _jsx_reader() -> tuple["Parser", "Query"]:
    import tree_sitter_typescript
    from tree_sitter import Language, Parser, Query

    language = Language(tree_sitter_typescript.language_tsx())
    return Parser(language), Query(language, "[(jsx_opening_element) (jsx_self_closing_element)] @tag")


def _jsx_tags(text: str) -> Iterator[WrittenTag]:
    from tree_sitter import QueryCursor

    parser, query = _jsx_reader()
    # With a byte for each character, the parser's offsets are the text's.
    tree = parser.parse(re.sub(r"[^\0-\x7f]", "x", text).encode())
    for node in QueryCursor(query).captures(tree.root_node).get("tag", []):
        if name := node.child_by_field_name("name"):
            whole = node.parent if node.type == "jsx_opening_element" and node.parent else node
            yield WrittenTag(text[name.start_byte : name.end_byte], node.start_byte, node.end_byte, whole.end_byte)


def _markup_tags(text: str) -> list[WrittenTag]:
    tags: list[WrittenTag] = []
    unclosed: dict[str, list[WrittenTag]] = {}
    position = 0
    while match := _MARKUP.search(text, position):
        position = _past_braces(text, match.start()) if match[0] == "{" else match.end()
        if name := match["opened"]:
            while (part := _IN_TAG.search(text, position)) and part[0] != ">":
                position = _past_braces(text, part.start()) if part[0] == "{" else part.end()
            if not part:
                break
            tags.append(tag := WrittenTag(name, match.start(), position := part.end()))
            if text[position - 2] == "/":
                tag.end = position
            else:
                unclosed.setdefault(name, []).append(tag)
        elif waiting := unclosed.get(match["closed"]):
            waiting.pop().end = position
    return tags


def _past_braces(text: str, start: int) -> int:
    depth = 0
    for match in _IN_BRACES.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if not depth:
            return match.end()
    return len(text)

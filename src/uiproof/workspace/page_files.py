"""Tells a whole page from a server template, a fragment, or one of our own reports."""

import re
from pathlib import Path

import webencodings

_DOCUMENT = re.compile(r"<(?:!doctype|html|head|body|title|frameset)[\s>]", re.IGNORECASE)
# Template syntax in these places is a sample or the business of a client-side library.
_VERBATIM = re.compile(
    r"(<(script|style|pre|code|textarea|template)\b[^<>]*>).*?(?:</\2|\Z)|<!--.*?(?:-->|\Z)", re.I | re.S
)
_TEMPLATE = re.compile(
    r"""\A---\s*\n|\{%-?\s*\w+|<\?(?:php|=)|<%[=@-]?\s|\{\{-?\s*(?:[#>]\s*\w|\.[A-Z]|define\s|block\s|template\s)"""
    r"""|<(?:link|script|img)\b[^<>]*\s(?:href|src)=["'][^"'<>]*\{\{|\sth:(?:text|href|each)="""
)


def head_of(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(512)


def is_report(file: Path) -> bool:
    return b'<meta name="generator" content="uiproof">' in head_of(file)


def why_not_a_page(file: Path) -> str | None:
    text: str = webencodings.decode(file.read_bytes(), "utf-8")[0]
    if _TEMPLATE.search(_VERBATIM.sub(r"\1", text)):
        return "server template"
    # An emptied file is a broken page, not a fragment.
    return None if _DOCUMENT.search(text) or not text.strip() or file.stem.lower() == "index" else "fragment"

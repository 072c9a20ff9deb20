"""What kind of change lies between the files of two versions of a page."""

import itertools
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from uiproof.judge.compare.survey import Survey
from uiproof.suffixes import SCRIPT_SUFFIXES, STYLE_SUFFIXES
from uiproof.workspace.edits import decoded
from uiproof.workspace.tags import MARKUP_SUFFIXES

PAGE = ""
_STYLE = re.compile(r"\s*<style\b[^<>]*>(.*?)</style>", re.IGNORECASE | re.DOTALL)
# Declarations that move content about, but can neither hide it nor keep it from being revealed.
_HARMLESS = re.compile(
    r"(?:flex-wrap|overflow-wrap|word-break|box-sizing|white-space|min-width|min-height|gap|grid-template-columns):.*"
    r"|(?:max-)?width:(?:100%|auto|100vw|\d{3,}px)|height:auto|overflow(?:-[xy])?:auto|flex-shrink:1"
)
_SCRIPT = re.compile(r"<script\b[^<>]*>(.*?)</script>", re.IGNORECASE | re.DOTALL)
_UNSURE_END = re.compile(r"</?script|<!--|-->", re.IGNORECASE)
_TAKES_AWAY = re.compile(
    r"\b(?:remove|replace[CW])\w*(?=\s*\()|\b(?:hidden|display|visibility|opacity|style|classList|className|setAttribute)\b"
    r"|\b(?:(?:inner|outer)(?:HTML|Text)|textContent|nodeValue)(?=\s*=[^=])"
)
_LEXERS = {
    PAGE: "html",
    ".css": "css",
    ".js": "javascript",
    ".mjs": "javascript",
    ".json": "json",
    ".svg": "xml",
    ".jsx": "jsx",
    ".ts": "typescript",
    ".tsx": "tsx",
    ".scss": "scss",
    ".less": "less",
    ".vue": "vue",
}


class Changes:
    def __init__(self, before: Survey, after: Survey) -> None:
        self.old, self.new = _texts(before), _texts(after)
        self._names = sorted(name for name in {*self.old, *self.new} if self.old.get(name) != self.new.get(name))

    @cached_property
    def is_empty(self) -> bool:
        """Whether nothing changed but comments and white space."""
        for name in self._names:
            language = _LEXERS.get(posixpath.splitext(name)[1].lower()) if name == PAGE or "." in name else None
            if not language or name not in self.old or name not in self.new:
                return False
            streams = (_tokens(side[name], language) for side in (self.old, self.new))
            if any(old != new for old, new in itertools.zip_longest(*streams)):
                return False
        return True

    @property
    def beyond_styles(self) -> bool:
        """Whether scripts, markup or data changed."""
        others = (name for name in self._names if not name.lower().endswith(STYLE_SUFFIXES))
        return any(_unstyled(name, self.old.get(name)) != _unstyled(name, self.new.get(name)) for name in others)

    @property
    def beyond_scripts(self) -> bool:
        """Whether anything changed that shows with no script running."""
        others = (name for name in self._names if not name.lower().endswith((".js", ".mjs")))
        return any(
            name != PAGE or _unscripted(self.old.get(name, "")) != _unscripted(self.new.get(name, ""))
            for name in others
        )

    @property
    def rescripted(self) -> bool:
        """Whether a script changed, or a file that one may read."""
        if any(name != PAGE and not name.lower().endswith(STYLE_SUFFIXES) for name in self._names):
            return True
        return _scripts(self.old) != _scripts(self.new)

    @property
    def styles_may_hide(self) -> bool:
        old, new = _style_parts(self.old), _style_parts(self.new)
        # A new selector is only as harmful as the declarations that come with it.
        changed = [*(old - new), *(part for part in new - old if not part.endswith("{"))]
        return not all(_HARMLESS.fullmatch(part) for part in changed)

    @property
    def scripts_may_hide(self) -> bool:
        """Whether the scripts have gained a way to remove, hide or overwrite something."""
        old, new = (Counter(_TAKES_AWAY.findall(_scripts(side))) for side in (self.old, self.new))
        return bool(new - old)

    def written_before(self, text: str) -> bool:
        return _holds(self.old, text)

    def written_after(self, text: str) -> bool:
        return _holds(self.new, text)


def _texts(survey: Survey) -> dict[str, str]:
    """The loaded files by their place relative to the page, since the two pages may differ in name and folder."""
    page, encoding = survey.site.page, survey.encoding
    # A page in UTF-16 has a mark, and says nothing of the files that it loads.
    encoding = "utf-8" if encoding.lower().startswith("utf-16") else encoding
    return {
        PAGE if name == page else posixpath.relpath(f"/{name}", posixpath.dirname(f"/{page}")): decoded(
            content, encoding, "backslashreplace"
        )[0]
        for name, content in survey.files.items()
    }


def _unstyled(name: str, text: str | None) -> str | None:
    has_blocks = name == PAGE or name.lower().endswith(MARKUP_SUFFIXES)
    return "".join(_STYLE.sub("", text).split()) if text and has_blocks else text


def _unscripted(markup: str) -> str:
    """A script that may end elsewhere than it seems to stays in."""
    return _SCRIPT.sub(lambda script: script[0] if _UNSURE_END.search(script[1]) else "<script></script>", markup)


def _holds(texts: dict[str, str], text: str) -> bool:
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())))
    return any(pattern.search(content) for content in texts.values())


def _tokens(text: str, language: str) -> Iterator[str]:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, String

    for kind, value in get_lexer_by_name(language).get_tokens(text):
        if kind in String:
            yield value
        elif kind not in Comment or kind in Comment.Preproc:
            yield from re.findall(r"\w+|\S", value)


def _scripts(texts: dict[str, str]) -> str:
    files = (text for name, text in texts.items() if name.lower().endswith(SCRIPT_SUFFIXES))
    return "\n".join([*_SCRIPT.findall(texts.get(PAGE, "")), *files])


def _style_parts(texts: dict[str, str]) -> Counter[str]:
    sheets = [
        *(
            block
            for name, text in texts.items()
            if name.endswith(MARKUP_SUFFIXES) or name == PAGE
            for block in _STYLE.findall(text)
        ),
        *(text for name, text in texts.items() if name.lower().endswith(STYLE_SUFFIXES)),
    ]
    parts = re.findall(r"[^;{}]+\{?", re.sub(r"(?s)/\*.*?\*/|\s+", "", ";".join(sheets)))
    return Counter(parts)

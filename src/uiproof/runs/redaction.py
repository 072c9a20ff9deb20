"""Keeps keys, endpoints, base64 and the user's own paths out of what is recorded or sent to a model."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

SECRET, BASE64, PATH = MARKS = ("⟦secret⟧", "⟦base64⟧", "⟦path⟧")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
# Where a word begins: also straight after Chinese text, or after a line break as JSON writes it.
_WORD_START = r"(?:(?<![A-Za-z0-9_{}])|(?<=\\[nrt]))"
_KEY_SHAPES = re.compile(
    _WORD_START.format("")
    + r"(?:(?:sk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{24,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}"
    r"|xox[abprs]-[\w-]{20,})",
    re.ASCII,
)
# A long run with no data: prefix is base64 only if it is mixed: a test string of one letter is content.
# An escape is passed over whole, so that JSON stays JSON.
_BASE64 = re.compile(r"\\(?:u[0-9a-f]{4}|[\\bfnrt])|(?<=;base64,)[A-Za-z0-9+/=]{40,}|[A-Za-z0-9+/]{400,}={0,2}")


class Secrets:
    """Known texts, as they are and as a URL or JSON spells them."""

    def __init__(self, values: Iterable[str]) -> None:
        self.spellings = {spelling for value in values if value for spelling in _spellings(value)}

    def hidden_in(self, text: str) -> str:
        """All are found before any is replaced, since two may overlap."""
        parts, position = [], 0
        for start, end in sorted(place for secret in self.spellings for place in _places(secret, text)):
            parts += [text[position:start], SECRET] if start >= position else []
            position = max(position, end)
        return "".join([*parts, text[position:]])


class Redactor:
    def __init__(self, private: Iterable[str | None] = ()) -> None:
        # A stand-in such as "placeholder" is no secret, and is a word that pages use.
        keys = [
            value
            for name, value in os.environ.items()
            if _SECRET_NAME.search(name) and len(value) >= (8 if re.search(r"\d", value) else 16)
        ]
        self._secrets = Secrets([*keys, *filter(None, private)])
        # A folder such as /app cannot be told from a URL's path, and says nothing of the user.
        folders = [folder for folder in (Path.cwd(), Path.home(), Path.home().resolve()) if len(folder.parts) > 2]
        names = {name for folder in folders for each in (str(folder), folder.as_posix()) for name in _spellings(each)}
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
        self._folders = re.compile(rf"{_WORD_START.format('.-')}(?:{longest_first})(?![\w-]|\.[\w-])", re.ASCII)

    def without_secrets(self, text: str) -> str:
        """For a model's own words, which become files and so must otherwise stay as they are."""
        return self._secrets.hidden_in(text)

    def __call__(self, text: str) -> str:
        text = _BASE64.sub(lambda run: BASE64 if len(set(run[0])) > 8 else run[0], self.without_secrets(text))
        return self._folders.sub(PATH, _KEY_SHAPES.sub(SECRET, text))


def _spellings(text: str) -> set[str]:
    in_url = {quote(text, safe=safe, errors="replace") for safe in ("", "/")}
    return {text, *in_url, *(json.dumps(text, ensure_ascii=escaped)[1:-1] for escaped in (False, True))}


def _places(secret: str, text: str) -> Iterator[tuple[int, int]]:
    start = -1
    while (start := text.find(secret, start + 1)) >= 0:
        yield start, start + len(secret)

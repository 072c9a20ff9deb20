"""Keeps keys, endpoints, base64 and the user's own paths out of what is recorded or sent to a model."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

SECRET, BASE64, PATH = MARKS = ("⟦secret⟧", "⟦base64⟧", "⟦path⟧")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_KEY_SHAPES = re.compile(
    r"\b(?:(?:sk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{24,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}"
    r"|xox[abprs]-[\w-]{20,})"
)
# A long run with no data: prefix is base64 only if it is mixed: a test string of one letter is content.
_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{40,}|[A-Za-z0-9+/]{400,}={0,2}")


class Redactor:
    def __init__(self, private: Iterable[str | None] = ()) -> None:
        # A stand-in such as "placeholder" is no secret, and is a word that pages use.
        keys = [
            value
            for name, value in os.environ.items()
            if _SECRET_NAME.search(name) and len(value) >= (8 if re.search(r"\d", value) else 16)
        ]
        self._secrets = sorted({*keys, *filter(None, private)}, key=len, reverse=True)
        # A folder such as /app cannot be told from a URL's path, and says nothing of the user.
        folders = [str(folder) for folder in (Path.cwd(), Path.home()) if len(folder.parts) > 2]
        self._folders = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, folders)) or '(?!)'})(?![\w.-])")

    def without_secrets(self, text: str) -> str:
        """For a model's own words, which become files and so must otherwise stay as they are."""
        for secret in self._secrets:
            text = text.replace(secret, SECRET)
        return text

    def __call__(self, text: str) -> str:
        text = _BASE64.sub(lambda run: BASE64 if len(set(run[0])) > 8 else run[0], self.without_secrets(text))
        return self._folders.sub(PATH, _KEY_SHAPES.sub(SECRET, text))

"""The findings that uiproof.toml asks to leave out."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from uiproof.errors import InputError
from uiproof.rules import Finding, all_rules
from uiproof.settings import FILE_NAME, Settings
from uiproof.workspace.snapshot import working_folder
from uiproof.workspace.targets import LocalPage, Page


class Ignores:
    def __init__(self, settings: Settings) -> None:
        self._entries = settings.ignore
        self._base = settings.base
        self.selectors = sorted({entry.selector for entry in self._entries if entry.selector})
        for entry in self._entries:
            if entry.code.upper() not in all_rules():
                raise InputError(f"{FILE_NAME} ignores {entry.code}, which is not a rule. See `uiproof explain`.")

    def cover(self, code: str, finding: Finding, page: Page, file: str | None = None) -> bool:
        """An entry's path may match the page, or the file that holds the cause."""
        entries = [entry for entry in self._entries if entry.code.upper() == code]
        if not entries:
            return False
        names = [str(page.path) if isinstance(page, LocalPage) else page.url, *([file] if file else [])]
        paths = [
            urlsplit(name).path.lstrip("/")
            if "://" in name
            else Path(os.path.relpath(working_folder() / name, self._base)).as_posix()
            for name in names
        ]
        paths += [page.route.lstrip("/#!")] if isinstance(page, LocalPage) and page.is_route else []
        within = finding.element["ignoredBy"] if finding.element else ()
        return any(
            (not entry.selector or entry.selector in within) and (not entry.path or _matches(entry.path, paths))
            for entry in entries
        )


def _matches(pattern: str, paths: Iterable[str]) -> bool:
    from pathspec import GitIgnoreSpec

    return any(map(GitIgnoreSpec.from_lines([pattern]).match_file, paths))

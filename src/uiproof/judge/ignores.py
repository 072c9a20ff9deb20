"""The findings that uiproof.toml asks to leave out."""

import re
from urllib.parse import unquote, urlsplit

from uiproof.errors import InputError
from uiproof.rules import Finding, all_rules
from uiproof.settings import FILE_NAME, Settings
from uiproof.workspace.patterns import Patterns
from uiproof.workspace.snapshot import relative_name, working_folder
from uiproof.workspace.targets import LocalPage, Page


class Ignores:
    def __init__(self, settings: Settings) -> None:
        self._entries = settings.ignore
        self._base = settings.base
        self.selectors = sorted({entry.selector for entry in self._entries if entry.selector})
        for entry in self._entries:
            if entry.code.upper() not in all_rules():
                raise InputError(f"{FILE_NAME} ignores {entry.code}, which is not a rule. See `uiproof explain`.")
        # People write ./legacy for /legacy, and git's patterns would match nothing with it.
        written = filter(None, (entry.path for entry in self._entries))
        self._patterns = {path: Patterns([re.sub(r"^\./", "/", path)]) for path in written}
        for path, patterns in self._patterns.items():
            if patterns.unsound or re.search(r"\\[\w.]|\\\*\*|[\0-\x1f]", path):
                raise InputError(
                    f"{FILE_NAME} ignores the path {path!r}, which is no gitignore pattern. Use / between folders."
                )

    def cover(self, code: str, finding: Finding, page: Page, file: str | None = None) -> bool:
        """An entry's path may match the page, or the file that holds the cause."""
        entries = [entry for entry in self._entries if entry.code.upper() == code]
        if not entries:
            return False
        names = [str(page.path) if isinstance(page, LocalPage) else page.url, *([file] if file else [])]
        paths = [
            urlsplit(name).path.lstrip("/") if "://" in name else relative_name(working_folder() / name, self._base)
            for name in names
        ]
        paths += [page.route.lstrip("/#!")] if isinstance(page, LocalPage) and page.is_route else []
        paths += [unquote(path) for path in paths]
        within = finding.element["ignoredBy"] if finding.element else ()
        return any(
            (not entry.selector or entry.selector in within)
            and (not entry.path or any(map(self._patterns[entry.path].opinion_of, paths)))
            for entry in entries
        )

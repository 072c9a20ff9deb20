"""Which other pages of a project load a file, since a change to it is theirs too."""

import contextlib
import os
import re
import string
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import unquote_to_bytes

from uiproof.suffixes import PAGE_SUFFIXES
from uiproof.workspace.listing import files_under
from uiproof.workspace.page_files import why_not_a_page
from uiproof.workspace.protected import is_protected
from uiproof.workspace.site import project_of, referenced_files
from uiproof.workspace.targets import LocalPage

# With more pages than this to judge for one file's sake, the repair is written into the page instead.
MOST_BYSTANDERS = 25
GO_BETWEENS = (".css", ".js", ".mjs")
_SUFFIX = re.compile(rb"\.(?i:css|m?js|json|svg|x?html?)(?!\w)")
_WORD_BYTES = f"{string.ascii_letters}{string.digits}_".encode()


class Sharing:
    def __init__(self, targets: Sequence[LocalPage], neighbours: Sequence[LocalPage]) -> None:
        """`neighbours` are all the routes of the targets' apps."""
        # Files whose change made some page worse, or could not be judged on one.
        self.frozen: set[Path] = set()
        self._apps = {page.app for page in targets if page.app}
        names = {page.name for page in targets}
        self._routes = [page for page in neighbours if page.app and page.name not in names]
        targets = [page for page in targets if not page.app]
        self._targets = {page.path.resolve() for page in targets}
        self._projects = {page.root or project_of(page.folder, page.fence): page for page in targets}
        self._index = cache(_index_of)
        self.bystanders = cache(self._bystanders)

    def may_edit(self, path: Path) -> bool:
        if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            return False
        if any(path.is_relative_to(app.folder) and is_protected(path.name) for app in self._apps):
            return False
        return path in self._targets or (path not in self.frozen and self.bystanders(path) is not None)

    def targets_naming(self, path: Path) -> set[Path]:
        named = {file.resolve() for project in self._projects for file in self._naming(path, project)}
        return named & self._targets

    def _bystanders(self, path: Path) -> list[LocalPage] | None:
        """None if they cannot all be judged: there are too many, or a template names the file."""
        if apps := {app for app in self._apps if path.is_relative_to(app.folder)}:
            return [page for page in self._routes if page.app in apps]
        pages = []
        # Only sheets and scripts that exist can be traced. For any other file, to name it is enough.
        traceable = path.suffix.lower() in GO_BETWEENS and path.exists()
        for project, target in self._projects.items():
            for file in self._naming(path, project):
                if file.resolve() in self._targets:
                    continue
                if (reason := why_not_a_page(file)) == "server template":
                    return None
                if not reason and (not traceable or path in referenced_files(file, file.parent)):
                    pages.append(LocalPage(file, file.parent, target.root, target.fence))
                if len(pages) > MOST_BYSTANDERS:
                    return None
        return pages

    def _naming(self, path: Path, project: Path) -> list[Path]:
        """The pages that hold the file's name, or the name of a sheet or script that does. A quick first cut."""
        index, found, endings = self._index(project), set[Path](), [_ending(path.name)]
        for ending in endings:
            new = index.get(ending, set()) - found
            found |= new
            endings += [_ending(file.name) for file in new if file.suffix.lower() in GO_BETWEENS]
        return sorted(file for file in found if file.suffix.lower() in PAGE_SUFFIXES)


def _index_of(project: Path) -> dict[bytes, set[Path]]:
    """By the ending of a file's name, the pages, sheets and scripts that hold it. Each is read once for all names."""
    index: dict[bytes, set[Path]] = defaultdict(set)
    for file in files_under(project, (*PAGE_SUFFIXES, *GO_BETWEENS)):
        with contextlib.suppress(OSError):
            for ending in set(_endings(unquote_to_bytes(file.read_bytes().replace(b"\0", b"")))):
                index[ending].add(file)
    return index


def _endings(text: bytes) -> list[bytes]:
    """The last word of each name with its suffix, which is the same however the rest is spelt or encoded."""
    found = ((text[max(0, suffix.start() - 200) : suffix.start()], suffix[0]) for suffix in _SUFFIX.finditer(text))
    return [before[len(before.rstrip(_WORD_BYTES)) :] + suffix for before, suffix in found]


def _ending(name: str) -> bytes:
    return next(reversed(_endings(os.fsencode(name))), b"")

"""Which other pages of a project load a file, since a change to it is theirs too."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import quote

from uiproof.suffixes import PAGE_SUFFIXES
from uiproof.workspace.protected import is_protected
from uiproof.workspace.site import project_of, referenced_files
from uiproof.workspace.targets import LocalPage, files_under, why_not_a_page

# With more pages than this to judge for one file's sake, the repair is written into the page instead.
MOST_BYSTANDERS = 25
GO_BETWEENS = (".css", ".js", ".mjs")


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
        self._files = cache(lambda project: list(files_under(project, (*PAGE_SUFFIXES, *GO_BETWEENS))))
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
        pages = [file for file in self._files(project) if file.suffix.lower() in PAGE_SUFFIXES]
        others = [file for file in self._files(project) if file.suffix.lower() in GO_BETWEENS]
        names: set[str] = set()
        added = {path.name}
        while added:
            names |= added
            added = {file.name for file in others if file.name not in names and _mentions(file, added)}
        return [file for file in pages if _mentions(file, names)]


def _mentions(file: Path, names: set[str]) -> bool:
    try:
        content = file.read_bytes().replace(b"\0", b"")
    except OSError:
        return False
    return any(os.fsencode(name) in content or quote(name).encode() in content for name in names)

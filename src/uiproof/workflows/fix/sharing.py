"""Which other pages of a project load a file, since a change to it is theirs too."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from uiproof.errors import InputError
from uiproof.workspace.site import project_of, referenced_files
from uiproof.workspace.targets import LocalPage, local_pages

# With more pages than this to judge for one file's sake, the repair is written into the page instead.
MOST_BYSTANDERS = 25


class Sharing:
    def __init__(self, targets: Sequence[LocalPage]) -> None:
        self._targets = {page.path.resolve(): page for page in targets}
        # Files whose change made some page worse, or could not be judged on one.
        self.frozen: set[Path] = set()
        self._survey = cache(self._read_project)
        self._projects = list(dict.fromkeys((project_of(page.folder), page.root) for page in targets))

    def bystanders(self, path: Path) -> list[LocalPage]:
        return [page for project in self._projects for page, loads in self._survey(*project)[0] if path in loads]

    def may_edit(self, path: Path) -> bool:
        if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            return False
        if path in self._targets:
            return True
        # A template cannot be judged, so nothing that one names may change.
        in_template = any(
            os.fsencode(path.name) in text for project in self._projects for text in self._survey(*project)[1]
        )
        return path not in self.frozen and not in_template and len(self.bystanders(path)) <= MOST_BYSTANDERS

    def _read_project(self, project: Path, root: Path | None) -> tuple[list[tuple[LocalPage, set[Path]]], list[bytes]]:
        try:
            pages, skipped = local_pages([root or project], str(root) if root else None)
        except InputError:
            return [], []
        others = [
            LocalPage(page.path, page.path.parent, root) for page in pages if page.path.resolve() not in self._targets
        ]
        templates = [Path(file.name).read_bytes() for file in skipped if file.reason != "fragment"]
        return [(page, referenced_files(page.path, page.folder)) for page in others], templates

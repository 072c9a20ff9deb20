"""Puts many pages' changes to shared files into one copy, and finds the pages that stand or fall together."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from uiproof.workspace.edits import Hunk, hunks_between, with_hunks
from uiproof.workspace.promotion import Change


class Combination:
    def __init__(self) -> None:
        self._before: dict[Path, bytes | None] = {}
        self._hunks: dict[Path, list[Hunk]] = {}

    def add(self, changes: Sequence[Change]) -> bool:
        """All of one page's, or none if any collides with what is there."""
        new = {}
        for change in changes:
            there = self._hunks.get(change.path, [])
            own = new[change.path] = [
                each for each in hunks_between(change.before or b"", change.after or b"") if each not in there
            ]
            if any(change.before is None or _collide(one, other) for one in own for other in there):
                return False
        for change in changes:
            self._before[change.path] = change.before
            self._hunks.setdefault(change.path, []).extend(new[change.path])
        return True

    def changes(self) -> list[Change]:
        return [Change(path, old, with_hunks(old or b"", self._hunks[path])) for path, old in self._before.items()]


def groups_of(touched: Mapping[str, Iterable[Path]]) -> list[tuple[set[Path], list[str]]]:
    """Given the changed files that each page loads: the files that are joined by pages, with those pages."""
    by_path: dict[Path, tuple[set[Path], list[str]]] = {}
    for name, paths in ((name, set(paths)) for name, paths in touched.items()):
        met = {id(group): group for path in paths if (group := by_path.get(path))}
        whole, *others = sorted(met.values(), key=lambda group: -len(group[1])) or [(set(), [])]
        for files, pages in [*others, (paths, [name])]:
            whole[0].update(files)
            whole[1].extend(pages)
            by_path |= dict.fromkeys(files, whole)
    return list({id(group): group for group in by_path.values()}.values())


def _collide(one: Hunk, other: Hunk) -> bool:
    if one[0] == one[1] == other[0] == other[1]:
        # Two additions at one place can both stand. But the same rule with another breakpoint would only pile up.
        return re.sub(rb"\d+", b"", one[2]) == re.sub(rb"\d+", b"", other[2])
    return one[0] == other[0] or (one[0] < other[1] and other[0] < one[1])

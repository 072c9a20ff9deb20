"""The verified changes of one run: applied to the user's files, or with `write` off only collected."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from uiproof.runs.store import Run, Runs
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.promotion import Change, StaleError, load_changes, save_changes
from uiproof.workspace.snapshot import Snapshot, display_name


class Ledger:
    def __init__(
        self, runs: Runs | None, run: Run | None, *, write: bool, unwritten: Mapping[Path, bytes] | None = None
    ) -> None:
        """`unwritten` is what another ledger has collected, which this one starts from."""
        self.write = write
        self.unwritten = dict(unwritten or {})
        self._runs = runs
        self._run = run
        # A run's sets are read back from its folder, so that a large batch does not hold them all.
        self._sets: list[list[Change]] = []
        self._count = 0
        # For each file, the numbers of the first and the last set that change it.
        self._spans: dict[Path, tuple[int, int]] = {}
        for changes in run.change_sets() if run else ():
            self._note(changes)

    def files(self) -> Snapshot:
        """The files as they stand now, with what was kept so far."""
        return Snapshot(dict(self.unwritten))

    def keep(self, changes: Sequence[Change], judged: Mapping[Path, bytes]) -> None:
        """`judged` holds the files that the verdict rests on. If any differs now: StaleError, and nothing is kept."""
        if not self.write:
            files, expected = self.files(), {**judged, **{change.path: change.before for change in changes}}
            if stale := [path for path, content in expected.items() if files.read(path) != content]:
                raise StaleError(stale)
        if not (run := self._run):
            self._sets.append(list(changes))
            return self._note(changes)
        # Recorded before the files are written, so that whatever gets applied can be undone.
        save_changes(file := run.changes_file(self._count + 1), run.project, changes)
        if self.write and self._runs:
            listed = run.record.files
            run.record.files = list(dict.fromkeys([*listed, *(display_name(change.path) for change in changes)]))
            run.save()
            try:
                self._runs.promoter.promote(changes, judged)
            except (StaleError, OSError):
                file.unlink()
                run.record.files = listed
                run.save()
                raise
            run.event("promoted", files=[display_name(change.path) for change in changes])
        return self._note(changes)

    def changes(self) -> Iterator[Change]:
        """One for each file, from what it was at first to what it is now."""

        @lru_cache(maxsize=2)
        def by_path(number: int) -> dict[Path, Change]:
            run = self._run
            changes = load_changes(run.changes_file(number), run.project) if run else self._sets[number - 1]
            return {change.path: change for change in changes}

        for path, (first, last) in sorted(self._spans.items()):
            yield Change(path, by_path(first)[path].before, by_path(last)[path].after)

    def patch(self) -> bytes:
        return b"".join(unified_diff({each.path: each.before}, {each.path: each.after}) for each in self.changes())

    def _note(self, changes: Sequence[Change]) -> None:
        self._count += 1
        for change in changes:
            self._spans[change.path] = self._spans.get(change.path, (self._count,))[0], self._count
            if not self.write:
                self.unwritten[change.path] = change.after or b""

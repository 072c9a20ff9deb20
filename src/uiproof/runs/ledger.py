"""The verified changes of one run: applied to the user's files, or with `write` off only collected."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from uiproof.runs.store import Run, Runs
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.promotion import Change, StaleError, save_changes
from uiproof.workspace.snapshot import Snapshot, display_name


class Ledger:
    def __init__(self, runs: Runs, run: Run | None, *, write: bool) -> None:
        self.write = write
        self._runs = runs
        self._run = run
        self._sets = run.change_sets() if run else []

    def files(self) -> Snapshot:
        """The files as they stand now, with what was kept so far."""
        unwritten = [] if self.write else self._changes()
        return Snapshot({change.path: change.after or b"" for change in unwritten})

    def keep(self, changes: Sequence[Change], judged: Mapping[Path, bytes]) -> None:
        """`judged` holds the files that the verdict rests on. If any differs now: StaleError, and nothing is kept."""
        if not self.write:
            files, expected = self.files(), {**judged, **{change.path: change.before for change in changes}}
            if stale := [path for path, content in expected.items() if files.read(path) != content]:
                raise StaleError(stale)
        # Recorded before the files are written, so that whatever gets applied can be undone.
        self._sets.append(list(changes))
        self._save()
        if self.write and self._run:
            try:
                self._runs.promoter.promote(changes, judged)
            except (StaleError, OSError):
                self._run.changes_file(len(self._sets)).unlink()
                self._sets.pop()
                self._list_files()
                raise
            self._run.event("promoted", files=[display_name(change.path) for change in changes])

    def patch(self) -> bytes:
        changes = self._changes()
        return unified_diff(
            {each.path: each.before for each in changes[::-1]}, {each.path: each.after for each in changes}
        )

    def _changes(self) -> list[Change]:
        return [change for changes in self._sets for change in changes]

    def _save(self) -> None:
        if self._run:
            save_changes(self._run.changes_file(len(self._sets)), self._run.project, self._sets[-1])
            self._list_files()

    def _list_files(self) -> None:
        if self._run and self.write:
            self._run.record.files = [display_name(path) for path in dict.fromkeys(c.path for c in self._changes())]
            self._run.save()

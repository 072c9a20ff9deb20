"""The folders under .uiproof/runs/, one for each run that may change files."""

import secrets
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from uiproof.errors import InputError
from uiproof.verdict import Picture, Report, to_json
from uiproof.workspace.promotion import Change, Promoter, StaleError, load_changes, save_changes
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import read_stored, write_whole
from uiproof.workspace.targets import PAGE_SUFFIXES

FORMAT_VERSION = 1
FOLDER = ".uiproof"
RESTORABLE = (*PAGE_SUFFIXES, ".css", ".js", ".mjs")


class RunRecord(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    id: str
    command: str
    started: str
    # "unfinished" until the run ends, then its report's status.
    status: str = "unfinished"
    summary: str = ""
    files: list[str] = []
    undone: bool = False
    results: list[Any] = []


class Run:
    def __init__(self, folder: Path, record: RunRecord) -> None:
        self.folder = folder
        self.record = record
        self._project = folder.parents[2]

    def save(self) -> None:
        write_whole(self.folder / "run.json", to_json(self.record).encode())

    def event(self, name: str, **details: object) -> None:
        with (self.folder / "events.jsonl").open("ab") as events:
            events.write(msgspec.json.encode({"time": _now(), "event": name, **details}) + b"\n")

    def keep_pictures(self, number: int, side: str, pictures: Sequence[Picture]) -> list[Picture]:
        """Stores the whole-page pictures, and returns them without their images."""
        whole = [picture for picture in pictures if not picture.close_up]
        for picture in whole:
            self._screenshot(number, side, picture).write_bytes(picture.image)
        return [msgspec.structs.replace(picture, image=b"") for picture in whole]

    def pictures(self, number: int, side: str, kept: Sequence[Picture]) -> list[Picture]:
        return [msgspec.structs.replace(each, image=self._screenshot(number, side, each).read_bytes()) for each in kept]

    def finish(self, report: Report, patch: bytes) -> None:
        (self.folder / "patch.diff").write_bytes(patch)
        self.record.status, self.record.summary, self.record.results = (
            report.status,
            report.summary,
            list(report.results),
        )
        self.save()
        self.event("finished", status=report.status)

    def _screenshot(self, number: int, side: str, picture: Picture) -> Path:
        return self.folder / "screenshots" / f"{number}-{side}-{picture.viewport}.jpg"

    def keep_changes(self, changes: Sequence[Change]) -> None:
        """Written before the files are, so that whatever gets applied can be undone."""
        save_changes(self.folder / "changes.json", self._project, changes)
        self.record.files = [display_name(change.path) for change in changes]
        self.save()

    def changes(self) -> list[Change]:
        return load_changes(self.folder / "changes.json", self._project) if self.record.files else []


class Runs:
    def __init__(self, project: str) -> None:
        self.state = Path(project).resolve() / FOLDER
        self.promoter = Promoter(self.state.parent)
        self._folder = self.state / "runs"

    def begin(self, command: str) -> Run:
        now = datetime.now(UTC)
        folder = self._folder / f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(1)}"
        try:
            (folder / "screenshots").mkdir(parents=True)
            (self.state / ".gitignore").write_text("*\n")
        except OSError as error:
            raise InputError(f"Cannot write to {display_name(self.state)}: {error.strerror}.") from None
        run = Run(folder, RunRecord(id=folder.name, command=command, started=_now()))
        run.save()
        run.event("started", command=command)
        return run

    def all(self) -> list[Run]:
        """Newest first."""
        return [self._open(file) for file in sorted(self._folder.glob("*/run.json"), reverse=True)]

    def find(self, name: str) -> Run:
        """By its id, or by a beginning or an end of it that no other run shares."""
        files = [
            file
            for file in self._folder.glob("*/run.json")
            if file.parent.name.startswith(name) or file.parent.name.endswith(name)
        ]
        if len(files) != 1:
            raise InputError(
                f"{'Several runs match' if files else 'There is no run'} {name}. `uiproof runs` lists them."
            )
        return self._open(files[0])

    def prune(self, keep: int) -> int:
        old = sorted((folder for folder in self._folder.glob("*") if folder.is_dir()), reverse=True)[keep:]
        for folder in old:
            shutil.rmtree(folder)
        return len(old)

    def undo(self, name: str | None = None) -> Run:
        """Restore the bytes that a run replaced; by default, the latest run that changed any and is not undone."""
        self.promoter.recover()
        run = (
            self.find(name)
            if name
            else next((run for run in self.all() if run.record.files and not run.record.undone), None)
        )
        if not run or not run.record.files or run.record.undone:
            raise InputError(f"Run {run.record.id} has nothing to undo." if run else "No run has changes to undo.")
        reversals = [Change(change.path, change.after, change.before) for change in run.changes()]
        # A run's folder may have come with a checkout, so it is trusted with web sources alone.
        if odd := next((each.path for each in reversals if each.path.suffix.lower() not in RESTORABLE), None):
            raise InputError(f"Run {run.record.id} names {display_name(odd)}, which is no file that fix changes.")
        try:
            self.promoter.promote([each for each in reversals if not _holds(each.path, each.after)], {})
        except StaleError as stale:
            raise StaleRunError(f"Nothing was restored: {stale} changed after run {run.record.id}.") from None
        run.record.undone = True
        run.save()
        run.event("undone")
        return run

    def _open(self, file: Path) -> Run:
        return Run(file.parent, read_stored(file, RunRecord, FORMAT_VERSION))


class StaleRunError(Exception):
    """An undo was refused."""


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")

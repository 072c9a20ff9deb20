"""The folders under .uiproof/runs/, one for each run that may change files."""

import contextlib
import itertools
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from uiproof.errors import InputError, unwritable
from uiproof.verdict import Picture, Report, to_json
from uiproof.workspace.promotion import Change, Promoter, StaleError, content_of, load_changes
from uiproof.workspace.protected import is_source
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import read_stored, write_whole

FORMAT_VERSION = 2
FOLDER = ".uiproof"
MOST_UPLOADS = 16
# Whoever asks if a run is held takes its lock for a moment.
LOOKING_SECONDS = 0.2


class RunRecord(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    id: str
    command: str
    started: str
    # "unfinished" until the run ends or waits, "cancelled", or its report's status.
    status: str = "unfinished"
    # It has a journal, and steps still to take.
    resumable: bool = False
    summary: str = ""
    files: list[str] = []
    undone: bool = False
    results: list[Any] = []


class Run:
    def __init__(self, folder: Path, record: RunRecord) -> None:
        self.folder = folder
        self.record = record
        self.project = folder.parents[2]
        self.journal_file = folder / "journal.jsonl"

    @classmethod
    def at(cls, folder: Path) -> "Run":
        return cls(folder, read_stored(folder / "run.json", RunRecord, FORMAT_VERSION))

    def save(self) -> None:
        write_whole(self.folder / "run.json", to_json(self.record).encode())

    @contextlib.contextmanager
    def held(self, patience: float = LOOKING_SECONDS) -> Iterator[None]:
        """Keeps every other command from going on with this run."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / "lock")
        try:
            lock.acquire(timeout=patience)
        except Timeout:
            raise InputError(f"Run {self.record.id} is being worked on by another command.") from None
        try:
            yield
        finally:
            lock.release()

    def keep_text(self, name: str, content: bytes) -> str:
        """Stores a file for people to read, and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return display_name(path)

    def event(self, name: str, **details: object) -> None:
        self.add_events(msgspec.json.encode({"time": _now(), "run": self.record.id, "event": name, **details}) + b"\n")

    def add_events(self, lines: bytes) -> None:
        with (self.folder / "events.jsonl").open("ab") as events:
            events.write(lines)

    def ask_to_cancel(self) -> None:
        """Whoever is working on it looks for this."""
        (self.folder / "cancel").touch()

    def is_cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    def end_cancelled(self) -> None:
        self.record.status, self.record.summary, self.record.resumable = "cancelled", "", False
        self.save()
        self.event("finished", status="cancelled")

    def keep_pictures(self, number: int, side: str, pictures: Sequence[Picture]) -> list[Picture]:
        """Stores the whole-page pictures, and returns them without their images."""
        whole = [picture for picture in pictures if not picture.close_up]
        for picture in whole:
            self._screenshot(number, side, picture).write_bytes(picture.image)
        return [msgspec.structs.replace(picture, image=b"") for picture in whole]

    def pictures(self, number: int, side: str, kept: Sequence[Picture]) -> list[Picture]:
        return [msgspec.structs.replace(each, image=self._screenshot(number, side, each).read_bytes()) for each in kept]

    def wait(self, summary: str) -> None:
        self.record.status, self.record.summary = "waiting", summary
        self.save()

    def finish(self, report: Report) -> None:
        self.record.status, self.record.summary, self.record.results = (
            report.status,
            report.summary,
            list(report.results),
        )
        self.save()
        self.event("finished", status=report.status)

    def _screenshot(self, number: int, side: str, picture: Picture) -> Path:
        return self.folder / self.screenshot_name(number, side, picture)

    @staticmethod
    def screenshot_name(number: int, side: str, picture: Picture) -> str:
        return f"screenshots/{number}-{side}-{picture.viewport}.jpg"

    @staticmethod
    def is_held(folder: Path) -> bool:
        from filelock import FileLock, Timeout

        try:
            with FileLock(folder / "lock", blocking=False):
                return False
        except Timeout:
            return True

    def changes_file(self, number: int) -> Path:
        """Each set of files that is replaced together has its own, counted from 1."""
        return self.folder / ("changes.json" if number == 1 else f"changes-{number}.json")

    def change_sets(self) -> Iterator[list[Change]]:
        files = itertools.takewhile(Path.exists, map(self.changes_file, itertools.count(1)))
        return (load_changes(file, self.project) for file in files)


class Runs:
    def __init__(self, project: str) -> None:
        self.state = Path(project).resolve() / FOLDER
        self.promoter = Promoter(self.state.parent)
        self._folder = self.state / "runs"

    def begin(self, command: str) -> Run:
        now = datetime.now(UTC)
        folder = self._folder / f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(1)}"
        try:
            make_ignored(self.state)
            (folder / "screenshots").mkdir(parents=True)
        except OSError as error:
            raise unwritable(display_name(self.state), error) from None
        run = Run(folder, RunRecord(id=folder.name, command=command, started=_now()))
        run.save()
        run.event("started", command=command)
        return run

    def folder_of(self, run_id: str) -> Path:
        return self._folder / run_id

    def keep_upload(self, name: str, content: bytes) -> str:
        """Until a run has taken it in. Only the latest few stay."""
        make_ignored(self.state)
        (folder := self.state / "uploads").mkdir(exist_ok=True)
        others = (path for path in folder.iterdir() if path.name != name)
        for old in sorted(others, key=os.path.getmtime)[: 1 - MOST_UPLOADS]:
            old.unlink(missing_ok=True)
        write_whole(folder / name, content)
        return display_name(folder / name)

    def records(self) -> list[Path]:
        """Each run's run.json, newest first."""
        return sorted(self._folder.glob("*/run.json"), key=os.fspath, reverse=True)

    def all(self) -> list[Run]:
        """Newest first."""
        return [Run.at(file.parent) for file in self.records()]

    def find(self, name: str) -> Run:
        """By its id, or by a beginning or an end of it that no other run shares."""
        if re.fullmatch(r"[\w-]{1,40}", name) and (whole := self._folder / name / "run.json").is_file():
            return Run.at(whole.parent)
        files = [
            file for file in self.records() if file.parent.name.startswith(name) or file.parent.name.endswith(name)
        ]
        if len(files) != 1:
            raise InputError(
                f"{'Several runs match' if files else 'There is no run'} {name}. `uiproof runs` lists them."
            )
        return Run.at(files[0].parent)

    def latest(self, fits: Callable[[RunRecord], bool]) -> Run | None:
        runs = (Run.at(file.parent) for file in self.records())
        return next((run for run in runs if fits(run.record)), None)

    def latest_resumable(self) -> Run:
        if not (run := self.latest(lambda record: record.resumable and not record.undone)):
            raise InputError("No run here waits or was broken off.")
        return run

    def prune(self, keep: int) -> int:
        """Never one that is under way."""
        old = sorted((folder for folder in self._folder.glob("*") if folder.is_dir()), reverse=True)[keep:]
        old = [folder for folder in old if not Run.is_held(folder)]
        for folder in old:
            shutil.rmtree(folder)
        return len(old)

    def undo(self, name: str | None = None) -> Run:
        """Restore the bytes that a run replaced; by default, the latest run that changed any and is not undone."""
        self.promoter.recover()
        run = self.find(name) if name else self.latest(lambda record: bool(record.files) and not record.undone)
        if not run or not run.record.files or run.record.undone:
            raise InputError(f"Run {run.record.id} has nothing to undo." if run else "No run has changes to undo.")
        with run.held():
            self._restore(run)
        return run

    def _restore(self, run: Run) -> None:
        changes = [change for changes in run.change_sets() for change in changes]
        # A run's folder may have come with a checkout, so it is trusted with web sources alone.
        if odd := next((each.path for each in changes if not is_source(each.path) or each.after is None), None):
            raise InputError(f"Run {run.record.id} names {display_name(odd)}, which is no file that fix changes.")
        try:
            self.promoter.promote(_reversals(changes), {})
        except StaleError as stale:
            raise StaleRunError(f"Nothing was restored: {stale} changed after run {run.record.id}.") from None
        run.record.undone = True
        run.save()
        run.event("undone")


class StaleRunError(Exception):
    """An undo was refused."""


def make_ignored(folder: Path) -> None:
    """A folder that git passes over. A link, which may have come with a checkout, is not written through."""
    folder.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(ignore := folder / ".gitignore"):
        write_whole(ignore, b"*\n")


def _reversals(changes: Sequence[Change]) -> list[Change]:
    """Steps back through each file's changes. One that a kill kept from being applied is passed over."""
    now = {change.path: content_of(change.path) for change in changes}
    restored = dict(now)
    for change in reversed(changes):
        if restored[change.path] not in (change.before, change.after):
            raise StaleError([change.path])
        restored[change.path] = change.before
    return [Change(path, now[path], content) for path, content in restored.items() if content != now[path]]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")

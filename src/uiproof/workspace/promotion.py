"""Replaces a set of files by their verified versions: all of them or none, whenever the process dies."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from uiproof.errors import InputError
from uiproof.workspace.snapshot import display_name

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes
    after: bytes


class StaleError(Exception):
    """Files are no longer as they were when the verdict was given."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__(", ".join(map(display_name, paths)))
        self.paths = paths


class _StoredChange(msgspec.Struct):
    # Relative to the project, which may be moved.
    path: str
    before: bytes
    after: bytes


class _StoredSet(msgspec.Struct):
    format_version: int
    changes: list[_StoredChange]


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old bytes or the new, never a part; the file's mode and owner stay."""
    draft = _draft_of(path)
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
                with contextlib.suppress(PermissionError):
                    os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_changes(file: Path, project: Path, changes: Sequence[Change]) -> None:
    stored = [_StoredChange(os.path.relpath(each.path, project), each.before, each.after) for each in changes]
    write_whole(file, msgspec.json.encode(_StoredSet(FORMAT_VERSION, stored)))


def load_changes(file: Path, project: Path) -> list[Change]:
    try:
        stored = msgspec.json.decode(file.read_bytes(), type=_StoredSet)
    except msgspec.MsgspecError as error:
        raise InputError(f"{display_name(file)} is damaged: {error}.") from None
    if stored.format_version > FORMAT_VERSION:
        raise InputError(f"{display_name(file)} was written by a newer uiproof. Upgrade to open it.")
    return [Change(Path(os.path.realpath(project / each.path)), each.before, each.after) for each in stored.changes]


class Promoter:
    def __init__(self, state: Path) -> None:
        """`state` is the project's .uiproof folder."""
        self._project = state.parent
        self._journal = state / "promotion.json"

    def promote(self, changes: Sequence[Change], judged: Mapping[Path, bytes]) -> None:
        """`judged` holds the other files that the verdict rests on. Raises StaleError and writes nothing if any differs."""
        with _exclusive():
            self._finish_interrupted()
            expected = {**judged, **{change.path: change.before for change in changes}}
            if stale := [path for path, content in expected.items() if _read(path) != content]:
                raise StaleError(stale)
            save_changes(self._journal, self._project, changes)
            self._carry_out(changes)

    def recover(self) -> str | None:
        """Finish or roll back a promotion that was cut short, and say which."""
        if not self._journal.exists():
            return None
        with _exclusive():
            return self._finish_interrupted()

    def _finish_interrupted(self) -> str | None:
        if not self._journal.exists():
            return None
        changes = load_changes(self._journal, self._project)
        for change in changes:
            _draft_of(change.path).unlink(missing_ok=True)
        try:
            self._carry_out(changes)
        except StaleError as stale:
            return f"An interrupted change was rolled back, because {stale} changed since."
        return "An interrupted change was finished."

    def _carry_out(self, changes: Sequence[Change]) -> None:
        try:
            for change in changes:
                # Read again at the last moment: an editor does not take our lock.
                if (current := _read(change.path)) == change.before:
                    write_whole(change.path, change.after)
                elif current != change.after:
                    raise StaleError([change.path])
        except (StaleError, OSError):
            for change in changes:
                if _read(change.path) == change.after:
                    write_whole(change.path, change.before)
            self._journal.unlink()
            raise
        self._journal.unlink()


@contextlib.contextmanager
def _exclusive() -> Iterator[None]:
    """One lock for each user, since two commands may reach the same file from different folders."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    with FileLock(user_cache_path("uiproof", ensure_exists=True) / "promotion.lock"):
        yield


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[:60]}.uiproof-draft")


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None

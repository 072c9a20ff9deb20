"""Replaces a set of files by their verified versions: all of them or none, whenever the process dies."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from platformdirs import user_state_path

from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import draft_of, read_stored, write_whole

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Change:
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None


class StaleError(Exception):
    """Files are no longer as they were when the verdict was given."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__(", ".join(map(display_name, paths)))
        self.paths = paths


class _StoredChange(msgspec.Struct):
    # Relative to the project, which may be moved.
    path: str
    before: bytes | None
    after: bytes | None


class _StoredSet(msgspec.Struct):
    format_version: int
    changes: list[_StoredChange]


def save_changes(file: Path, project: Path, changes: Sequence[Change]) -> None:
    stored = [_StoredChange(os.path.relpath(each.path, project), each.before, each.after) for each in changes]
    write_whole(file, msgspec.json.encode(_StoredSet(FORMAT_VERSION, stored)))


def load_changes(file: Path, project: Path) -> list[Change]:
    stored = read_stored(file, _StoredSet, FORMAT_VERSION)
    return [Change(Path(os.path.realpath(project / each.path)), each.before, each.after) for each in stored.changes]


class Promoter:
    def __init__(self, project: Path) -> None:
        self._project = project
        # Kept with the user and not the project: a journal is acted on unasked, so none may come with a checkout.
        self._journal = user_state_path("uiproof") / f"promotion-{hashlib.sha256(bytes(project)).hexdigest()[:24]}.json"

    def promote(self, changes: Sequence[Change], judged: Mapping[Path, bytes]) -> None:
        """`judged` holds the other files that the verdict rests on. If any differs: StaleError, and no write."""
        with _exclusive():
            self._finish_interrupted()
            expected = {**judged, **{change.path: change.before for change in changes}}
            if stale := [path for path, content in expected.items() if content_of(path) != content]:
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
            draft_of(change.path).unlink(missing_ok=True)
        try:
            self._carry_out(changes)
        except StaleError as stale:
            return f"An interrupted change was rolled back, because {stale} changed since."
        return "An interrupted change was finished."

    def _carry_out(self, changes: Sequence[Change]) -> None:
        try:
            for change in changes:
                # Read again at the last moment: an editor does not take our lock.
                if (current := content_of(change.path)) == change.before:
                    _write(change.path, change.after)
                elif current != change.after:
                    raise StaleError([change.path])
        except (StaleError, OSError):
            for change in changes:
                with contextlib.suppress(StaleError):
                    if content_of(change.path) == change.after:
                        _write(change.path, change.before)
            self._journal.unlink()
            raise
        self._journal.unlink()


@contextlib.contextmanager
def _exclusive() -> Iterator[None]:
    """One lock for each user, since two commands may reach the same file from different folders."""
    from filelock import FileLock

    with FileLock(user_state_path("uiproof", ensure_exists=True) / "promotion.lock"):
        yield


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        # Something is there, so it must not be taken for a free name.
        raise StaleError([path]) from None


def _write(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)

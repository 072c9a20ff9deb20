"""Files as they were when first read. A verdict belongs to these bytes."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path, PurePath

from uiproof.errors import InputError

# Larger files (video, archives) are streamed to the browser and stay out of the hash.
LARGEST_HELD_FILE = 32 * 2**20


# A worker does jobs of several projects at once, each as if it stood where the submitter does.
_stand_in: ContextVar[Path | None] = ContextVar("working folder", default=None)


def working_folder() -> Path:
    return _stand_in.get() or Path.cwd()


@contextlib.contextmanager
def working_in(folder: Path) -> Iterator[None]:
    token = _stand_in.set(folder)
    try:
        yield
    finally:
        _stand_in.reset(token)


def relative_name(path: Path | str, start: Path | str | None) -> str:
    """With forward slashes. On Windows no relative path leads to another drive, so there it is the whole path."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return Path(path).as_posix()


def display_name(path: Path) -> str:
    return relative_name(path, _stand_in.get()).encode(errors="replace").decode()


def refuse_size(name: str, size: int, limit: int = LARGEST_HELD_FILE) -> None:
    if size > limit:
        raise InputError(f"{name} is larger than the limit of {limit // 2**20} MiB.")


def refuse_if_large(path: Path, limit: int = LARGEST_HELD_FILE) -> None:
    """For a file that a snapshot would take for missing."""
    with contextlib.suppress(OSError):
        refuse_size(display_name(path), path.stat().st_size, limit)


def read_given(path: Path | None) -> bytes:
    """A user's file, or stdin for None. Reading stops at the limit, since a pipe tells no size."""
    with path.open("rb") if path else contextlib.nullcontext(sys.stdin.buffer) as file:
        content = file.read(LARGEST_HELD_FILE + 1)
    refuse_size(display_name(path) if path else "The input", len(content))
    return content


def path_named(name: str) -> Path:
    return (working_folder() / name).resolve()


def jailed(root: Path, name: str) -> Path | None:
    """The real path of `name` under `root`; None if it leaves the root or touches a dotfile, by a link too."""
    # Merely resolving a name with a drive, such as \\host\share, makes Windows call that host.
    if "\0" in name or PurePath(name).drive or _hidden(PurePath(name).parts):
        return None
    path = real_path(root / name)
    return path if path and path.is_relative_to(root) and not _hidden(path.relative_to(root).parts) else None


def real_path(path: str | Path) -> Path | None:
    """With no link left in it. None for what can name no file."""
    try:
        real = os.path.realpath(path)
        # At a loop of links, realpath stops following them, and `loop/../link` comes back as `link`.
        return Path(real) if os.path.realpath(real) == real else None
    except ValueError:
        return None


def jailed_path(root: Path, path: Path) -> Path | None:
    """As `jailed`, for an absolute path."""
    return jailed(root, path.relative_to(root).as_posix()) if path.is_relative_to(root) else None


def _hidden(parts: Iterable[str]) -> bool:
    return any(part.startswith(".") for part in parts)


class Snapshot:
    """Each file is read from disk once. A copy with changes shares those originals, and lives in memory alone."""

    def __init__(self, originals: dict[Path, bytes] | None = None, changes: Mapping[Path, bytes] | None = None) -> None:
        self.originals = {} if originals is None else originals
        self.changes = dict(changes or {})

    def read(self, path: Path) -> bytes | None:
        """None for a file that is missing, unreadable or too large to hold."""
        if path in self.changes:
            return self.changes[path]
        if path not in self.originals:
            try:
                if not path.is_file() or path.stat().st_size > LARGEST_HELD_FILE:
                    return None
                self.originals.setdefault(path, path.read_bytes())
            except OSError:
                return None
        return self.originals[path]

    def has(self, path: Path) -> bool:
        # Path.is_file raises on long names.
        return path in self.changes or path in self.originals or os.path.isfile(path)  # noqa: PTH113

    def changed(self, changes: Mapping[Path, bytes]) -> "Snapshot":
        return Snapshot(self.originals, {**self.changes, **changes})


def stamp_of(path: Path) -> tuple[int, int, int] | None:
    """Changes when the file does. None if there is none."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return None
    return facts.st_mtime_ns, facts.st_size, facts.st_ino


def hash_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def digest(files: Mapping[str, bytes]) -> str:
    total = hashlib.sha256()
    for name, content in sorted(files.items()):
        total.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return f"sha256:{total.hexdigest()}"

"""The files under one root, as they were when first read. A verdict belongs to these bytes."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

# Larger files (video, archives) are streamed to the browser and stay out of the hash.
LARGEST_HELD_FILE = 32 * 2**20


def display_name(path: Path) -> str:
    return Path(os.path.relpath(path)).as_posix().encode(errors="replace").decode()


def jailed(root: Path, name: str) -> Path | None:
    """The real path of `name` under `root`; None if it leaves the root or touches a dotfile, by a link too."""
    if "\0" in name or _hidden(PurePosixPath(name).parts):
        return None
    path = Path(os.path.realpath(root / name))
    return path if path.is_relative_to(root) and not _hidden(path.relative_to(root).parts) else None


def _hidden(parts: Iterable[str]) -> bool:
    return any(part.startswith(".") for part in parts)


class Snapshot:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._files: dict[str, bytes] = {}

    def path(self, name: str) -> Path | None:
        path = jailed(self.root, name)
        return path if path and os.path.isfile(path) else None  # noqa: PTH113 - Path.is_file raises on long names

    def read(self, name: str) -> bytes | None:
        """None for a file that is missing, unreadable, out of bounds or too large to hold."""
        if name not in self._files:
            try:
                path = self.path(name)
                if not path or path.stat().st_size > LARGEST_HELD_FILE:
                    return None
                self._files.setdefault(name, path.read_bytes())
            except OSError:
                return None
        return self._files[name]


def digest(files: Mapping[str, bytes]) -> str:
    total = hashlib.sha256()
    for name, content in sorted(files.items()):
        total.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return f"sha256:{total.hexdigest()}"

"""What the hook keeps of an agent's session: the files as it found them, and as they were at each block."""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from uiproof.workflows.hook.worktree import Worktree, is_frontend, session_folder
from uiproof.workspace import past
from uiproof.workspace.past import Past
from uiproof.workspace.snapshot import Snapshot, relative_name
from uiproof.workspace.stored import read_stored, write_whole

FORMAT_VERSION = 1
KEPT_SECONDS = 30 * 24 * 3600


class Version(msgspec.Struct):
    """A commit, and the files that differed from it: each by its hash, or None if it was not there."""

    head: str | None
    files: dict[str, str | None] = {}


class Block(msgspec.Struct):
    version: Version
    # The pages that had new errors, as their files from the project and their routes.
    pages: list[tuple[str, str]]


class State(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    start: Version
    # Since the agent was last let go.
    blocks: list[Block] = []
    turn: str | None = None
    # The agent has been asked to pass a notice on, so its next stop is let through.
    passing_on: bool = False


class Record:
    def __init__(self, folder: str, tree: Worktree) -> None:
        self._folder, self._tree = Path(folder), tree
        file = self._folder / "state.json"
        self.is_new = not file.exists()
        self.state = State(start=Version(tree.head)) if self.is_new else read_stored(file, State, FORMAT_VERSION)

    def begin(self, session: str) -> None:
        """A session that is resumed or compacted keeps its start."""
        if self.is_new:
            self.state.start = self.version_now()
            self.settle(self._tree.fingerprint())
            (pointer := Path(session_folder(session, "") + ".project")).unlink(missing_ok=True)
            pointer.write_bytes(os.fsencode(self._tree.project))
        for other in self._folder.parent.iterdir():
            # Another session may be clearing up too.
            with contextlib.suppress(OSError):
                if other.lstat().st_mtime < time.time() - KEPT_SECONDS and other != self._folder:
                    shutil.rmtree(other) if other.is_dir() and not other.is_symlink() else other.unlink()

    def version_now(self) -> Version:
        version = Version(self._tree.head)
        self._make_folder()
        for name in self._tree.changed:
            content = Snapshot().read(Path(self._tree.top, name))
            version.files[name] = key = None if content is None else hashlib.sha256(content).hexdigest()
            if key and content is not None:
                (self._folder / key).write_bytes(content)
        return version

    def files_of(self, version: Version) -> Past:
        top = Path(self._tree.top)
        committed = past.of_revision(top, version.head) if version.head else None
        own = {top / name: key for name, key in version.files.items()}

        def fetch(path: Path) -> bytes | None:
            if path in own:
                return (self._folder / key).read_bytes() if (key := own[path]) else None
            return committed.read(path) if committed else None

        def knows(path: Path) -> bool:
            return is_frontend(relative_name(path, top).replace("../", "")) and (not committed or committed.knows(path))

        def under(folder: Path) -> Iterable[Path]:
            return [
                *(committed.under(folder) if committed else ()),
                *(path for path in own if path.is_relative_to(folder)),
            ]

        return Past(fetch, knows, under)

    def changed_since(self, version: Version) -> list[Path]:
        """In content. A commit, a stash and its return, or a save with no edit all change the fingerprint."""
        tree, then, now = self._tree, self.files_of(version), Snapshot()
        between = past.names_changed(Path(tree.top), version.head, tree.head)
        paths = (Path(tree.top, name) for name in {*version.files, *tree.changed, *between} if is_frontend(name))
        return [path for path in paths if then.read(path) != now.read(path)]

    def settle(self, fingerprint: str) -> None:
        self.state.blocks, self.state.passing_on = [], False
        self.save()
        write_whole(self._folder / "settled", fingerprint.encode())

    def save(self) -> None:
        self._make_folder()
        (self._folder / "settled").unlink(missing_ok=True)
        write_whole(self._folder / "state.json", msgspec.json.encode(self.state))

    def _make_folder(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)

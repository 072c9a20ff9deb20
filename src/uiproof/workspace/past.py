"""The files of a baseline, answering at today's paths, so that names and ignores mean the same in both versions."""

import hashlib
import os
import subprocess
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from uiproof.errors import InputError
from uiproof.verdict import quote, shorten
from uiproof.workspace.listing import files_under
from uiproof.workspace.snapshot import Snapshot, display_name

NOT_IGNORED = 1


class Past(Snapshot):
    """What it lacks stays missing. Today's file in its place would make today's errors look old."""

    def __init__(
        self,
        fetch: Callable[[Path], bytes | None],
        knows: Callable[[Path], bool],
        under: Callable[[Path], Iterable[Path]],
    ) -> None:
        super().__init__()
        # Its files beneath a folder.
        self.under = under
        # Whether a file that it lacks was truly not there.
        self.knows = cache(knows)
        self._fetch = cache(fetch)

    def read(self, path: Path) -> bytes | None:
        return self._fetch(path)

    def has(self, path: Path) -> bool:
        return self.read(path) is not None


def past_of(baseline: str, targets: Sequence[str]) -> Past:
    """`baseline` is a git revision of the targets' repository, or an older copy of the one target."""
    places = [Path(target).resolve() for target in targets]
    folder = places[0] if places[0].is_dir() else places[0].parent
    found = _git(folder, "rev-parse", "--show-toplevel", "--verify", "--end-of-options", f"{baseline}^{{tree}}")
    if baseline and os.path.lexists(baseline):
        if not found.returncode:
            raise InputError(f"{baseline} is both a path and a git revision. Write ./{baseline} or {baseline}~0.")
        return _copy(Path(baseline).resolve(), places)
    if found.returncode:
        reason = shorten(os.fsdecode(found.stderr).partition("\n")[0], 200)
        raise InputError(f"The baseline {quote(baseline, 80)} is neither a path nor a git revision ({reason}).")
    top, _, tree = os.fsdecode(found.stdout).removesuffix("\n").rpartition("\n")
    if outside := next((place for place in places if not place.is_relative_to(top)), None):
        raise InputError(f"{display_name(outside)} is not in the repository of the first target.")
    return of_revision(Path(top), tree)


def names_changed(top: Path, old: str | None, new: str | None) -> list[str]:
    """None stands for no commit yet."""
    commits = list(filter(None, (old, new)))
    listed = (
        _git(top, "diff-tree" if old and new else "ls-tree", "-r", "-z", "--name-only", *commits).stdout
        if commits
        else b""
    )
    return os.fsdecode(listed).split("\0")[:-1]


def of_revision(top: Path, tree: str) -> Past:
    entries = (line.partition("\t") for line in os.fsdecode(_git(top, "ls-tree", "-r", "-z", tree).stdout).split("\0"))
    blobs = {name: facts.split()[2] for facts, _, name in entries if name}

    def fetch(path: Path) -> bytes | None:
        name = Path(os.path.relpath(path, top)).as_posix()
        if name not in blobs:
            return None
        # Most files are as they were, and a hash is far quicker than a process.
        today = Snapshot().read(path)
        if today is not None and hashlib.sha1(b"blob %d\0%b" % (len(today), today)).hexdigest() == blobs[name]:
            return today
        # With the filters, a file in LFS is itself and not its pointer.
        done = _git(top, "cat-file", "--filters", f"{tree}:{name}")
        return None if done.returncode else done.stdout

    def knows(path: Path) -> bool:
        return "\0" in str(path) or _git(top, "check-ignore", "-q", "--", str(path)).returncode == NOT_IGNORED

    return Past(fetch, knows, lambda folder: [path for name in blobs if (path := top / name).is_relative_to(folder)])


def _copy(old: Path, places: Sequence[Path]) -> Past:
    new = places[0]
    if len(places) > 1 or old.is_dir() != new.is_dir() or old == new:
        raise InputError(
            "A baseline path is an older copy of one target: another file for a file, a folder for a folder."
        )
    old_folder, new_folder = (old, new) if new.is_dir() else (old.parent, new.parent)

    def twin(path: Path) -> Path:
        return old if path == new else (old_folder / os.path.relpath(path, new_folder)).resolve()

    def is_its_own(path: Path) -> bool:
        return twin(path) != path

    def under(folder: Path) -> list[Path]:
        found = files_under(twin(folder), None) if twin(folder).is_dir() else ()
        return [folder / path.relative_to(twin(folder)) for path in found]

    return Past(lambda path: Snapshot().read(twin(path)) if is_its_own(path) else None, is_its_own, under)


def _git(folder: Path, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
    # Git sets this for its hooks, and would then take the folder for the top of the work tree.
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
    except FileNotFoundError:
        return subprocess.CompletedProcess(arguments, 127, b"", b"git is not installed")

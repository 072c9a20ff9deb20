"""The copy that a model works on. It lives in memory, so no name in it can lead to a file of the user's."""

import itertools
import posixpath
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from uiproof.suffixes import ASSET_SUFFIXES, SOURCE_SUFFIXES
from uiproof.workspace.edits import merge
from uiproof.workspace.listing import files_under
from uiproof.workspace.protected import is_protected, is_source
from uiproof.workspace.snapshot import Snapshot, jailed

# Of the files that the page does not load.
MOST_FILES, MOST_BYTES, LARGEST_FILE = 2000, 16 * 2**20, 2**20


class RefusalError(Exception):
    """A tool call that is not carried out. The model is told why."""


class Draft:
    def __init__(self, root: Path, files: Callable[[], Snapshot], loaded: Iterable[Path]) -> None:
        """`files` gives the user's files as they are at the time."""
        self.root = root
        # Each file that the model may have seen: as it was then (None if it is new), and as it is now.
        self.held: dict[str, tuple[bytes | None, bytes]] = {}
        self._files = files
        self._loaded = self._names(loaded)

    @property
    def changes(self) -> dict[str, tuple[bytes | None, bytes]]:
        return {name: (base, content) for name, (base, content) in self.held.items() if base != content}

    def names(self) -> list[str]:
        return sorted({*self._loaded, *self._others, *self.held})

    def name_of(self, given: str) -> str:
        """The plain name of a path that the model gave."""
        name = posixpath.normpath(given.replace("\\", "/"))
        if name.startswith(("/", "~")) or ".." in name.split("/") or name[1:3] == ":/":
            raise RefusalError("Paths are relative to the copy, and cannot leave it.")
        if is_protected(name):
            raise RefusalError("Settings, manifests, build configuration and dotfiles are out of reach.")
        if not name.isprintable() or len(name.encode()) > 240 or not (path := jailed(self.root, name)):
            raise RefusalError("That path does not lie within the copy.")
        return path.relative_to(self.root).as_posix()

    def hold_loaded(self) -> None:
        for name in sorted(self._loaded):
            if is_source(Path(name)):
                self.read(name)

    def read(self, name: str) -> bytes | None:
        unread = name not in self.held and (name in self._loaded or name in self._others)
        if unread and (content := self._files().read(self.root / name)) is not None:
            self.held[name] = (content, content)
        return self.held[name][1] if name in self.held else None

    def write(self, name: str, content: bytes) -> None:
        self.read(name)
        self.held[name] = (self.held[name][0] if name in self.held else None, content)

    def everything(self) -> dict[str, bytes]:
        files = self._files()
        contents = {
            name: self.held[name][1] if name in self.held else files.read(self.root / name) for name in self.names()
        }
        return {name: content for name, content in contents.items() if content is not None}

    def take(self, given: Mapping[str, bytes], returned: Mapping[str, bytes]) -> None:
        """Takes in what a command did to `given`. Files that it removed stay."""
        for name, content in returned.items():
            if content != (old := given.get(name)):
                # Most tools write \n, whatever the file had.
                if old and b"\r" not in content and old.count(b"\r\n") * 2 > old.count(b"\n"):
                    content = content.replace(b"\n", b"\r\n")
                self.held[name] = (self.held[name][0] if name in self.held else old, content)

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            del self.held[name]

    def catch_up(self) -> list[str]:
        """Takes in what others have changed meanwhile. Returns the files in which that cost the model its edits."""
        files, lost = self._files(), []
        for name, (base, content) in list(self.held.items()):
            theirs = files.read(self.root / name)
            if theirs == base:
                continue
            merged = theirs if content in (base, theirs) else base and theirs and merge(base, content, theirs)
            if theirs is not None and merged:
                self.held[name] = (theirs, merged)
            else:
                del self.held[name]
                lost += [name] * (content != base)
        return lost

    @cached_property
    def _others(self) -> set[str]:
        """The web files beside the page's own that git does not ignore, as far as the limits go."""
        found = itertools.islice(files_under(self.root, (*SOURCE_SUFFIXES, *ASSET_SUFFIXES)), MOST_FILES)
        sizes = {name: (self.root / name).stat().st_size for name in self._names(found)}
        small = sorted((name for name in sizes if sizes[name] <= LARGEST_FILE), key=sizes.__getitem__)
        totals = itertools.accumulate(sizes[name] for name in small)
        return {name for name, total in zip(small, totals, strict=True) if total <= MOST_BYTES}

    def _names(self, paths: Iterable[Path]) -> set[str]:
        inside = (path.relative_to(self.root).as_posix() for path in paths if path.is_relative_to(self.root))
        real = (path.relative_to(self.root).as_posix() for name in inside if (path := jailed(self.root, name)))
        return {name for name in real if name.isprintable() and not is_protected(name)}

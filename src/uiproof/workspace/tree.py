"""The files that an app is made from, and a copy of them on disk for its own tools to work in."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from uiproof.errors import InputError
from uiproof.suffixes import ASSET_SUFFIXES, MEDIA_SUFFIXES, SOURCE_SUFFIXES, TEMPLATE_SUFFIXES
from uiproof.workspace.apps import App
from uiproof.workspace.listing import files_under
from uiproof.workspace.past import Past
from uiproof.workspace.snapshot import Snapshot, digest, display_name, stamp_of

MOST_FILES = 50_000
# Within node_modules of a copy, the folder where the real one appears.
PACKAGES = Path(".uiproof/node_modules")
_SETTINGS = re.compile(r"\.env(?:\..+)?|\.(?:gitignore|browserslistrc|swcrc|(?:babel|postcss)rc.*)")
_WORKSPACE_FILE = re.compile(r".*\.(?:json|ya?ml|lock)|.*\.config\.\w+")
_PUBLIC_VARIABLE = re.compile(rb"^(?:export +)?(?:VITE|(?:NEXT_|NUXT_)?PUBLIC|REACT_APP|GATSBY)_.*\n?", re.MULTILINE)
_CONTENT_SUFFIXES = (*MEDIA_SUFFIXES, *TEMPLATE_SUFFIXES, ".md", ".txt", ".webmanifest", ".graphql", ".pdf")
_CACHES = (".vite", ".vite-temp", ".cache", ".tmp", ".astro")


@dataclass
class Tree:
    app: App
    # Sources and settings; and any other file that is not to be taken from the disk.
    held: dict[Path, bytes]
    on_disk: list[Path]
    is_past: bool
    # Those that git ignores, or that lie elsewhere, which the user's own build was seen to read.
    extras: frozenset[Path]

    @classmethod
    def of(cls, app: App, files: Snapshot, extras: Iterable[Path] = ()) -> "Tree":
        folders, extras = [app.folder, *app.linked_packages()], frozenset(extras)
        paths = {*listed(app), *extras, *(path for path in files.changes if path.is_relative_to(app.folder))}
        if isinstance(files, Past):
            paths |= {path for folder in folders for path in files.under(folder) if _is_listed(path, folder)}
        held, on_disk = {}, []
        for path in sorted(paths):
            if isinstance(files, Past):
                # No build works without its .env and its generated code, so today's stand in for them.
                content = files.read(path) if files.has(path) or files.knows(path) else Snapshot().read(path)
            elif path.suffix.lower() in SOURCE_SUFFIXES or path.name.startswith(".") or path in files.changes:
                content = files.read(path)
            else:
                on_disk.append(path)
                continue
            if content is not None:
                held[path] = content
        return cls(app, held, on_disk, isinstance(files, Past), extras)

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return {
            self.name_of(path): content
            for path, content in self.held.items()
            if path.suffix.lower() in SOURCE_SUFFIXES and not path.name.startswith(".")
        }

    @cached_property
    def key(self) -> str:
        stamps = {os.fspath(path): repr(stamp_of(path)).encode() for path in self.on_disk}
        installed = [stamp_of(folder / "node_modules") for folder in self.app.ancestry()]
        held = digest({os.fspath(path): content for path, content in self.held.items()} | stamps)
        return hashlib.sha256(f"{self.app}{held}{installed}".encode(errors="replace")).hexdigest()

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.app.folder)).as_posix()

    def is_on_disk(self) -> bool:
        disk = Snapshot()
        return not self.is_past and all(disk.read(path) == content for path, content in self.held.items())

    def write(self, scratch: Path, *, confined: bool) -> tuple[Path, dict[Path, Path]]:
        """Returns the app's folder in the copy, and each real node_modules by the place where it must appear.

        A confined copy holds no secret: only web files, and of the variables those that a page gets anyway.
        """
        owners = [
            folder for folder in (self.app.folder, *self.app.folder.parents) if (folder / "node_modules").is_dir()
        ]
        owners += [folder for folder in self.app.linked_packages() if (folder / "node_modules").is_dir()]
        top = Path(
            os.path.commonpath([self.app.folder, *owners, *(path.parent for path in [*self.held, *self.on_disk])])
        )
        for path in [*self.held, *self.on_disk]:
            is_setting = _SETTINGS.fullmatch(path.name) or _WORKSPACE_FILE.fullmatch(path.name)
            is_web = (
                path.suffix.lower() in (*SOURCE_SUFFIXES, *ASSET_SUFFIXES, *_CONTENT_SUFFIXES) or path in self.extras
            )
            if confined and not (is_setting or is_web):
                continue
            (target := scratch / path.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
            if path not in self.held:
                shutil.copyfile(path, target)
            elif confined and path.name.startswith(".env"):
                target.write_bytes(b"".join(_PUBLIC_VARIABLE.findall(self.held[path])))
            else:
                target.write_bytes(self.held[path])
        mounts = {}
        for owner in owners:
            real, copy = (owner / "node_modules").resolve(), scratch / owner.relative_to(top) / "node_modules"
            _link_packages(real, copy)
            mounts[copy / PACKAGES] = real
        return scratch / self.app.folder.relative_to(top), mounts


def listed(app: App) -> list[Path]:
    """What git does not ignore, and the settings beside it and above it."""
    paths: list[Path] = []
    for folder in (app.folder, *app.linked_packages()):
        for path in files_under(folder, None):
            paths.append(path)
            if len(paths) > MOST_FILES:
                raise InputError(
                    f"{display_name(app.folder)} holds over {MOST_FILES:,} files that git does not ignore."
                )
    for folder in app.ancestry():
        names = (_SETTINGS, _WORKSPACE_FILE) if folder != app.folder else (_SETTINGS,)
        paths += [path for path in folder.iterdir() if any(name.fullmatch(path.name) for name in names)]
    return paths


def _is_listed(path: Path, folder: Path) -> bool:
    return not any(part.startswith(".") or part == "node_modules" for part in path.relative_to(folder).parts)


def _link_packages(real: Path, copy: Path) -> None:
    """A folder of links, so that tools can keep their caches in it, and a workspace's links lead into the copy."""
    (copy / PACKAGES).parent.mkdir(parents=True)
    for entry in real.iterdir():
        for package in list(entry.iterdir()) if entry.name.startswith("@") and entry.is_dir() else [entry]:
            name = package.relative_to(real)
            if package.name not in _CACHES:
                (link := copy / name).parent.mkdir(exist_ok=True)
                inside = os.path.relpath(copy / PACKAGES / name, link.parent)
                link.symlink_to(package.readlink() if package.is_symlink() else inside, package.is_dir())

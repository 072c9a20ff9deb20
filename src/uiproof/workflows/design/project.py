"""A design project's manifest: the only authority on its assets, with a revision that guards every write."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, TypeVar

import msgspec

from uiproof.designs import Camel
from uiproof.errors import InputError
from uiproof.verdict import quote, to_json
from uiproof.workspace.promotion import Change, Promoter, StaleError
from uiproof.workspace.roots import DESIGN_MANIFEST
from uiproof.workspace.snapshot import Snapshot, display_name, jailed, real_path, refuse_if_large
from uiproof.workspace.stored import decode_stored

FORMAT_VERSION = 1
MOST_TRIES = 200
Kind = Literal["ui-prototype", "UI", "sprite", "font"]
# A file's new bytes by its name in the project. None removes it.
Files = dict[str, bytes | None]

T = TypeVar("T")


class Face(Camel):
    family: str
    face: str
    weight: int
    style: str


class Application(Camel):
    """What finalize saw when it passed."""

    rendering: str
    likeness: float | None
    files: dict[str, str]


class Source(Camel, omit_defaults=True):
    generation_kind: str | None = None
    resource_id: str | None = None
    asset_object_id: str | None = None
    # For a UI resource: the prototype whose workflow it belongs to, and its page there.
    source_asset_id: str | None = None
    page_id: str | None = None
    bridged: bool = False
    application: Application | None = None


class Asset(Camel, omit_defaults=True):
    id: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+\Z")]
    kind: Kind
    path: str
    media_type: str
    hash: str
    width: int | None = None
    height: int | None = None
    font: Face | None = None
    source: Source = msgspec.field(default_factory=Source)


class Manifest(Camel, kw_only=True):
    format_version: int = msgspec.field(name="format_version", default=FORMAT_VERSION)
    revision: int = 0
    application_folder: str = "game"
    assets: list[Asset] = []


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        # How often this command has advanced the revision.
        self.advances = 0
        self._promoter = Promoter(root)
        self._promoter.recover()
        self._read_manifest()

    def asset(self, asset_id: str, kind: Kind) -> Asset:
        if not (asset := next((each for each in self.manifest.assets if each.id == asset_id), None)):
            raise InputError(f"There is no asset {quote(asset_id, 80)}. Assets go by their ids: `uiproof design list`.")
        if asset.kind != kind:
            raise InputError(f"{asset.id} is a {asset.kind}, not a {kind}.")
        return asset

    def has_moved_on(self, asset: Asset) -> bool:
        """Whether another command has replaced it since it was read. One that is writing now is waited for."""
        return any(each.id == asset.id and each.hash != asset.hash for each in Project(self.root).manifest.assets)

    def all_of(self, kind: Kind) -> list[Asset]:
        return [asset for asset in self.manifest.assets if asset.kind == kind]

    def path(self, name: str) -> Path:
        """Links are followed, but not out of the project. Of dot folders, only our own can be named."""
        own = name.startswith((".agent/", ".uiproof/"))
        path = real_path(self.root / name) if own else jailed(self.root, name)
        if not path or not path.is_relative_to(self.root):
            raise InputError(f"{quote(name, 100)} leads out of the project, or into a dot folder.")
        return path

    def content(self, name: str) -> bytes | None:
        return Snapshot().read(self.path(name))

    def stored(self, name: str, kind: type[T], content: bytes) -> T:
        return decode_stored(self.path(name), content, kind, FORMAT_VERSION)

    def application_fault(self, name: str) -> str | None:
        folder, parts = self.manifest.application_folder, PurePosixPath(name).parts
        plain = name.isprintable() and "\\" not in name and ".." not in parts and len(name.encode()) < 240
        path = jailed(self.root, name) if plain and name.startswith(f"{folder}/") and not name.endswith("/") else None
        return (
            None
            if path and path.is_relative_to(self.path(folder))
            else f"{quote(name, 100)} is not a file within {folder}/"
        )

    def commit(self, change: Callable[[], Files | None]) -> None:
        """`change` edits `self.manifest`, as it is now, and returns the files that go with that, or None for no change.

        If another writer gets in first, it is called again.
        """
        for _ in range(MOST_TRIES):
            before = self._read_manifest()
            if (files := change()) is None:
                return
            self.manifest.revision += 1
            changes = [Change(self.path(name), self.content(name), new) for name, new in files.items()]
            changes.append(Change(self.path(DESIGN_MANIFEST), before, encoded(self.manifest)))
            with contextlib.suppress(StaleError):
                self._promoter.promote([each for each in changes if each.before != each.after], {})
                self.advances += 1
                return
        raise InputError("The project is being changed all the time, or cannot be written. Try again.")

    def _read_manifest(self) -> bytes:
        refuse_if_large(self.path(DESIGN_MANIFEST))
        content = self.content(DESIGN_MANIFEST) or b""
        self.manifest = self.stored(DESIGN_MANIFEST, Manifest, content)
        return content


def create(folder: Path, application_folder: str) -> None:
    name = application_folder.rstrip("/")
    if not name.isprintable() or "\\" in name or not (path := jailed(folder, name)) or path == folder or name[0] == "/":
        raise InputError(f"The application folder {quote(application_folder)} must be a folder within the project.")
    try:
        for part in (name, "assets/ui-pages", "ui"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        with (folder / DESIGN_MANIFEST).open("xb") as file:
            file.write(encoded(Manifest(application_folder=path.relative_to(folder).as_posix())))
    except OSError as error:
        exists = (folder / DESIGN_MANIFEST).exists()
        raise InputError(
            f"{display_name(folder)}: {'it is a design project already' if exists else error.strerror}."
        ) from None


def encoded(value: object) -> bytes:
    return f"{to_json(value)}\n".encode()


def short_hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]

"""Makes each version of an app ready once, and keeps the last few."""

import asyncio
import contextlib
import hashlib
import os
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

from platformdirs import user_cache_path

from uiproof.toolchain import server, vite
from uiproof.toolchain.workplace import workplace
from uiproof.workspace.apps import App
from uiproof.workspace.built import Built
from uiproof.workspace.snapshot import Snapshot
from uiproof.workspace.tree import Tree

# The files as they are, an older version, and a candidate.
MOST_KEPT = 3


@dataclass
class _Version:
    tree: Tree
    confined: bool
    made: "asyncio.Task[Built] | None" = None
    in_place: bool = False
    users: int = 0
    held: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)

    @property
    def failed(self) -> bool:
        return bool(self.made and self.made.done() and (self.made.cancelled() or self.made.exception()))


class Builder:
    def __init__(self) -> None:
        self._versions: list[_Version] = []
        self._chosen: WeakKeyDictionary[Snapshot, dict[tuple[App, bool], _Version]] = WeakKeyDictionary()

    @contextlib.asynccontextmanager
    async def ready(self, app: App, files: Snapshot, *, confined: bool) -> AsyncIterator[Built]:
        """`confined`: a model may have written some of it, so its tools run in the sandbox."""
        chosen = self._chosen.setdefault(files, {})
        if not any((version := chosen.get((app, confined))) is each for each in self._versions):
            version = chosen[app, confined] = self._version_of(Tree.of(app, files, _extras(app)), confined)
        assert version and version.made
        self._versions.sort(key=lambda each: each is version)
        version.users += 1
        try:
            await self._drop([each for each in self._versions[:-MOST_KEPT] if not each.users])
            yield await asyncio.shield(version.made)
        finally:
            version.users -= 1

    async def close(self) -> None:
        await self._drop(list(self._versions))

    def _version_of(self, tree: Tree, confined: bool) -> _Version:
        for version in self._versions:
            if (version.tree.key, version.confined) == (tree.key, confined) and not version.failed:
                return version
        self._versions.append(version := _Version(tree, confined))
        version.made = asyncio.create_task(self._make(version))
        return version

    async def _make(self, version: _Version) -> Built:
        tree, app = version.tree, version.tree.app
        in_place = not version.confined and tree.is_on_disk()
        if app.start:
            # One server at a time has the folder and the port. A copy has both to itself in the sandbox.
            await self._drop([each for each in self._versions if in_place and each.in_place and each.tree.app == app])
            version.in_place = in_place
            place = version.held.enter_context(workplace(tree, in_place=in_place, confined=not in_place))
            return await version.held.enter_async_context(server.serving(tree, place))
        with workplace(tree, in_place=in_place, confined=version.confined) as place:
            built, read = await vite.build(tree, place)
        if not in_place:
            return built
        known = {*tree.held, *tree.on_disk}
        if extras := {path for name in read if (path := built.path_of(name)) not in known and path.is_file()}:
            _remember(app, extras | tree.extras)
            version.tree = Tree.of(app, Snapshot(dict(tree.held)), _extras(app))
            added = {name: text for name, text in version.tree.sources.items() if name not in tree.sources}
            built.sources = {**built.sources, **added}
        if tree.is_on_disk():
            return built
        # A file was saved during the build, so nobody knows which of its versions went in.
        with workplace(version.tree, in_place=False, confined=False) as place:
            return (await vite.build(version.tree, place))[0]

    async def _drop(self, versions: list[_Version]) -> None:
        self._versions = [each for each in self._versions if not any(each is gone for gone in versions)]
        for version in versions:
            assert version.made
            version.made.cancel()
            await asyncio.gather(version.made, return_exceptions=True)
            await version.held.aclose()


def _extras_file(app: App) -> Path:
    return user_cache_path("uiproof") / "inputs.v1" / hashlib.sha256(bytes(app.folder)).hexdigest()


def _extras(app: App) -> list[Path]:
    """What earlier builds read beyond the project's listed files. A copy needs those too."""
    with contextlib.suppress(OSError):
        paths = (Path(os.fsdecode(name)) for name in _extras_file(app).read_bytes().split(b"\0"))
        return [path for path in paths if path.is_file()]
    return []


def _remember(app: App, extras: set[Path]) -> None:
    with contextlib.suppress(OSError):
        (file := _extras_file(app)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"\0".join(map(bytes, extras)))

"""Makes a job of a page, and for workers with no shared disk stores its files by content hash."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from uiproof.runs.queue.database import FILES, Database, hash_of
from uiproof.settings import Settings
from uiproof.workflows.jobs.job import Job, name_of, path_of
from uiproof.workspace.site import Site, mentioned_files
from uiproof.workspace.snapshot import Snapshot, stamp_of
from uiproof.workspace.targets import LocalPage

# The settings that a verdict depends on. A worker has its own browser and its own number of cores.
TRAVELLING = ("profile", "viewports", "offline", "timeout", "dark", "locale", "ignore")


class Packer:
    def __init__(self, database: Database, run: str, chosen: Settings) -> None:
        self._database, self._run = database, run
        self._settings = {name: msgspec.to_builtins(getattr(chosen, name)) for name in TRAVELLING}
        self._settings["base"] = name_of(chosen.base)
        self._stored = database.names(FILES, run)
        self._hashes: dict[Path, tuple[object, str | None]] = {}

    def pack(self, job: Job, page: LocalPage, also: Iterable[Path]) -> str:
        """`also` are files that the page is known to load, whether or not it names them."""
        site = page.site()
        job.page, job.root, job.absolute_bases = name_of(page.path), name_of(site.root), site.absolute_bases
        job.settings = self._settings
        if not self._database.is_embedded:
            paths = (path for path in {*mentioned_files(site), *also} if servable(site, path))
            job.files = {name_of(path): key for path in paths if (key := self._hash(path))}
        return msgspec.json.encode(job).decode()

    def store(self, contents: Mapping[Path, bytes]) -> dict[str, str]:
        keys = {name_of(path): hash_of(content) for path, content in contents.items()}
        if new := {
            key: content
            for key, content in zip(keys.values(), contents.values(), strict=True)
            if key not in self._stored
        }:
            self._database.put(FILES, self._run, new)
            self._stored.update(new)
        return keys

    def _hash(self, path: Path) -> str | None:
        stamp = stamp_of(path)
        if path not in self._hashes or self._hashes[path][0] != stamp:
            content = Snapshot().read(path)
            self._hashes[path] = stamp, None if content is None else self.store({path: content})[name_of(path)]
        return self._hashes[path][1]


def servable(site: Site, path: Path) -> bool:
    """A worker gets nothing that the page could not have had from our own server."""
    return path.is_relative_to(site.root) and site.path(path.relative_to(site.root).as_posix()) is not None


def wanted(page: LocalPage, missed: Iterable[str]) -> set[Path]:
    site, paths = page.site(), [path_of(name) for name in missed]
    return {each for path in paths for each in (path, path / "index.html") if servable(site, each)}

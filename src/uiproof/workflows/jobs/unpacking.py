"""Gives a job its files on a worker: the submitter's own, or a temporary folder laid out like theirs."""

import asyncio
import contextlib
import os
import tempfile
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from uiproof.errors import InputError
from uiproof.judge.inspection import Bench
from uiproof.runs.queue.database import FILES, Database, hash_of
from uiproof.runs.store import Run, RunRecord
from uiproof.workflows.jobs.job import Job, path_of
from uiproof.workspace.snapshot import working_in
from uiproof.workspace.targets import LocalPage

CACHE_BYTES = 512 * 2**20
MOST_AT_ONCE = 16


class Cache:
    """Contents by their hash, on disk, so that a site's shared files are fetched once."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder
        self._sizes: dict[str, int] = {}
        self._turn = asyncio.Lock()

    async def lay_out(self, run: str, keys: Mapping[Path, str]) -> None:
        async with self._turn:
            await asyncio.to_thread(self._lay_out, run, keys)

    async def read(self, run: str, keys: Mapping[str, str]) -> dict[Path, bytes]:
        found = await asyncio.to_thread(self._database.get, FILES, run, list(keys.values())) if keys else {}
        return {path_of(name): found[key] for name, key in keys.items()}

    def _lay_out(self, run: str, keys: Mapping[Path, str]) -> None:
        lacking = sorted(set(keys.values()) - self._sizes.keys())
        for start in range(0, len(lacking), MOST_AT_ONCE):
            for key, content in self._database.get(FILES, run, lacking[start : start + MOST_AT_ONCE]).items():
                if hash_of(content) == key:
                    self._sizes[key] = (self._folder / key).write_bytes(content)
        for path, key in keys.items():
            self._sizes[key] = self._sizes.pop(key)
            path.parent.mkdir(parents=True, exist_ok=True)
            os.link(self._folder / key, path)
        total = sum(self._sizes.values())
        while total > CACHE_BYTES:
            total -= self._sizes.pop(oldest := next(iter(self._sizes)))
            (self._folder / oldest).unlink()


@dataclass
class Desk:
    """What a job is done with."""

    job: Job
    page: LocalPage
    # A stand-in for the submitter's run, whose files go back with the result.
    run: Run
    unwritten: dict[Path, bytes]
    changes: dict[Path, bytes]
    bench: Bench
    turns: asyncio.Semaphore


@contextlib.asynccontextmanager
async def unpacked(job: Job, run: str, cache: Cache, scratch: Path) -> AsyncIterator[tuple[LocalPage, Run]]:
    """Within it, names lead to the job's files."""
    with tempfile.TemporaryDirectory(dir=scratch) as made, contextlib.ExitStack() as stack:
        folder = Path(made)
        if job.files is not None:
            names = [job.root, job.page, job.settings["base"], *job.files, *job.unwritten, *job.changes]
            depth = max(unquote(name).split("/").count("..") for name in names)
            stack.enter_context(working_in(folder.joinpath("files", *["-"] * depth)))
            if not all(path_of(name).is_relative_to(folder / "files") for name in names):
                raise InputError("The job names a file outside its own folder.")
            await cache.lay_out(run, {path_of(name): key for name, key in job.files.items()})
        (folder / "run/screenshots").mkdir(parents=True)
        root = path_of(job.root)
        page = LocalPage(path_of(job.page), root, root, absolute_bases=job.absolute_bases)
        yield page, Run(folder / "run", RunRecord(id=run, command=job.kind, started=""))

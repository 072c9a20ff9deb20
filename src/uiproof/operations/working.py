"""A worker: does whatever jobs the queue gives it, with its own browser and its own keys."""

import asyncio
import contextlib
import secrets
import socket
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec

from uiproof import settings
from uiproof.agent.failures import ModelError
from uiproof.agent.pace import Pace
from uiproof.agent.providers import ModelChoice
from uiproof.errors import InputError, UnavailableError
from uiproof.judge.checker import Judge
from uiproof.judge.ignores import Ignores
from uiproof.judge.inspection import Mishaps
from uiproof.runs.journal import Journal
from uiproof.runs.queue.database import Database
from uiproof.runs.queue.serving import Server
from uiproof.runs.redaction import Redactor
from uiproof.scratch import scratch_folder
from uiproof.settings import Settings
from uiproof.verdict import diagnostic_of, shorten
from uiproof.workflows import bulk_check
from uiproof.workflows.fix import alone
from uiproof.workflows.jobs.job import Result, decode_job, name_of, path_of
from uiproof.workflows.jobs.packing import TRAVELLING
from uiproof.workflows.jobs.unpacking import Cache, Desk, unpacked
from uiproof.workspace.snapshot import display_name

SET_UP_SECONDS = 0.05


class Worker:
    def __init__(self, database: Database, own: Settings, scratch: Path, say: Callable[[str], object]) -> None:
        self._database, self._own, self._scratch, self._say = database, own, scratch, say
        self.name = f"{socket.gethostname()}-{secrets.token_hex(3)}"
        self.is_own = False
        self._cache = Cache(database, scratch)
        # The browser's slots. A job that waits on a model holds none.
        self._turns = asyncio.Semaphore(own.jobs)
        self._judges: dict[str, Judge] = {}
        self._paces: dict[ModelChoice, Pace] = {}
        self._busy = 0

    async def do(self, run: str, packed: str) -> bytes:
        self._busy += 1
        try:
            result = await self._do(run, packed)
        except Exception as error:
            known = error if isinstance(error, UnavailableError) else None
            said = Redactor([self._own.base_url, self._own.database_url])(
                str(error) if known or isinstance(error, InputError) else repr(error)
            )
            failure = known or UnavailableError("QUEUE_UNAVAILABLE", f"The job broke off: {shorten(said, 200)}")
            result = Result(failure=diagnostic_of(failure), shaken=not known)
        finally:
            self._busy -= 1
        result.worker = "" if self.is_own else self.name
        return msgspec.msgpack.encode(result)

    async def close(self) -> None:
        judges, self._judges = self._judges, {}
        for judge in judges.values():
            await judge.__aexit__()
        for pace in self._paces.values():
            await pace.provider.close()

    async def _do(self, run: str, packed: str) -> Result:
        job = decode_job(packed)
        if job.files is None and not self._database.is_embedded:
            raise InputError("The job has no files.")
        async with unpacked(job, run, self._cache, self._scratch) as (page, stand_in):
            given = {name: job.settings[name] for name in TRAVELLING} | {"base": str(path_of(job.settings["base"]))}
            chosen = settings.overridden(self._own, **given | {"offline": given["offline"] or self._own.offline})
            mishaps, judge = Mishaps(), await self._judge_for(chosen)
            bench = replace(judge.bench, ignores=Ignores(chosen), may_change=job.may_change, mishaps=mishaps)
            unwritten, changes = [await self._cache.read(run, keys) for keys in (job.unwritten, job.changes)]
            result = await self._work(Desk(job, page, stand_in, unwritten, changes, bench, self._turns))
            # A check that has come to a verdict has already made up for a crash.
            result.shaken = mishaps.crashed and (
                job.kind != "check" or bool(result.verdict is not None and result.verdict.retryable)
            )
            result.missed = sorted(map(name_of, mishaps.missed)) if job.files is not None else []
            self._say(f"{run} {job.kind} {shorten(display_name(page.path), 200)}")
            return result

    async def _work(self, desk: Desk) -> Result:
        if not (order := desk.job.model):
            return await {"check": bulk_check.check_page, "search": alone.search_page, "verify": alone.verify_page}[
                desk.job.kind
            ](desk)
        choice = ModelChoice(self._own.model or order.name, self._own.base_url, self._own.api_key)
        if not choice.can_be_shared:
            raise ModelError("misconfigured", detail="a worker cannot be the caller or play a replay.")
        if order.own_endpoint and not choice.base_url and not self._own.model:
            raise ModelError(
                "misconfigured", detail="the batch has an endpoint of its own. Give the worker --base-url."
            )
        if choice not in self._paces:
            self._paces[choice] = Pace(choice.provider(desk.run, Journal()))
        return await alone.mend_page(desk, self._database, choice, self._paces[choice])

    async def _judge_for(self, chosen: Settings) -> Judge:
        chosen = msgspec.structs.replace(chosen, base=".", ignore=())
        if (key := repr(chosen)) not in self._judges:
            # Each has a browser, so those of finished batches must go.
            for old in list(self._judges) if self._busy == 1 else ():
                await self._judges.pop(old).__aexit__()
            self._judges.setdefault(key, await Judge.under(chosen).__aenter__())
        return self._judges[key]


async def serve(
    url: str, own: Settings, say: Callable[[str], object], until: asyncio.Event, serving: tuple[str, str] | None
) -> None:
    """`serving` is a run and a name, for a submitter's own worker. The process must end once this returns."""
    database = Database(url)
    with scratch_folder("worker") as scratch:
        worker = Worker(database, own, scratch, say)
        if serving:
            worker.name, worker.is_own = serving[1], True
            while not until.is_set() and not await asyncio.to_thread(database.has_queue, serving[0]):
                await asyncio.sleep(SET_UP_SECONDS)
        else:
            await asyncio.to_thread(database.set_up)
        server = Server(database, worker.name, worker.do)
        try:
            if not until.is_set():
                await asyncio.to_thread(server.start, serving and serving[0])
                say(f"Worker {worker.name} is waiting for jobs. Ctrl-C hands them back.")
            await until.wait()
            await asyncio.to_thread(server.leave)
        finally:
            with contextlib.suppress(Exception):
                await worker.close()

"""The submitter's end of the queue: hands jobs in, waits for their results, and takes them back from the dead."""

import asyncio
import enum
import time
from collections import Counter
from collections.abc import Sequence

from dbos import DBOSClient, EnqueueOptions

from uiproof.errors import UnavailableError
from uiproof.runs.queue.database import (
    APPLICATION,
    FILES,
    JOBS_VERSION,
    OPEN,
    RESULTS,
    SCHEMA,
    WORKFLOW,
    Database,
    PlainJson,
)
from uiproof.runs.queue.local import PREFIX, LocalWorker

POLL_SECONDS, AUDIT_SECONDS = 0.1, 1.0
# Workers also look for more the moment that they finish one.
DEQUEUE_SECONDS = 0.25
SILENCE_SECONDS = 10
OUTAGE_SECONDS = 120
MOST_DEATHS = 2


class NoResult(enum.Enum):
    # Its worker died again and again.
    DEADLY = enum.auto()
    WITHDRAWN = enum.auto()
    # It ended and left nothing.
    LOST = enum.auto()


Outcome = bytes | NoResult


class Submitter:
    """All of DBOS is used from `pump`, one call at a time, on a thread."""

    def __init__(self, database: Database, run: str, workers: int, own: LocalWorker | None) -> None:
        self.database, self.run = database, run
        self.tokens = 0
        # Whether anyone is at work on a job.
        self.is_attended = False
        self._own = own
        self._client = DBOSClient(
            system_database_engine=database.engine,
            dbos_system_schema=SCHEMA,
            serializer=PlainJson(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )
        self._client.register_queue(run, worker_concurrency=workers, polling_interval_sec=DEQUEUE_SECONDS)
        database.put(FILES, run, {OPEN: b""})
        self._waiting: dict[str, asyncio.Future[Outcome]] = {}
        self._new: dict[str, str] = {}
        self._used: list[str] = []
        self._withdrawing = False
        self._deaths = Counter[str]()
        # Each worker's last count, and when we first saw it.
        self._heard: dict[str, tuple[int | None, float]] = {}

    async def do(self, name: str, job: str) -> Outcome:
        """A name that is known already is the same job: one that is done, or under way, is not done again."""
        self._new[name], self._waiting[name] = job, asyncio.get_running_loop().create_future()
        try:
            return await self._waiting[name]
        finally:
            del self._waiting[name]

    def forget(self, name: str) -> None:
        """Its result is safe in the journal."""
        self._used.append(name)

    def withdraw(self) -> None:
        """Takes back the jobs that nobody has begun."""
        self._withdrawing = True

    async def pump(self) -> None:
        audited = reached = time.monotonic()
        while True:
            now, new, used = time.monotonic(), dict(self._new), list(self._used)
            audit = now - audited > AUDIT_SECONDS or self._withdrawing
            if self._own:
                self._own.keep_alive()
            try:
                outcomes = await asyncio.to_thread(self._exchange, new, used, list(self._waiting), audit)
            except UnavailableError:
                if now - reached > OUTAGE_SECONDS:
                    raise
                # Nobody could be heard meanwhile.
                self._heard.clear()
                await asyncio.sleep(AUDIT_SECONDS)
                continue
            self._new = {name: job for name, job in self._new.items() if name not in new}
            del self._used[: len(used)]
            audited, reached = now if audit else audited, now
            self._withdrawing &= bool(self._waiting)
            for name, outcome in outcomes.items():
                if name in self._waiting and not self._waiting[name].done():
                    self._waiting[name].set_result(outcome)
            await asyncio.sleep(POLL_SECONDS)

    def clear(self) -> None:
        """Takes the run out of the database. Workers drop what they hold of it."""
        with self.database.reporting():
            self._client.delete_queue(self.run)
            while jobs := self._jobs(limit=1000):
                self._client.delete_workflows(list(jobs))
            self.database.forget(self.run)

    def _exchange(self, new: dict[str, str], used: list[str], waiting: list[str], audit: bool) -> dict[str, Outcome]:
        with self.database.reporting():
            if new:
                self._enqueue(new)
            if used:
                self.database.forget(self.run, used)
            # Before the results are read, so that a job which ends in between is not taken for lost.
            outcomes = self._audit(waiting) if audit and waiting else {}
            ready = sorted(self.database.names(RESULTS, self.run).intersection(waiting))
            # A few at a time, since each holds screenshots.
            results = self.database.get(RESULTS, self.run, ready[:32]) if ready else {}
            return {name: outcome for name, outcome in outcomes.items() if name not in ready} | results

    def _enqueue(self, new: dict[str, str]) -> None:
        with self.database.engine.begin() as connection:
            for name, job in new.items():
                options = EnqueueOptions(
                    workflow_name=WORKFLOW, queue_name=self.run, workflow_id=self._id(name), app_version=JOBS_VERSION
                )
                self._client.enqueue_in_transaction(connection, options, self.run, name, job)
        if cancelled := self._jobs(names=list(new), status=["CANCELLED"]):
            self._client.resume_workflows(list(cancelled))

    def _audit(self, waiting: list[str]) -> dict[str, Outcome]:
        self.tokens = self.database.tokens(self.run)
        ended = self._jobs(names=waiting, status=["SUCCESS", "ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"])
        outcomes: dict[str, Outcome] = dict.fromkeys(ended, NoResult.LOST)
        held = self._jobs(status=["PENDING"])
        self.is_attended = bool(held)
        gone = self._gone(sorted(set(held.values())))
        orphans = [job for job, worker in held.items() if worker in gone]
        self._deaths.update(job for job in orphans if gone[held[job]])
        dropped = {job: NoResult.DEADLY for job in orphans if self._deaths[job] >= MOST_DEATHS}
        if self._withdrawing:
            dropped |= dict.fromkeys(self._jobs(names=waiting, status=["ENQUEUED"]), NoResult.WITHDRAWN)
        if dropped:
            self._client.cancel_workflows(list(dropped))
        if again := [job for job in orphans if job not in dropped]:
            self._client.resume_workflows(again)
        return {job.removeprefix(self._id("")): outcome for job, outcome in (outcomes | dropped).items()}

    def _gone(self, workers: list[str]) -> dict[str, bool]:
        """Those that will finish nothing more, and whether each died rather than left."""
        beats, now, own, gone = self.database.beats(workers), time.monotonic(), self._own, dict[str, bool]()
        for worker in workers:
            count = beats.get(worker)
            if worker not in self._heard or self._heard[worker][0] != count:
                self._heard[worker] = count, now
            if worker.startswith(PREFIX):
                # Any but this submitter's own went with an earlier submitter.
                gone |= {} if own and worker == own.name else {worker: bool(own and worker in own.dead)}
            elif count is None or now - self._heard[worker][1] > SILENCE_SECONDS:
                gone[worker] = count is not None
        return gone

    def _jobs(
        self, names: Sequence[str] = (), status: list[str] | None = None, limit: int | None = None
    ) -> dict[str, str]:
        """Each by its id, with its worker."""
        found = self._client.list_workflows(
            workflow_ids=[self._id(name) for name in names] or None,
            queue_name=None if names else self.run,
            status=status,
            limit=limit,
            load_input=False,
            load_output=False,
        )
        return {each.workflow_id: each.executor_id or "" for each in found}

    def _id(self, name: str) -> str:
        return f"{self.run}/{name}"

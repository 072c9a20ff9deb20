"""A worker's end of the queue. DBOS allows one in a process, so a worker is always a process."""

import asyncio
import concurrent.futures
import contextlib
import itertools
import threading
from collections.abc import Callable, Coroutine

from dbos import DBOS, DBOSConfig

from uiproof.errors import UnavailableError
from uiproof.runs.queue.database import APPLICATION, JOBS_VERSION, RESULTS, SCHEMA, WORKFLOW, Database, PlainJson

BEAT_SECONDS = 1.0
# By then DBOS has counted the job as done, and has room for the next.
WAKE_SECONDS = 0.02

# Given a run and a job, returns the result.
Work = Callable[[str, str], Coroutine[None, None, bytes]]


class Server:
    def __init__(self, database: Database, name: str, work: Work) -> None:
        self._database, self._name, self._work = database, name, work
        self._loop = asyncio.get_running_loop()
        self._held: dict[concurrent.futures.Future[bytes], str] = {}
        self._leaving = threading.Event()
        self._pulse = threading.Thread(target=self._beat, daemon=True)

    def start(self, only_run: str | None) -> None:
        """From a thread, since DBOS would take over a running loop."""
        config = DBOSConfig(
            name=APPLICATION,
            system_database_url=self._database.url,
            system_database_engine=self._database.engine,
            dbos_system_schema=SCHEMA,
            application_version=JOBS_VERSION,
            executor_id=self._name,
            serializer=PlainJson(),
            run_migrations=False,
            use_listen_notify=False,
            enable_otlp=False,
            log_level="CRITICAL",
        )
        DBOS(config=config)
        step = DBOS.step(name="page")(lambda run, name, job: self._do(run, name, job))
        DBOS.workflow(name=WORKFLOW)(lambda run, name, job: step(run, name, job))
        if only_run:
            DBOS.listen_queues([only_run])
        with self._database.reporting():
            self._database.beat(self._name, 0)
            DBOS.launch()
        self._pulse.start()

    def leave(self) -> None:
        """Its jobs go to others at once, and are not blamed."""
        self._leaving.set()
        for future in list(self._held):
            future.cancel()
        if self._pulse.is_alive():
            self._pulse.join()
        with contextlib.suppress(UnavailableError), self._database.reporting():
            self._database.beat(self._name, None)

    def _do(self, run: str, name: str, job: str) -> None:
        try:
            if not self._leaving.is_set():
                future = asyncio.run_coroutine_threadsafe(self._work(run, job), self._loop)
                self._held[future] = f"{run}/{name}"
                try:
                    result = future.result()
                finally:
                    del self._held[future]
                self._database.put(RESULTS, run, {name: result})
        finally:
            # To end now would mark the job as done.
            if self._leaving.is_set():
                threading.Event().wait()
            self._loop.call_soon_threadsafe(self._loop.call_later, WAKE_SECONDS, DBOS.wake_queue, run)

    def _beat(self) -> None:
        """On a thread, so that a busy worker is not taken for a dead one."""
        for count in itertools.takewhile(lambda _: not self._leaving.wait(BEAT_SECONDS), itertools.count(1)):
            with contextlib.suppress(Exception):
                self._database.beat(self._name, count)
                if held := dict(self._held):
                    self._drop_all_but_ours(held)

    def _drop_all_but_ours(self, held: dict[concurrent.futures.Future[bytes], str]) -> None:
        """A job may have been cancelled, or given to another while we were cut off."""
        listed = DBOS.list_workflows(
            workflow_ids=list(held.values()),
            status="PENDING",
            executor_id=self._name,
            load_input=False,
            load_output=False,
        )
        ours = {each.workflow_id for each in listed}
        for future in (future for future, job in held.items() if job not in ours):
            future.cancel()

"""The operations that are under way, and the provider settings that they use. Both live in memory alone."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any

import msgspec

from uiproof.errors import ConflictError, InputError, UnavailableError, explained
from uiproof.judge.checker import Judge
from uiproof.operations import Host, Operation
from uiproof.reports import Tally
from uiproof.runs.redaction import Redactor
from uiproof.settings import kind_of

MOST_KEPT, MOST_RUNNING = 50, 8


class Provider(msgspec.Struct, forbid_unknown_fields=True):
    """None keeps what is there."""

    model: str | None = None
    base_url: str | None = None
    api_key: str | None = None


class Job(Host):
    wants_pictures = True

    def __init__(self, number: int, *, is_generation: bool) -> None:
        self.number, self.is_generation = number, is_generation
        self.task: asyncio.Task[None] | None = None
        self.run: str | None = None
        self.doing = "Starting"
        self.summary: str | None = None
        self.error: str | None = None

    @property
    def is_running(self) -> bool:
        return bool(self.task and not self.task.done())

    def began(self, run_id: str) -> None:
        self.run = run_id

    def note(self, text: str) -> None:
        self.doing = text

    def progressed(self, label: str, tally: Tally) -> None:
        self.doing = f"{label}: {tally.text()}"

    def stage(self, label: str, total: int) -> Callable[[], object]:
        done = itertools.count(1)
        self.doing = label
        return lambda: self.note(f"{label}: {next(done)} of {total}")

    def public(self) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("number", "run", "doing", "summary", "error")}
        return facts | {"running": self.is_running}


class Jobs:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._provider = {name: getattr(judge.settings, name) for name in Provider.__struct_fields__}
        # Those that have been replaced may still be in a job's words.
        self._secrets = {judge.settings.base_url, judge.settings.database_url}
        self.redact = Redactor(self._secrets)
        self._numbers = itertools.count(1)
        self.all: dict[int, Job] = {}

    def set_provider(self, given: Provider) -> None:
        from uiproof.agent.providers import ModelChoice

        typed = {
            name: value.strip() or None for name, value in msgspec.structs.asdict(given).items() if value is not None
        }
        # A key is for the endpoint that it was typed with.
        moved = (
            {"api_key": None}
            if typed.keys() & {"base_url"}
            or kind_of(typed.get("model", self._provider["model"])) != kind_of(self._provider["model"])
            else {}
        )
        wanted = self._provider | moved | typed
        ModelChoice(wanted["model"] or "caller", wanted["base_url"])
        self._provider = wanted
        self._secrets |= {wanted["base_url"], wanted["api_key"] if len(wanted["api_key"] or "") >= 8 else None}
        self.redact = Redactor(self._secrets)

    def public_provider(self) -> dict[str, object]:
        known = self._provider
        model = known["model"] or self._judge.settings.guarded.get("model")
        return {"model": model, "has_base_url": bool(known["base_url"]), "has_key": bool(known["api_key"])}

    def start(self, operation: Operation, profile: str | None, *, is_generation: bool) -> Job:
        running = [job for job in self.all.values() if job.is_running]
        if is_generation and any(job.is_generation for job in running):
            raise ConflictError("A build is under way. Wait for it, or cancel it.")
        if len(running) >= MOST_RUNNING:
            raise ConflictError(f"{MOST_RUNNING} runs are under way. Wait for one to end.")
        judge, job = (
            self._judge.but(profile=profile, **self._provider),
            Job(next(self._numbers), is_generation=is_generation),
        )
        job.task = asyncio.create_task(self._run(job, operation, judge))
        self.all = {each.number: each for each in (*list(self.all.values())[-MOST_KEPT:], *running, job)}
        return job

    async def close(self) -> None:
        """Their runs can be resumed."""
        tasks = [job.task for job in self.all.values() if job.task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, job: Job, operation: Operation, judge: Judge) -> None:
        try:
            job.summary = getattr(await operation.run(judge, job), "summary", "")
        except (InputError, UnavailableError, OSError) as error:
            job.error = explained(error)
        except Exception as error:
            job.error = f"uiproof itself failed: {error!r:.300}"

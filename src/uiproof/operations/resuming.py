"""answer and resume: the two ways to go on with a run."""

import contextlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Annotated

import msgspec

from uiproof import settings
from uiproof.errors import InputError
from uiproof.operations.base import BaseUrl, Budget, DatabaseUrl, Host, Journalled, ModelName, Operation, Workers, about
from uiproof.reports import Call
from uiproof.verdict import Report

if TYPE_CHECKING:
    from uiproof.agent.messages import Reply
    from uiproof.judge.checker import Judge
    from uiproof.operations.session import Session
    from uiproof.runs.store import Run


class _Again(Operation):
    """Follows an earlier run's plan."""

    flags = ()
    run_id: Annotated[str | None, about("by default the latest", "RUN", positional=True)] = None
    no_model: Annotated[bool, about("end the run with what has been verified")] = False
    model: ModelName = None
    base_url: BaseUrl = None
    workers: Workers = None
    budget: Budget = None
    database_url: DatabaseUrl = None

    @contextlib.asynccontextmanager
    async def _following(
        self, judge: "Judge", run: "Run", *, resumed: bool
    ) -> AsyncIterator[tuple[Journalled, "Judge", "Session"]]:
        from uiproof.judge.checker import Judge
        from uiproof.operations import OPERATIONS
        from uiproof.operations.session import Session, judging_of, plan_of

        plan, own, name = plan_of(run), judge.settings, run.record.id
        operation = msgspec.convert(plan.arguments, OPERATIONS[plan.operation])
        assert isinstance(operation, Journalled)
        async with contextlib.AsyncExitStack() as stack:
            if plan.judging != judging_of(own):
                judge = await stack.enter_async_context(Judge(browser=own.browser, jobs=own.jobs, **plan.judging))
            stored = {
                key: getattr(self, key, None) or plan.arguments.get(key)
                for key in (*settings.MODELLING, *settings.QUEUEING)
            }
            chosen = settings.overridden(
                judge.settings, **stored | {"base_url": self.base_url or own.base_url, "api_key": own.api_key}
            )
            if plan.own_database and not chosen.database_url and resumed:
                raise InputError(f"Run {name} used a database, whose URL is not stored. Pass --database-url again.")
            if not plan.own_database and not self.database_url:
                chosen = msgspec.structs.replace(chosen, database_url=None)
            # A key that was given for one provider must not go to the one that the run names.
            if chosen.api_key and settings.kind_of(chosen.model) != settings.kind_of(own.model):
                chosen = msgspec.structs.replace(chosen, api_key=None)
            use_model = not self.no_model and bool(stored["model"])
            session = Session(operation, chosen, use_model=use_model, run=run if resumed else None)
            if session.choice and plan.own_endpoint and not session.choice.base_url and not self.model:
                raise InputError(f"Run {name} used an endpoint, which is not stored. Pass --base-url again.")
            yield operation, judge, session


class Resume(_Again):
    """Go on with a run that waits or was broken off.

    If it waits for you, its request is shown again in full.
    """

    async def run(self, judge: "Judge", host: Host, answer: "tuple[str, Reply] | None" = None) -> Report:
        from uiproof.runs.store import Runs

        runs = Runs(judge.settings.base)
        run = runs.find(self.run_id) if self.run_id else runs.latest_resumable()
        if run.record.undone or not run.record.resumable:
            ended = (
                "was undone"
                if run.record.undone
                else "was cancelled"
                if run.is_cancelled()
                else "has no step left to resume"
            )
            raise InputError(f"Run {run.record.id} {ended}.")
        async with self._following(judge, run, resumed=True) as (operation, judge, session):
            session.answer = answer
            return await operation.proceed(judge, host, session)


class Retry(_Again):
    """Start a new run for the pages that a run has left failing or unjudged."""

    for_agents = False
    no_model: Annotated[bool, about("use the search alone and call no model")] = False

    async def run(self, judge: "Judge", host: Host) -> Report:
        from uiproof.runs.store import Runs

        runs = Runs(judge.settings.base)
        run = runs.find(self.run_id) if self.run_id else runs.latest(lambda each: each.command in ("fix", "check"))
        if not run or run.record.command not in ("fix", "check"):
            raise InputError("Only a run of fix, or a recorded check, can be retried.")
        if not run.record.results:
            raise InputError(f"Run {run.record.id} has not come to its end. Resume it, or start a new one.")
        if not (names := [each["target"]["name"] for each in run.record.results if not each["valid"]]):
            raise InputError(f"Run {run.record.id} has left no page to retry.")
        async with self._following(judge, run, resumed=False) as (operation, judge, session):
            session.only = names
            return await operation.proceed(judge, host, session)


class Answer(Operation):
    """Answer the request that a run waits on.

    The calls run in order on the run's copy of the files. The result is the next request, or the run's report.
    """

    flags = ()
    request: Annotated[str, about("the request's id", "REQUEST", positional=True)]
    calls: Annotated[
        tuple[Call, ...], about("calls of the tools that the request lists", "CALLS", positional=True)
    ] = ()
    give_up: Annotated[str | None, about("leave this page for a person, saying why, and go on", "REASON")] = None

    async def run(self, judge: "Judge", host: Host) -> Report:
        from uiproof.agent.messages import Reply, ToolCall

        run_id, _, number = self.request.rpartition(".")
        if not run_id or not number.isdigit():
            raise InputError("A request's id is its run's id, a dot and a number. `uiproof resume` shows it again.")
        if bool(self.calls) == bool(self.give_up):
            raise InputError("Give at least one call, or else a reason to give up.")
        calls = [ToolCall(call.tool, call.arguments) for call in self.calls]
        reply = Reply(self.give_up or "", calls, gave_up=bool(self.give_up))
        return await Resume(run_id=run_id).run(judge, host, (self.request, reply))

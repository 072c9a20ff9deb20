"""answer and resume: the two ways to go on with a run."""

import contextlib
from typing import TYPE_CHECKING, Annotated

import msgspec

from uiproof import settings
from uiproof.errors import InputError
from uiproof.operations.base import BaseUrl, Host, Journalled, ModelName, Operation, about
from uiproof.reports import Call, RunReport

if TYPE_CHECKING:
    from uiproof.agent.messages import Reply
    from uiproof.judge.checker import Judge


class Resume(Operation):
    """Go on with a run that waits or was broken off.

    If it waits for you, its request is shown again in full.
    """

    flags = ()
    run_id: Annotated[str | None, about("by default the latest", "RUN", positional=True)] = None
    no_model: Annotated[bool, about("end the run with what has been verified")] = False
    model: ModelName = None
    base_url: BaseUrl = None

    async def run(self, judge: "Judge", host: Host, answer: "tuple[str, Reply] | None" = None) -> RunReport:
        from uiproof.judge.checker import Judge
        from uiproof.operations import OPERATIONS
        from uiproof.operations.session import Session, judging_of, plan_of
        from uiproof.runs.store import Runs

        runs, own = Runs(judge.settings.base), judge.settings
        run = runs.find(self.run_id) if self.run_id else runs.latest_resumable()
        plan = plan_of(run)
        operation = msgspec.convert(plan.arguments, OPERATIONS[plan.operation])
        assert isinstance(operation, Journalled)
        async with contextlib.AsyncExitStack() as stack:
            if plan.judging != judging_of(own):
                judge = await stack.enter_async_context(Judge(browser=own.browser, jobs=own.jobs, **plan.judging))
            stored = {name: plan.arguments.get(name) for name in settings.MODELLING}
            given = {"model": self.model or stored["model"], "base_url": self.base_url or own.base_url}
            chosen = settings.overridden(judge.settings, **stored | given)
            session = Session(operation, chosen, use_model=not self.no_model, run=run)
            if session.choice and plan.own_endpoint and not session.choice.base_url and not self.model:
                raise InputError(f"Run {run.record.id} used an endpoint, which is not stored. Pass --base-url again.")
            session.answer = answer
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

    async def run(self, judge: "Judge", host: Host) -> RunReport:
        from uiproof.agent.messages import Reply, ToolCall

        run_id, _, number = self.request.rpartition(".")
        if not run_id or not number.isdigit():
            raise InputError("A request's id is its run's id, a dot and a number. `uiproof resume` shows it again.")
        if bool(self.calls) == bool(self.give_up):
            raise InputError("Give at least one call, or else a reason to give up.")
        calls = [ToolCall(call.tool, call.arguments) for call in self.calls]
        reply = Reply(self.give_up or "", calls, gave_up=bool(self.give_up))
        return await Resume(run_id=run_id).run(judge, host, (self.request, reply))

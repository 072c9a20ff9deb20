"""fix."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from uiproof.errors import InputError
from uiproof.operations.base import (
    BaseUrl,
    Budget,
    DatabaseUrl,
    Host,
    Journalled,
    ModelName,
    RemoteOnly,
    Routes,
    Workers,
    about,
)
from uiproof.reports import FixReport

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.operations.session import Session
    from uiproof.workspace.targets import LocalPage

# Fewer pages are repaired in less time than the queue takes to start.
BULK = 8


class Fix(Journalled):
    """Repair pages, and apply only what is verified.

    A search mends layout errors at once. What it leaves, and any task, goes to a model. If that model is you, the
    result is a request: reply to it with `answer`.
    """

    targets: Annotated[list[str], about("an HTML file, a folder or an app", "TARGET", positional=True, is_path=True)]
    routes: Routes = ()
    task: Annotated[str | None, about("a change for the model to make on every page, sound ones too", "TEXT")] = None
    may_change: Annotated[
        tuple[str, ...],
        about("let the content and behaviour of these elements change; may be repeated", "SELECTOR", users_own=True),
    ] = ()
    diff: Annotated[bool, about("give the patch and change no file")] = False
    no_model: Annotated[bool, about("use the search alone and call no model")] = False
    model: ModelName = None
    base_url: BaseUrl = None
    max_rounds: Annotated[int | None, about("replies from the model for one page (60)", "N", users_own=True)] = None
    max_tokens: Annotated[int | None, about("tokens for one page, in and out (500000)", "N", users_own=True)] = None
    workers: Workers = None
    budget: Budget = None
    database_url: DatabaseUrl = None
    remote_only: RemoteOnly = False

    async def run(self, judge: "Judge", host: Host) -> FixReport:
        from uiproof.operations.session import Session

        session = Session.new(self, judge)
        if self.task is not None and not (self.task.strip() and session.choice):
            raise InputError("A task needs a model: pass --model." if self.task.strip() else "The task is empty.")
        return await self.proceed(judge, host, session)

    async def proceed(self, judge: "Judge", host: Host, session: "Session") -> FixReport:
        from uiproof.runs.ledger import Ledger
        from uiproof.workflows.fix.operation import Repairs
        from uiproof.workspace.targets import only_local

        host.fence.admit(self.targets)
        if not self.diff and (recovered := session.runs.promoter.recover()):
            host.say(recovered)
        # In a resumed run, some of the files may be a model's by now.
        find = partial(
            judge.find,
            self.targets,
            host.fence,
            root=judge.settings.root,
            confined=bool(session.run and session.choice),
        )
        found, skipped = await find(self.routes or None)
        pages = only_local(found)
        # An app's other routes are made from the same files.
        neighbours = only_local((await find(()))[0]) if any(page.app for page in pages) else []
        queued = self._wants_queue(pages, session)
        async with (
            session.opened(host, "fix", recorded=queued or not self.diff, resumable=True),
            contextlib.AsyncExitStack() as stack,
        ):
            ledger = Ledger(session.runs, session.run, write=not self.diff)
            bench = replace(judge.bench, may_change=self.may_change)
            repairs = Repairs(bench, judge.turns, ledger, session.run, session.journal, host.stage, bool(self.task))
            repairs.models = session.models
            if queued and (run := session.run):
                from uiproof.workflows.jobs.opening import dispatching

                opening = dispatching(run, session.settings, host.progressed, remote_only=self.remote_only)
                repairs.open_queue, repairs.budget = (
                    partial(stack.enter_async_context, opening),
                    session.settings.budget,
                )
            if model := session.model:
                from uiproof.workflows.fix.assistant import Assistant

                limits = session.settings
                repairs.assistant = Assistant(
                    model, self.task, limits.max_rounds, limits.max_tokens, session.at_once, not session.answer
                )
            report = await repairs.carry_out(session.kept_to(pages), neighbours, skipped)
        if self.diff and not report.request:
            host.patched(ledger.patch())
        return report

    def _wants_queue(self, pages: "Sequence[LocalPage]", session: "Session") -> bool:
        chosen = session.settings
        if any(page.app for page in pages):
            if self.database_url or chosen.budget or self.remote_only:
                raise InputError("An app is repaired where it is installed, and so without the queue and its options.")
            return False
        if chosen.budget and session.choice and not session.choice.can_be_shared:
            raise InputError("A budget is for a model's service, not for the caller or a replay.")
        session.uses_database = bool(chosen.database_url)
        # A patch alone leaves no folder behind, which a queue would need.
        is_bulk = len(pages) >= BULK and (session.choice or not self.diff)
        return bool(is_bulk or chosen.workers or chosen.budget or chosen.database_url or self.remote_only)

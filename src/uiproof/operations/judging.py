"""check and compare."""

import contextlib
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from uiproof.errors import InputError
from uiproof.operations.base import DatabaseUrl, Host, Journalled, Operation, RemoteOnly, Routes, Workers, about
from uiproof.verdict import Report, summarise

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.judge.inspection import Judged
    from uiproof.operations.session import Session
    from uiproof.workspace.past import Past
    from uiproof.workspace.targets import Page


class Check(Journalled):
    """Judge pages in a real browser.

    Finds overflow, clipped, overlapping or covered content, script errors, missing files and accessibility faults on a
    phone and a desktop, and names the line at fault. Call it before you say that a page is done.
    """

    shows_pages = read_only = True
    flags = (*Operation.flags, "storage_state", "headers")
    targets: Annotated[
        list[str], about("an HTML file, a folder, an app or a URL", "TARGET", positional=True, is_path=True)
    ]
    routes: Routes = ()
    scenarios: Annotated[
        str | None, about("a JSON file of required text and flows to run on the one target", "FILE")
    ] = None
    baseline: Annotated[
        str | None, about("fail only on errors that this git revision or older copy lacks", "REF|PATH", users_own=True)
    ] = None

    queue: Annotated[bool, about("judge files as durable jobs, so that the run can be resumed", users_own=True)] = False
    record: Annotated[bool, about("keep the verdicts and screenshots as a run, for Studio", users_own=True)] = False
    workers: Workers = None
    database_url: DatabaseUrl = None
    remote_only: RemoteOnly = False

    async def run(self, judge: "Judge", host: Host) -> Report:
        host.fence.admit(self.targets)
        if self._is_queued or self.record:
            from uiproof.operations.session import Session

            return await self.proceed(judge, host, Session.new(self, judge))
        past = self._past()
        pages, skipped = await judge.find(self.targets, host.fence, self.routes or None, root=judge.settings.root)
        each, verdicts = _each(host, len(pages)), []
        if self.scenarios is not None:
            entry = self._entry_among(pages)
            pages.remove(entry)
            each(judged := await self._reviewed(judge, host, entry, self.scenarios))
            verdicts.append(judged.verdict)
        verdicts += await judge.judge_all(pages, each, pictures=host.wants_pictures, past=past)
        return summarise(verdicts, skipped)

    async def proceed(self, judge: "Judge", host: Host, session: "Session") -> Report:
        from uiproof.runs.report import HtmlReport
        from uiproof.workflows.bulk_check import Log
        from uiproof.workflows.jobs.opening import dispatching
        from uiproof.workspace.targets import LocalPage

        past, queued = self._past(), self._is_queued
        if self.scenarios or judge.login:
            raise InputError("A recorded or queued check takes neither scenarios nor a login.")
        pages, skipped = await judge.find(self.targets, host.fence, self.routes or None, root=judge.settings.root)
        if queued and (past or not all(isinstance(page, LocalPage) and not page.app for page in pages)):
            raise InputError("The queue takes plain files and folders: no app, URL or baseline.")
        session.uses_database = queued and bool(session.settings.database_url)
        async with session.opened(host, "check", recorded=True, resumable=True), contextlib.AsyncExitStack() as stack:
            run, log = (
                session.run,
                Log(session.journal, session.kept_to(pages), pictures=host.wants_pictures or self.record),
            )
            assert run
            advance = host.stage("Judging", 0 if queued else len(log.left))

            def keep(page: "Judged") -> None:
                log.keep(page)
                run.event("judged", page=page.verdict.target.name)
                advance()

            if queued:
                opening = dispatching(run, session.settings, host.progressed, remote_only=self.remote_only)
                await log.fill_through(await stack.enter_async_context(opening))
            else:
                await judge.judge_all(log.left, keep, pictures=log.pictures, past=past)
            html, verdicts = HtmlReport(run.folder), []
            for page in log.judged():
                html.add(page.verdict, page.pictures)
                host.judged(page)
                verdicts.append(page.verdict)
            html.finish(report := summarise(verdicts, skipped))
            run.record.resumable = False
            run.finish(report)
        return report

    @property
    def _is_queued(self) -> bool:
        return bool(self.queue or self.workers is not None or self.database_url or self.remote_only)

    def watch(self, judge: "Judge", host: Host) -> AsyncIterator[Report]:
        from uiproof.workflows.watch import watch

        if self.scenarios is not None or host.wants_pictures or self._is_queued:
            raise InputError("--watch goes with neither --scenarios nor --report nor the queue.")
        return watch(judge, self.targets, self.routes, self._past(), host.say)

    def _past(self) -> "Past | None":
        if self.baseline is None:
            return None
        from uiproof.workspace.past import past_of

        if self.scenarios is not None or any("://" in target for target in self.targets):
            raise InputError("A baseline is for files and folders, without scenarios.")
        return past_of(self.baseline, self.targets)

    def _entry_among(self, pages: list["Page"]) -> "Page":
        from uiproof.workspace.targets import LocalPage

        index = (
            page
            for page in pages
            if isinstance(page, LocalPage) and (page.app or page.path == page.folder / "index.html")
        )
        if len(self.targets) != 1 or not (entry := pages[0] if len(pages) == 1 else next(index, None)):
            raise InputError("Scenarios run on one target: a page, a URL, or a folder with an index.html.")
        return entry

    async def _reviewed(self, judge: "Judge", host: Host, page: "Page", file: str) -> "Judged":
        from uiproof.judge.inspection import Judged
        from uiproof.judge.scenarios import review, script

        host.fence.admit([file])
        judge.require_reachable([page])
        done = await review.review(
            judge.bench, judge.turns, page, script.load(Path(file)), pictures=host.wants_pictures
        )
        failing = (found.scenario_key for found in done.verdict.errors if found.scenario_key)
        return Judged(done.verdict, done.pictures[next(failing, next(iter(done.pictures)))])


class Compare(Operation):
    """Judge a change: no errors left, and nothing lost."""

    shows_pages = read_only = True
    before: Annotated[str, about("an HTML file or a folder, as it was", "BEFORE", positional=True)]
    after: Annotated[str, about("the same, changed", "AFTER", positional=True)]

    async def run(self, judge: "Judge", host: Host) -> Report:
        from uiproof.judge.compare.pairs import compare_pairs, pair_pages

        host.fence.admit([self.before, self.after])
        pairs, skipped = await pair_pages(judge, host.fence, self.before, self.after)
        each = _each(host, len(pairs))
        return summarise(
            await compare_pairs(judge.bench, pairs, judge.turns, each, pictures=host.wants_pictures), skipped
        )


def _each(host: Host, total: int) -> Callable[["Judged"], None]:
    advance = host.stage("Judging", total)

    def each(page: "Judged") -> None:
        advance()
        host.judged(page)

    return each

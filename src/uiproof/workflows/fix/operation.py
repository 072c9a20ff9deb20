"""A run of fix: the search, then a model on what is left, then the report."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from uiproof.judge.inspection import Bench
from uiproof.reports import FixReport
from uiproof.runs.journal import Journal
from uiproof.runs.ledger import Ledger
from uiproof.runs.redaction import Redactor
from uiproof.runs.report import HtmlReport
from uiproof.runs.store import Run
from uiproof.verdict import Repair, Skipped, count, worst
from uiproof.workflows.fix.job import Job
from uiproof.workflows.fix.searching import search_all
from uiproof.workflows.fix.sharing import Sharing
from uiproof.workflows.fix.standings import SEARCH, Standing, Standings, summary_of
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.targets import LocalPage

if TYPE_CHECKING:
    from uiproof.workflows.fix.assistant import Assistant
    from uiproof.workflows.fix.queued import Queued
    from uiproof.workflows.jobs.dispatch import Dispatch

Stage = Callable[[str, int], Callable[[], object]]


@dataclass
class Repairs:
    """With no `run`, nothing at all is written: the report's patch is the only result."""

    bench: Bench
    turns: asyncio.Semaphore
    ledger: Ledger
    run: Run | None
    journal: Journal
    # Given a stage's label and its number of pages, returns the function to call after each.
    stage: Stage
    has_task: bool = False
    assistant: "Assistant | None" = None
    # Every model that the run has used.
    models: Sequence[str] = ()
    # With this, pages go to workers.
    open_queue: "Callable[[], Awaitable[Dispatch]] | None" = None
    budget: int | None = None
    _queued: "Queued | None" = None

    async def carry_out(
        self, pages: Sequence[LocalPage], neighbours: Sequence[LocalPage], skipped: Sequence[Skipped]
    ) -> FixReport:
        resumed = SEARCH in self.journal

        async def search() -> list[Standing]:
            # It keeps each page's standing as that comes.
            if self.open_queue:
                await (await self._queue(pages)).search()
                return []
            done = self.stage("Repairing", len(pages))
            return await search_all(
                self.bench, self.turns, pages, Sharing(pages, neighbours), self.ledger, self.run, done
            )

        standings = Standings(self.journal, await self.journal.step(SEARCH, list[Standing], search))
        # A page that has been added since the run began is no part of it.
        pages = [page for page in pages if page.name in standings]
        left = {name for name, each in standings.items() if self.assistant and self.assistant.takes(each)}
        if self.assistant and left and self.open_queue and self.assistant.model.choice.can_be_shared:
            queued = await self._queue(pages)
            queued.standings.update(standings)
            await queued.mend(self.assistant, self.budget)
            standings.update(queued.standings)
        elif self.assistant and self.run and pages and left:
            from uiproof.agent.providers.caller import Waiting

            bench, sharing = replace(self.bench, confined=True), Sharing(pages, neighbours)
            job = Job(bench, self.turns, self.run, self.ledger, pages, standings, sharing, self.has_task)
            done = self.stage("Asking the model", len(left))
            try:
                await self.assistant.mend_all(job, done)
            except Waiting as waiting:
                report = self._waiting(standings, left if resumed else set(standings))
                report.request = waiting.request
                return report
        return self._finish(standings, skipped)

    async def _queue(self, pages: Sequence[LocalPage]) -> "Queued":
        assert self.open_queue and self.run
        if not self._queued:
            dispatch = await self.open_queue()
            from uiproof.workflows.fix.queued import Queued

            self._queued = Queued(dispatch, self.run, self.journal, self.ledger, pages, self.bench.may_change)
        return self._queued

    def _waiting(self, standings: Standings, unreported: set[str]) -> FixReport:
        """Its results are the pages that have been settled since the caller last heard."""
        assert self.run
        left = {name for name, each in standings.items() if each.needs_model(task=self.has_task) and not each.talk}
        results = [self._result(each) for name, each in standings.items() if name in unreported - left]
        summary = f"waiting for an answer; {len(left)} of {count(len(standings), 'page')} to go"
        self.run.wait(summary)
        return self._marked(FixReport(status="waiting", summary=summary, results=results))

    def _finish(self, standings: Standings, skipped: Sequence[Skipped]) -> FixReport:
        results, patch = [self._result(each) for each in standings.values()], self.ledger.patch()
        report = self._marked(
            FixReport(
                status=worst(result.status for result in results),
                summary=summary_of(results),
                results=results,
                skipped=list(skipped),
                patch=patch.decode(errors="replace"),
            )
        )
        if run := self.run:
            html, redact = HtmlReport(run.folder), Redactor()
            for standing, result in zip(standings.values(), results, strict=True):
                pictures = {
                    side: run.pictures(standing.number, name, standing.pictures.get(side, []))
                    for side, name in standing.sides.items()
                }
                html.add_repair(result, standing.before, pictures, redact(standing.patch))
            report.report = display_name(html.finish(report))
            broken_off = any(each.talk and each.needs_model(task=self.has_task) for each in standings.values())
            run.record.resumable = broken_off and bool(self.assistant)
            if self._queued and run.record.resumable:
                report.summary += "; paused"
            run.keep_text("patch.diff", patch)
            run.finish(report)
        return report

    def _result(self, standing: Standing) -> Repair:
        return standing.result(task=self.has_task, written=self.ledger.write)

    def _marked(self, report: FixReport) -> FixReport:
        report.mark(self.run.record.id if self.run else None, self.models)
        return report

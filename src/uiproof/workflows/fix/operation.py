"""Runs a batch, promotes what was verified, and leaves the run's folder."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from uiproof.judge.inspection import Bench
from uiproof.runs.report import HtmlReport
from uiproof.runs.store import Run, Runs
from uiproof.verdict import FixReport, Outcome, Picture, Repair, Skipped, count, extend, worst
from uiproof.workflows.fix.batch import Batch, Progress, changed_paths
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.promotion import Change, StaleError
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.targets import LocalPage

OUTCOMES: tuple[Outcome, ...] = ("manual_review_required", "unavailable", "fixed", "already_ok")


class Fix:
    """With `write` off, nothing at all is written: the report's patch is the only result."""

    def __init__(self, bench: Bench, turns: asyncio.Semaphore, runs: Runs, *, write: bool) -> None:
        self.recovered = runs.promoter.recover() if write else None
        self.patch = b""
        self._bench = bench
        self._turns = turns
        self._runs = runs
        self._write = write

    async def run(
        self, pages: Sequence[LocalPage], skipped: Sequence[Skipped], done: Callable[[], object] = lambda: None
    ) -> FixReport:
        run = self._runs.begin("fix") if self._write else None
        numbers = {page.path: number for number, page in enumerate(pages, 1)}
        # The images wait in the run's folder; only their sizes and boxes stay in memory.
        shots: dict[tuple[Path, str], list[Picture]] = {}

        def keep(page: LocalPage, side: str, pictures: list[Picture]) -> None:
            assert run
            shots[page.path, side] = run.keep_pictures(numbers[page.path], side, pictures)
            run.event("judged", page=page.name, side=side)

        batch = Batch(self._bench, self._turns, pages, keep if run else None)
        await batch.run(done)
        kept, notes = self._promote(batch, run)
        self.patch = unified_diff({each.path: each.before for each in kept}, {each.path: each.after for each in kept})
        paths = {change.path for change in kept}
        results = [self._result(batch.progress[page.path], paths, notes.get(page.path)) for page in pages]
        tally = Counter(result.outcome for result in results)
        report = FixReport(
            status=worst(result.status for result in results),
            summary=f"{count(len(results), 'page')}: "
            + ", ".join(f"{tally[each]} {each}" for each in OUTCOMES if tally[each]),
            results=results,
            skipped=list(skipped),
            patch=self.patch.decode(errors="replace"),
        )
        if run:
            html = HtmlReport(run.folder)
            for page, result in zip(pages, results, strict=True):
                progress, number = batch.progress[page.path], numbers[page.path]
                sides = ("before", "after") if result.applied else ("before",)
                pictures = {side: run.pictures(number, side, shots.get((page.path, side), [])) for side in sides}
                html.add_repair(result, progress.before, pictures, progress.patch.decode(errors="replace"))
            report.run, report.report = run.record.id, display_name(html.finish(report))
            run.finish(report, self.patch)
        return report

    def _promote(self, batch: Batch, run: Run | None) -> tuple[list[Change], dict[Path, str]]:
        """The changes that were kept, and for the pages whose changes were not, the reason."""
        originals, copy = batch.original.originals, batch.copy
        groups = [
            (group, [Change(path, originals[path], copy.changes[path]) for path in sorted(changed_paths(group, copy))])
            for group in batch.groups()
        ]
        kept = [change for _, changes in groups for change in changes]
        notes: dict[Path, str] = {}
        if not run:
            return kept, notes
        while groups:
            run.keep_changes(kept)
            try:
                self._runs.promoter.promote(
                    kept, {path: originals[path] for group, _ in groups for each in group for path in each.judged}
                )
            except StaleError as stale:
                for group, changes in list(groups):
                    if edited := [path for path in stale.paths if any(path in each.judged for each in group)]:
                        groups.remove((group, changes))
                        kept = [change for change in kept if change not in changes]
                        note = f"Not applied: {display_name(edited[0])} changed during the run. Run fix again."
                        notes |= {each.page.path: note for each in group}
            else:
                run.event("promoted", files=run.record.files)
                return kept, notes
        run.keep_changes([])
        return [], notes

    def _result(self, progress: Progress, kept: set[Path], note: str | None) -> Repair:
        changed = not kept.isdisjoint(progress.judged)
        verdict = progress.after if changed else progress.before
        outcome: Outcome = "unavailable" if verdict.retryable else "manual_review_required"
        if verdict.valid:
            outcome = "already_ok" if progress.before.valid else "fixed"
        changes = progress.descriptions if changed else []
        return extend(verdict, Repair, outcome=outcome, applied=changed and self._write, changes=changes, note=note)

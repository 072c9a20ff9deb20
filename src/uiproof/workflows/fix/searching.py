"""The first step of a run: the search on every page, with what it verified kept."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from uiproof.judge.inspection import Bench
from uiproof.runs.ledger import Ledger
from uiproof.runs.store import Run
from uiproof.verdict import Picture
from uiproof.workflows.fix.batch import Batch, changed_paths
from uiproof.workflows.fix.sharing import Sharing
from uiproof.workflows.fix.standings import Standing
from uiproof.workspace.promotion import Change, StaleError
from uiproof.workspace.snapshot import display_name, path_named
from uiproof.workspace.targets import LocalPage


async def search_all(
    bench: Bench,
    turns: asyncio.Semaphore,
    pages: Sequence[LocalPage],
    sharing: Sharing,
    ledger: Ledger,
    run: Run | None,
    done: Callable[[], object],
    first: int = 1,
) -> list[Standing]:
    numbers = {page.name: number for number, page in enumerate(pages, first)}
    pictures: dict[str, dict[str, list[Picture]]] = {page.name: {} for page in pages}

    def keep(page: LocalPage, side: str, taken: list[Picture]) -> None:
        assert run
        pictures[page.name][side] = run.keep_pictures(numbers[page.name], side, taken)
        run.event("judged", page=page.name, side=side)

    batch = Batch(bench, turns, ledger.files(), pages, sharing, keep if run else None)
    await batch.run(done)
    kept, notes = _keep(batch, ledger)
    standings = []
    for page in pages:
        progress = batch.progress[page.name]
        standing = Standing(
            number=numbers[page.name],
            before=progress.before,
            verdict=progress.before,
            loads=[display_name(path) for path in progress.judged],
            encoding=progress.encoding,
            pictures=pictures[page.name],
            note=notes.get(page.name),
        )
        if not kept.isdisjoint(progress.judged):
            standing.changed, standing.verdict = True, progress.after
            standing.changes, standing.patch = progress.descriptions, progress.patch.decode(errors="replace")
        places = (path_named(error.location.file) for error in standing.verdict.errors if error.location and page.app)
        if any(not place.is_relative_to(page.folder) for place in places):
            standing.note = standing.note or "A cause lies outside the app's folder, where fix changes nothing."
        standings.append(standing)
    return standings


def _keep(batch: Batch, ledger: Ledger) -> tuple[set[Path], dict[str, str]]:
    """The files whose changes were kept, and for the pages whose changes were not, the reason."""
    originals, copy = batch.original.originals, batch.copy
    groups, notes = batch.groups(), dict[str, str]()
    while groups:
        pages = [each for group in groups for each in group]
        paths = changed_paths(pages, copy)
        try:
            ledger.keep(
                [Change(path, originals[path], copy.changes[path]) for path in sorted(paths)],
                {path: originals[path] for each in pages for path in each.judged},
            )
        except StaleError as stale:
            for group in list(groups):
                if edited := [path for path in stale.paths if any(path in each.judged for each in group)]:
                    groups.remove(group)
                    note = f"Not applied: {display_name(edited[0])} changed during the run. Run fix again."
                    notes |= {each.page.name: note for each in group}
        else:
            return paths, notes
    return set(), notes

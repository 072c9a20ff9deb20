"""Judges pages again whenever a file that they load changes."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from pathlib import Path

from uiproof.errors import InputError
from uiproof.judge.checker import Judge
from uiproof.judge.inspection import Judged
from uiproof.suffixes import PAGE_SUFFIXES
from uiproof.verdict import Report, Verdict, summarise
from uiproof.workspace.apps import App
from uiproof.workspace.fence import Fence
from uiproof.workspace.listing import files_under
from uiproof.workspace.past import Past
from uiproof.workspace.snapshot import stamp_of
from uiproof.workspace.targets import only_local
from uiproof.workspace.tree import listed

POLL_SECONDS = 0.2
Stamps = dict[Path, tuple[int, int, int] | None]


async def watch(
    judge: Judge, targets: Sequence[str], routes: Sequence[str], past: Past | None, complain: Callable[[str], object]
) -> AsyncIterator[Report]:
    """Each report has the pages that were judged again, and the status and summary of them all."""
    verdicts: dict[str, Verdict] = {}
    needs: dict[str, set[Path]] = {}

    def keep(page: Judged) -> None:
        name = page.verdict.target.name
        missing = (found.facts.get("url", "://") for found in page.verdict.diagnostics)
        verdicts[name] = page.verdict
        needs[name] = {*page.files, Path(name).resolve(), *(Path(url).resolve() for url in missing if "://" not in url)}

    known, changed = _stamps(_pages_in(targets)), set[Path]()
    apps: set[App] = set()
    while True:
        began = time.time_ns()
        try:
            found, skipped = await judge.find(targets, Fence(), routes or None, root=judge.settings.root)
            pages = only_local(found)
        except InputError as error:
            if not verdicts:
                raise
            complain(str(error))
        else:
            for gone in verdicts.keys() - {page.name for page in pages}:
                del verdicts[gone], needs[gone]
            apps = {page.app for page in pages if page.app}
            # Any of an app's files may matter to any of its routes.
            rebuilt = {app for app in apps if any(path.is_relative_to(app.folder) for path in changed)}
            stale = [
                page for page in pages if page.name not in verdicts or page.app in rebuilt or needs[page.name] & changed
            ]
            again = await judge.judge_all(stale, keep, past=past)
            changed = set()
            # A file saved during the check must count as changed, so it keeps its earlier stamp or gets none.
            learnt = _stamps(set().union(*needs.values(), _files_of(apps)) - known.keys())
            known |= {path: stamp if stamp and stamp[0] < began else None for path, stamp in learnt.items()}
            report = summarise(list(verdicts.values()), skipped)
            report.results = again
            yield report
        while (now := _stamps({*known, *_pages_in(targets), *_files_of(apps)})) == known:
            await asyncio.sleep(POLL_SECONDS)
        changed |= {path for path, stamp in now.items() if known.get(path) != stamp}
        known = now


def _pages_in(targets: Sequence[str]) -> set[Path]:
    found = set()
    for target in (Path(target).resolve() for target in targets):
        # A build may be clearing the folder just now.
        with contextlib.suppress(OSError):
            found |= set(files_under(target, PAGE_SUFFIXES)) if target.is_dir() else {target}
    return found


def _files_of(apps: Iterable[App]) -> set[Path]:
    with contextlib.suppress(OSError):
        # Some plugins write their declarations anew with every build.
        return {path for app in apps for path in listed(app) if not path.name.endswith((".d.ts", ".log"))}
    return set()


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {path: stamp_of(path) for path in paths}

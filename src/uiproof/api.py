"""The public operations: on a warm browser through `Checker`, or as plain functions with a browser each."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from uiproof.judge.checker import Judge, Location
from uiproof.verdict import Comparison, FixReport, Verdict
from uiproof.workspace.targets import local_pages

T = TypeVar("T")


class Checker(Judge):
    """Keeps a browser warm between operations. Options left out come from UIPROOF_* variables, then uiproof.toml."""

    async def fix(self, *targets: Location, diff: bool = False) -> FixReport:
        """Repair files or folders. With `diff`, write nothing and only return the patch."""
        from uiproof.runs.store import Runs
        from uiproof.workflows.fix.operation import Fix

        pages, skipped = local_pages(targets, self.settings.root)
        return await Fix(self.bench, self.turns, Runs(self.settings.base), write=not diff).run(pages, skipped)


def check(target: Location, **options: Any) -> Verdict:
    """Judge a file, a folder or a URL. The options are those of `Checker`."""
    return _once(lambda checker: checker.check(target), options)


def compare(before: Location, after: Location, **options: Any) -> Comparison:
    """Judge the change from one file or folder to another."""
    return _once(lambda checker: checker.compare(before, after), options)


def fix(*targets: Location, diff: bool = False, **options: Any) -> FixReport:
    """Repair files or folders."""
    return _once(lambda checker: checker.fix(*targets, diff=diff), options)


def _once(operation: Callable[[Checker], Awaitable[T]], options: dict[str, Any]) -> T:
    async def work() -> T:
        async with Checker(**options) as checker:
            return await operation(checker)

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook, or a test that uses Playwright, already has a loop on this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work()).result()
    return asyncio.run(work())

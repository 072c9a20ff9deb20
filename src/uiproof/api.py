"""The operations as plain functions, each with a browser of its own."""

import asyncio
import os
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from uiproof.judge.checker import Checker
from uiproof.verdict import Verdict

T = TypeVar("T")


def check(target: str | os.PathLike[str], **options: Any) -> Verdict:
    """Judge a file, a folder or a URL. The options are those of `Checker`."""

    async def once() -> Verdict:
        async with Checker(**options) as checker:
            return await checker.check(target)

    return _run(once())


def _run(work: Coroutine[None, None, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook, or a test that uses Playwright, already has a loop on this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)

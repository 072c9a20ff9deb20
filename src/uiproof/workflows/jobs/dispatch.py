"""Sends a batch's pages through the queue, until each has a result that can be relied on."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from uiproof.errors import UnavailableError
from uiproof.judge.inspection import together
from uiproof.reports import Tally
from uiproof.settings import Settings
from uiproof.verdict import diagnostic_of
from uiproof.workflows.jobs.job import Job, Result, path_of
from uiproof.workspace.targets import LocalPage

if TYPE_CHECKING:
    from uiproof.runs.queue.submitting import Submitter

# The jobs that are in the queue at once, which is also the most that all workers together can have in hand.
WINDOW = 512
MOST_MISHAPS, MOST_FETCHES = 4, 10
TELL_SECONDS, LONELY_SECONDS = 0.5, 15


@dataclass
class Stage:
    """One job for each of some pages."""

    # Names its jobs, so that a resumed run finds them again.
    name: str
    label: str
    pages: Sequence[LocalPage]
    make: Callable[[LocalPage], Job]
    # Takes a result in for good, and says whether the page is well.
    receive: Callable[[LocalPage, Result], bool]
    tally: Tally = field(default_factory=Tally)
    # Its results go into no journal, so a resumed run needs them again.
    keeps_results: bool = False
    is_stopped: bool = False


class Dispatch:
    def __init__(self, submitter: "Submitter", chosen: Settings, tell: Callable[[str, Tally], object]) -> None:
        from uiproof.workflows.jobs.packing import Packer

        self.submitter = submitter
        self.packer = Packer(submitter.database, submitter.run, chosen)
        # By a page's name, files that it loads and does not name.
        self.learnt: dict[str, set[Path]] = {}
        self._tell = tell
        self._packing = asyncio.Lock()

    async def run(self, stage: Stage) -> None:
        stage.tally.left, suspects = len(stage.pages), list[LocalPage]()

        async def work(pages: Iterator[LocalPage], *, alone: bool) -> None:
            for page in itertools.takewhile(lambda _: not stage.is_stopped, pages):
                if not await self._settle(stage, page, alone=alone):
                    suspects.append(page)

        async def all_pages() -> None:
            pages = iter(stage.pages)
            await together(work(pages, alone=False) for _ in stage.pages[:WINDOW])
            # A worker has many pages in hand when it dies. Only one at a time shows which is to blame.
            await work(iter(suspects), alone=True)

        if stage.pages:
            await _while([self.submitter.pump(), self._report(stage)], all_pages())
            self._tell(stage.label, stage.tally)

    def stop(self, stage: Stage) -> None:
        """What is under way is finished, and no more is begun."""
        stage.is_stopped = True
        self.submitter.withdraw()

    async def _settle(self, stage: Stage, page: LocalPage, *, alone: bool) -> bool:
        """False if the page must be tried alone."""
        from uiproof.runs.queue.submitting import NoResult
        from uiproof.workflows.jobs.packing import wanted

        job, mishaps, names = stage.make(page), 0, []
        result = _failed("QUEUE_UNAVAILABLE", "The page kept asking for files that had not been sent.")
        for attempt in range(MOST_MISHAPS + MOST_FETCHES):
            also = self.learnt.setdefault(page.name, set())
            async with self._packing:
                if stage.is_stopped:
                    return True
                packed = await self._pack(job, page, also)
            names.append(f"{stage.name}/{job.number}/{attempt}{'-alone' * alone}")
            outcome = await self.submitter.do(names[-1], packed)
            if outcome is NoResult.WITHDRAWN:
                return True
            if outcome is NoResult.DEADLY:
                if not alone:
                    return False
                result = _failed("PAGE_SET_ASIDE", "Its worker died each time that it had this page, alone too.")
                break
            came = _decoded(outcome)
            if unsent := wanted(page, came.missed) - {path_of(name) for name in job.files or ()}:
                also |= unsent
            elif (mishaps := mishaps + 1) == MOST_MISHAPS or not came.shaken:
                result = came
                break
        well, tally = stage.receive(page, result), stage.tally
        tally.done, tally.failed, tally.left = tally.done + well, tally.failed + (not well), tally.left - 1
        for name in names * (not stage.keeps_results):
            self.submitter.forget(name)
        return True

    async def _pack(self, job: Job, page: LocalPage, also: set[Path]) -> str:
        from uiproof.runs.queue.submitting import OUTAGE_SECONDS

        for seconds_left in reversed(range(OUTAGE_SECONDS)):
            try:
                with self.submitter.database.reporting():
                    return await asyncio.to_thread(self.packer.pack, job, page, also)
            except UnavailableError:
                if not seconds_left:
                    raise
                await asyncio.sleep(1)
        raise AssertionError

    async def _report(self, stage: Stage) -> None:
        tally, began = stage.tally, time.monotonic()
        attended = began
        while True:
            now, finished = time.monotonic(), len(stage.pages) - tally.left
            attended = now if self.submitter.is_attended else attended
            tally.tokens, tally.is_unattended = self.submitter.tokens, now - attended > LONELY_SECONDS
            tally.seconds_left = (now - began) / finished * tally.left if finished else None
            self._tell(stage.label, tally)
            await asyncio.sleep(TELL_SECONDS)


def _decoded(outcome: object) -> Result:
    with contextlib.suppress(msgspec.MsgspecError):
        if isinstance(outcome, bytes):
            return msgspec.msgpack.decode(outcome, type=Result)
    result = _failed("QUEUE_UNAVAILABLE", "The job ended with no result that can be read.")
    result.shaken = True
    return result


def _failed(code: str, message: str) -> Result:
    return Result(failure=diagnostic_of(UnavailableError(code, message, "Try this page by itself.")))


async def _while(helpers: Sequence[Coroutine[None, None, None]], work: Coroutine[None, None, None]) -> None:
    """The helpers never end, unless they fail."""
    tasks = [asyncio.create_task(each) for each in (work, *helpers)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

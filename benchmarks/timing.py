"""Timing by turns, and the tables that the speed benchmark prints."""

import asyncio
import inspect
import statistics
import time

ROUNDS = 7


async def medians(jobs, rounds=None, before=lambda: None):
    """In milliseconds. The jobs take turns, so that a busy moment falls on all alike. The first turn warms up."""
    times = {name: [] for name in jobs}
    for _ in range((rounds or ROUNDS) + 1):
        for name, job in jobs.items():
            before()
            # A warm browser clears its tabs after it has answered, which is no part of the next job.
            await asyncio.sleep(0.05)
            start = time.perf_counter()
            if inspect.isawaitable(work := job()):
                await work
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def table(title, ours, theirs=None):
    """Each of `theirs` is shown divided by each of ours, so more than 1x means that uiproof is quicker."""
    theirs = theirs or {}
    print(f"\n{title}\n  {'':<22}{'ms':>8}" + "".join(f"{name:>14}" for name in theirs))
    if theirs:
        print(f"  {'':<30}" + "".join(f"{each:14.0f}" for each in theirs.values()))
    for name, own in ours.items():
        print(f"  {name:<22}{own:8.1f}" + "".join(f"{each / own:13.1f}x" for each in theirs.values()), flush=True)


async def beside(title, ours, theirs, rounds=None, before=lambda: None):
    times = await medians(ours | theirs, rounds, before)
    table(title, *({name: times[name] for name in side} for side in (ours, theirs)))

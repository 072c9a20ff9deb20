"""Compares two files or two folders, page by page."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from uiproof.errors import InputError
from uiproof.judge import profiles
from uiproof.judge.checker import Judge
from uiproof.judge.compare.comparison import Judgement, plain_diagnostic
from uiproof.judge.compare.survey import Survey
from uiproof.judge.inspection import Bench, Inspection, Judged, together
from uiproof.rules import content_lost, empty_diff
from uiproof.verdict import Comparison, Skipped, Target, conclude, extend
from uiproof.workspace.fence import Fence
from uiproof.workspace.targets import LocalPage, only_local

Pair = tuple[LocalPage | None, LocalPage | None]


async def pair_pages(judge: Judge, fence: Fence, before: str, after: str) -> tuple[list[Pair], list[Skipped]]:
    sides, root = [Path(side).resolve() for side in (before, after)], judge.settings.root
    # One root cannot hold two checkouts, so it applies to whichever side lies within it.
    roots = [root if root and side.is_relative_to(Path(root).resolve()) else None for side in sides]
    old = only_local((await judge.find([before], fence, root=roots[0]))[0])
    found, skipped = await judge.find([after], fence, root=roots[1] if any(roots) else root)
    new = only_local(found)
    # An app that does not build has no routes, and is no app that has lost them all.
    if new[0].app and not new[0].route:
        new = [replace(new[0], route=page.route) for page in old]
    if sides[0].is_dir() != sides[1].is_dir():
        raise InputError("Compare two files or two folders, not one of each.")
    if not sides[0].is_dir():
        return [(old[0], new[0])], skipped
    olds, news = (
        {(page.path.relative_to(side), page.route): page for page in pages}
        for side, pages in zip(sides, (old, new), strict=True)
    )
    return [(olds.get(name), news.get(name)) for name in sorted({*olds, *news})], skipped


async def compare_pairs(
    bench: Bench,
    pairs: list[Pair],
    turns: asyncio.Semaphore,
    each: Callable[[Judged], object] | None,
    *,
    pictures: bool,
) -> list[Comparison]:
    epoch_ms = int(time.time() * 1000)
    changed = False

    async def compare(old: LocalPage | None, new: LocalPage | None) -> Judged:
        nonlocal changed
        if old and new:
            sides = [
                Survey(bench, old, old.site(), epoch_ms),
                Survey(bench, new, new.site(), epoch_ms, pictures=pictures),
            ]
            before, after = await together(side.take() for side in sides)
            judgement = Judgement(before, after)
            changed |= not judgement.is_empty
            return Judged(await judgement.verdict(must_change=len(pairs) == 1), after.judged.pictures)
        changed = True
        if new:
            judged = await Inspection(bench, new, pictures=pictures).run()
            grade = None if judged.verdict.retryable else "clean" if judged.verdict.valid else "worse"
            return Judged(extend(judged.verdict, Comparison, grade=grade), judged.pictures)
        assert old
        lost = plain_diagnostic(content_lost.RULE, "This page is gone.", bench.profile.key)
        return Judged(extend(conclude(Target("page", old.name), profiles.VERSION, [lost]), Comparison, grade="worse"))

    async def in_turn(pair: Pair) -> Comparison:
        async with turns:
            judged = await compare(*pair)
        if each:
            each(judged)
        assert isinstance(judged.verdict, Comparison)
        return judged.verdict

    results = await together(map(in_turn, pairs))
    first = results[0]
    # In a folder most pages are rightly untouched; the change is empty only if all are.
    if not changed and len(pairs) > 1 and not first.retryable:
        empty = plain_diagnostic(
            empty_diff.RULE, "Nothing changed in any page but comments or white space.", bench.profile.key
        )
        verdict = conclude(first.target, profiles.VERSION, [empty, *first.diagnostics], ignored=first.ignored)
        results[0] = extend(verdict, Comparison, grade="no_worse", errors_before=first.errors_before)
    return results

"""Repairs one page on a copy: search, write, judge afresh, and go on while that helps."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from uiproof.browser.tab import RestlessError
from uiproof.browser.viewport import Viewport
from uiproof.judge.apps import UnbuiltError
from uiproof.judge.compare import faults
from uiproof.judge.compare.comparison import Judgement
from uiproof.judge.compare.survey import Survey
from uiproof.judge.inspection import NOT_THE_PAGE, with_second_chance
from uiproof.verdict import Comparison
from uiproof.workflows.fix.search import RULES, Proposal, Search
from uiproof.workspace.snapshot import Snapshot

MOST_ROUNDS = 8
MENDABLE = {"VIEWPORT_META_MISSING", *(rule.code for rule in RULES)}


@dataclass
class Attempt:
    """A copy of the files, with the verdict on it beside the original."""

    survey: Survey
    comparison: Comparison | None = None
    descriptions: list[str] = field(default_factory=list)

    @property
    def files(self) -> Snapshot:
        return self.survey.site.files

    @property
    def is_progress(self) -> bool:
        return self.comparison is not None and self.comparison.grade in ("clean", "better")


async def judge_copy(original: Survey, files: Snapshot) -> Attempt:
    survey = await original.of(replace(original.site, files=files)).take()
    return Attempt(survey, await Judgement(original, survey).verdict(must_change=False))


async def repair(original: Survey, start: Attempt, may_edit: Callable[[Path], bool]) -> Attempt:
    """The best verified copy that was found, which may be `start` itself."""
    best = current = start
    banned: set[str] = set()
    exhausted: set[Viewport] = set()
    scope_all = False
    for _ in range(MOST_ROUNDS):
        if not (viewport := _next_viewport(current.survey, exhausted)):
            break
        proposal = await _search(current.survey, viewport, may_edit, banned, scope_all=scope_all)
        if not proposal.files:
            exhausted.add(viewport)
            continue
        trial = await judge_copy(original, current.files.changed(proposal.files))
        trial.descriptions = [*current.descriptions, *proposal.descriptions]
        assert trial.comparison is not None
        # The viewport tag changes the whole phone layout, so it is kept while the faults that it uncovers are mended.
        stepping_stone = "viewport" in proposal.remedies and not trial.survey.errors_of("VIEWPORT_META_MISSING")
        moved = _sound_widths_moved(original, trial.survey, proposal)
        if stepping_stone or (
            trial.comparison.grade not in ("worse", None) and not moved and _is_ahead(trial.survey, current.survey)
        ):
            current = trial
            best = trial if trial.is_progress else best
        elif not proposal.is_scoped and not scope_all:
            scope_all = True
        elif proposal.remedies <= banned:
            exhausted.add(viewport)
        else:
            banned |= proposal.remedies
    return best


def _next_viewport(survey: Survey, exhausted: set[Viewport]) -> Viewport | None:
    failing = {seen.viewport for seen in survey.visits if any(code in MENDABLE for code, _ in seen.faults)}
    return min(failing - exhausted, key=lambda viewport: viewport.width, default=None)


async def _search(
    survey: Survey, viewport: Viewport, may_edit: Callable[[Path], bool], banned: set[str], *, scope_all: bool
) -> Proposal:
    async def search() -> Proposal:
        async with survey.tab(viewport) as tab:
            return await Search(
                await survey.load(tab),
                survey.site.files,
                survey.bench.profile.sweep,
                may_edit,
                banned,
                scope_all=scope_all,
            ).run()

    with contextlib.suppress(*NOT_THE_PAGE, UnbuiltError, TimeoutError, RestlessError):
        return await with_second_chance(search)
    return Proposal()


def _is_ahead(trial: Survey, current: Survey) -> bool:
    narrower = len(faults.failing_widths(trial)) < len(faults.failing_widths(current))
    phone_mended = len(trial.visits[0].faults) < len(current.visits[0].faults)
    return narrower or phone_mended or faults.fault_count(trial) < faults.fault_count(current)


def _sound_widths_moved(original: Survey, trial: Survey, proposal: Proposal) -> bool:
    """Outside its media queries a patch cannot show, so a difference there is only the page's own restlessness."""
    sound = [
        (viewport.width, old, trial.inventories.get(viewport))
        for viewport, old in original.inventories.items()
        if faults.is_sound_at(original, viewport)
    ]
    # Between the viewports only overflow is judged, so only then can a width be known to have been sound.
    if not original.errors_of(*(MENDABLE - {"PAGE_OVERFLOW"})):
        failing = faults.failing_widths(original)
        sound += [(width, old, trial.swept.get(width)) for width, old in original.swept.items() if width not in failing]
    return any(new and proposal.reaches(width) and new.fingerprint != old.fingerprint for width, old, new in sound)

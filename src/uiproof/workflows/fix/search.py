"""Searches in the live page, at one width, for the smallest changes that remove its layout errors."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from uiproof.judge.cause.experiment import smallest_cure, suspects_of
from uiproof.judge.cause.sources import Source
from uiproof.judge.compare.inventory import Inventory, lost_between, take_inventory
from uiproof.judge.sweep import edge_of_failure, layout_starts, show_at
from uiproof.judge.visit import Visit
from uiproof.rules import Finding, Rule, content_clipped, control_obscured, page_overflow, text_overlap
from uiproof.workflows.fix.patch import Patch, Widths, without_repeats
from uiproof.workflows.fix.placing import Placer
from uiproof.workflows.fix.placing_in_apps import AppPlacer
from uiproof.workflows.fix.remedies import Remedy, remedies_for, stacking_remedies
from uiproof.workflows.fix.writing import Splice, splices_for, viewport_tag
from uiproof.workflows.fix.writing_in_apps import splices_in_app
from uiproof.workspace.edits import Edit, apply_edits
from uiproof.workspace.snapshot import Snapshot

RULES = (page_overflow.RULE, content_clipped.RULE, text_overlap.RULE, control_obscured.RULE)
MOST_DEFECTS = 30
TRIES_PER_DEFECT = 8
WEIGHTY = 80
MOST_STACKINGS = 4
# Ranges that end this close together are given one breakpoint.
NEARLY_PX = 16
# Where the profile sweeps nothing, a patch is still scoped within these.
USUAL_WIDTHS = (320, 1440)


@dataclass
class Proposal:
    files: dict[Path, bytes] = field(default_factory=dict)
    descriptions: list[str] = field(default_factory=list)
    remedies: set[str] = field(default_factory=set)
    # The widths that it can affect at all.
    reach: list[Widths] = field(default_factory=list)

    @property
    def is_scoped(self) -> bool:
        return all(widths.query for widths in self.reach)

    def reaches(self, width: int) -> bool:
        return any((widths.first or 0) <= width <= (widths.last or width) for widths in self.reach)


class Search:
    def __init__(
        self,
        visit: Visit,
        files: Snapshot,
        sweep: tuple[int, int] | None,
        may_edit: Callable[[Path], bool],
        banned: set[str],
        *,
        scope_all: bool,
    ) -> None:
        self._visit = visit
        self._tab = visit.view.tab
        self._placer = (AppPlacer if self._tab.built else Placer)(visit, may_edit)
        self._files = files
        self._narrowest, self._widest = sweep or (
            min(USUAL_WIDTHS[0], self._tab.viewport.width),
            max(USUAL_WIDTHS[1], self._tab.viewport.width),
        )
        self._banned = set(banned)
        self._scope_all = scope_all
        self._patches: list[Patch] = []
        self._given_up: set[tuple[str, str]] = set()

    async def run(self) -> Proposal:
        explainer, view = self._visit.explainer, self._visit.view
        if not (page := await explainer.sources.page()) or not (self._placer.path_of(page) or self._tab.built):
            return Proposal()
        if not view.fits_screen:
            existing = view.basics["viewportTag"]
            tag = await explainer.markup.tag(existing["element"]["id"]) if existing else None
            return Proposal(
                self._written([viewport_tag(page, tag.span if tag else None)]), ["set the viewport tag"], {"viewport"}
            )
        await self._mend([page_overflow.RULE])
        await self._tab.reveal()
        await self._mend(RULES)
        await self._tab.probe("undoTrials", len(self._patches))
        self._patches = without_repeats(self._patches)
        await self._find_inert()
        in_app = self._tab.built
        splices = (
            splices_in_app(self._patches) if in_app else splices_for(self._patches, page, await self._last_sheet())
        )
        return Proposal(
            self._written(list(splices)),
            [str(patch) for patch in self._patches],
            {patch.remedy.identity for patch in self._patches},
            [patch.widths if patch.query else Widths() for patch in self._patches],
        )

    async def _findings(self, rules: Sequence[Rule]) -> list[tuple[Rule, Finding]]:
        await self._tab.probe("forgetLayout")
        found = [(rule, finding) for rule in rules if rule.judge for finding in await rule.judge(self._visit.view)]
        return [(rule, finding) for rule, finding in found if not self._visit.is_ignored(rule, finding)]

    async def _mend(self, rules: Sequence[Rule]) -> None:
        for _ in range(MOST_DEFECTS):
            findings = await self._findings(rules)
            for rule, finding in findings:
                key = (rule.code, finding.element["selector"] if finding.element else "")
                if key not in self._given_up:
                    alone = rule is page_overflow.RULE and sum(other is rule for other, _ in findings) == 1
                    if not await self._cure(finding, alone=alone):
                        self._given_up.add(key)
                    break
            else:
                return

    async def _cure(self, finding: Finding, *, alone: bool) -> bool:
        """`alone`: it is all that makes the page overflow, so it answers for the page's whole failing range."""
        assert finding.defect
        defect, families = finding.defect
        tab = self._tab
        state = await self._state()
        widths = await self._widths_of(("overflowExcess",) if alone else ("measureDefect", defect))
        if widths.last and not alone and "overflow_px" in finding.facts:
            whole = await self._widths_of(("overflowExcess",))
            widths = whole if whole.last and whole.last - widths.last <= NEARLY_PX else widths
        remedies = [
            each for each in remedies_for(await suspects_of(tab, defect), families) if each.identity not in self._banned
        ]
        tried: list[Remedy] = []
        amount = await tab.probe("measureDefect", defect)
        for _ in range(TRIES_PER_DEFECT):
            cure = await smallest_cure(tab, defect, remedies)
            # A weighty change that only helps, such as freeing <body>, leaves smaller defects that can be taken singly.
            heaviest = max(cure or remedies, key=lambda remedy: remedy.weight, default=None)
            if heaviest and heaviest.weight >= WEIGHTY and len(cure) != 1:
                if heaviest not in tried and await self._try([heaviest], widths, defect, amount * 0.9, state):
                    return True
                tried.append(heaviest)
                if not cure:
                    remedies.remove(heaviest)
                    continue
            if not cure:
                return False
            if await self._try(cure, widths, defect, 0, state):
                return True
            # Of several, the last one added is the likeliest to be at fault.
            remedies.remove(cure[-1])
        return False

    async def _try(
        self, cure: list[Remedy], widths: Widths, defect: int, goal: float, state: tuple[Inventory, int]
    ) -> bool:
        """Keeps the remedies, as they would be written, if they bring the defect down to `goal` and harm nothing."""
        tab = self._tab
        if not (patches := await self._apply(cure, widths, defect, goal)):
            return False
        (old, old_faults), (new, faults) = state, await self._state()
        for _ in range(MOST_STACKINGS):
            if new.cramped <= old.cramped or (cramped := await tab.probe("crampedText")) is None:
                break
            stacking = await smallest_cure(tab, cramped, list(stacking_remedies(await suspects_of(tab, cramped))))
            if not (more := await self._apply(stacking, widths, cramped, 0)):
                break
            patches += more
            new, faults = await self._state()
        if faults <= old_faults and new.cramped <= old.cramped and not lost_between(old, new):
            self._patches += patches
            return True
        await tab.probe("undoTrials", len(patches))
        return False

    async def _apply(self, cure: list[Remedy], widths: Widths, defect: int, goal: float) -> list[Patch]:
        """The patches, left in the page, if they reach the goal; with !important only if they do not without."""
        tried: list[list[tuple[int, str, str]]] = []
        # The guilty rule may reach only one of several twins; a selector for the element reaches them all.
        for by_rule, important in ((True, False), (False, False), (True, True)):
            placed = [await self._placer.place(remedy, widths, by_rule=by_rule) for remedy in cure]
            patches = [patch for each in placed for patch in each]
            for patch in patches:
                patch.important = important and not patch.remedy.wraps
            trials = [patch.trial(scoped=True) for patch in patches]
            if not all(placed) or trials in tried:
                continue
            tried.append(trials)
            for trial in trials:
                await self._tab.probe("applyTrial", *trial)
            if patches and await self._tab.probe("measureDefect", defect) <= goal:
                return patches
            await self._tab.probe("undoTrials", len(patches))
        return []

    async def _state(self) -> tuple[Inventory, int]:
        inventory = await take_inventory(self._tab)
        return inventory, sum(finding.count for _, finding in await self._findings(RULES[1:]))

    async def _widths_of(self, measure: tuple[str] | tuple[str, int]) -> Widths:
        """The unbroken range of screens, around this one, on which the defect shows."""
        tab, here = self._tab, self._tab.viewport.width

        async def shows_at(width: int) -> bool:
            await show_at(tab, width, mobile=tab.viewport.mobile)
            return bool(await tab.probe(*measure) > 0)

        async def end(stops: list[int], *guesses: int) -> int | None:
            failing = here
            for stop in stops:
                if not await shows_at(stop):
                    return await edge_of_failure(shows_at, failing, stop, stop - (1 if stop > here else -1), *guesses)
                failing = stop
            return None

        excess = round(await tab.probe(*measure))
        starts = await layout_starts(tab, self._narrowest, self._widest)
        last = await end([each for each in [*starts, self._widest] if each > here], here + excess, here + excess - 1)
        first = await end([each for each in reversed(starts) if each < here], here - 1) if here > 375 else None
        await show_at(tab, here, mobile=tab.viewport.mobile)
        # A tablet may pan where a desktop, which was sound, does not.
        return Widths(first, self._widest - 1 if last is None and self._scope_all and here < self._widest else last)

    async def _find_inert(self) -> None:
        """Marks the patches that change nothing just outside their own widths, nor at the widest."""
        tab = self._tab
        hopeful = [
            patch
            for patch in self._patches
            if patch.remedy.may_stand_alone and patch.widths.query and not self._scope_all
        ]
        if not hopeful:
            return
        tests: defaultdict[int, list[Patch]] = defaultdict(list)
        for patch in hopeful:
            patch.inert = True
            first, last = patch.widths.first, patch.widths.last
            for width in {
                *([last + 2, self._widest] if last else []),
                *([first - 1, self._narrowest] if first else []),
            }:
                tests[width].append(patch)
        for width, patches in sorted(tests.items()):
            await show_at(tab, width, mobile=tab.viewport.mobile)
            untouched = await tab.probe("fingerprint")
            for patch in (patch for patch in patches if patch.inert):
                await tab.probe("applyTrial", *patch.trial(scoped=False))
                patch.inert = await tab.probe("fingerprint") == untouched
                await tab.probe("undoTrials", 1)

    async def _last_sheet(self) -> Source | None:
        """The stylesheet that has the last word, if it is a file that may be edited."""
        url = await self._tab.probe("lastSheet")
        source = await self._visit.explainer.sources.get(url) if url else None
        return source if source and self._placer.path_of(source) else None

    def _written(self, splices: list[Splice]) -> dict[Path, bytes]:
        edits: defaultdict[Path, list[Edit]] = defaultdict(list)
        for source, start, end, text in splices:
            if path := self._placer.path_of(source):
                edits[path].append(Edit(path, start, end, text))
        files, encoding = self._files, "utf-8" if self._tab.built else self._visit.view.basics["encoding"]
        written = {path: apply_edits(files.read(path) or b"", encoding, each) for path, each in edits.items()}
        return {path: content for path, content in written.items() if content is not None}

"""Fails a page only on the errors that an older version of it did not have."""

from collections import defaultdict
from dataclasses import replace
from urllib.parse import urlsplit

from uiproof.browser.viewport import Viewport
from uiproof.judge.inspection import Bench, Inspection, Judged
from uiproof.judge.visit import Visit
from uiproof.rules import Finding, Rule, View, blank_page, build_failed, page_overflow, page_unresponsive
from uiproof.verdict import Baselined, count, extend
from uiproof.workspace.past import Past
from uiproof.workspace.site import Site
from uiproof.workspace.targets import LocalPage

# No other rule can see such a page, so nothing says that it has no new error.
BLINDING = (build_failed.RULE.code, blank_page.RULE.code, page_unresponsive.RULE.code)
ROUNDING_PIXELS = 2

Identity = tuple[str, str, str, str]
Faults = dict[Viewport, dict[Identity, list[Finding]]]


async def judge_against(bench: Bench, page: LocalPage, past: Past, *, pictures: bool) -> Judged:
    site = page.site()
    now = Inspection(bench, page, site=site, pictures=pictures)
    judged, old_errors = await now.run(), 0
    blind = any(found.code in BLINDING for found in judged.verdict.errors)
    before = replace(site, files=past)
    if judged.verdict.status == "failed" and not blind and before.path("package.json" if site.app else site.page):
        then = Inspection(bench, page, site=before)
        verdict = (await then.run()).verdict
        # An app's older version may be past running, as without a sandbox. Then nothing shows an error to be old.
        if verdict.retryable and site.app and verdict.errors[0].code != "BROWSER_UNAVAILABLE":
            judged.verdict.summary += f"; the baseline could not be judged ({verdict.errors[0].code})"
            return replace(judged, verdict=extend(judged.verdict, Baselined))
        if verdict.retryable:
            for found in verdict.diagnostics:
                found.message = f"In the baseline: {found.message}"
            return Judged(extend(verdict, Baselined), files=judged.files)
        # Judged anew, since old errors may have crowded a new one out of the list.
        known = _faults(then, before, past, with_overflow=_widths(now) <= _widths(then, ROUNDING_PIXELS))
        sifting = _Sifting(bench, page, site, known, pictures=pictures)
        judged = await sifting.run()
        old_errors = sum(sifting.excused.values())
    summary = judged.verdict.summary + f"; {count(old_errors, 'old error')}" * bool(old_errors)
    verdict = extend(judged.verdict, Baselined, old_errors=old_errors)
    verdict.summary = summary
    return replace(judged, verdict=verdict)


class _Sifting(Inspection):
    def __init__(self, bench: Bench, page: LocalPage, site: Site, known: Faults, *, pictures: bool) -> None:
        super().__init__(bench, page, site=site, pictures=pictures)
        self._known = known
        self.excused: dict[Identity, int] = {}

    def _begin(self, view: View) -> Visit:
        visit = super()._begin(view)
        known = self._known.get(view.tab.viewport, {})

        def sift(rule: Rule, findings: list[Finding]) -> list[Finding]:
            """Each old fault excuses one that is the same and no larger."""
            left, new = {key: list(olds) for key, olds in known.items()}, []
            for finding in findings:
                olds = left.get(key := _identity(rule.code, finding), [])
                fitting = [index for index, old in enumerate(olds) if _is_within(finding, old)]
                if fitting and rule.code not in BLINDING:
                    del olds[min(fitting, key=lambda index: _size(olds[index]))]
                    self.excused[key] = max(self.excused.get(key, 0), len(known[key]) - len(olds))
                else:
                    new.append(finding)
            return new

        visit.sift = sift
        return visit


def _faults(inspection: Inspection, site: Site, past: Past, *, with_overflow: bool) -> Faults:
    faults: Faults = defaultdict(lambda: defaultdict(list))
    for seen in inspection.visits:
        for code, finding in seen.faults:
            # An app's baseline is built with today's ignored files, so it lacks none.
            asked = None if site.app else finding.request
            if asked and not past.knows(site.root / site.file_for(urlsplit(asked.url).path)):
                continue
            if with_overflow or code != page_overflow.RULE.code:
                faults[seen.viewport][_identity(code, finding)].append(finding)
    return faults


def _widths(inspection: Inspection, slack: int = 0) -> set[int]:
    return {
        width
        for seen in inspection.visits[:1]
        for each in seen.ranges
        for width in range(each.first - slack, each.last + slack + 1)
    }


def _identity(code: str, finding: Finding) -> Identity:
    """Not its line or selector, which move when anything is added above it."""
    return code, finding.key, finding.element["name"] if finding.element else "", finding.text


def _size(finding: Finding) -> tuple[float, int]:
    return finding.facts.get("element_overflow_px", 0), finding.count


def _is_within(new: Finding, old: Finding) -> bool:
    return new.count <= old.count and _size(new)[0] <= _size(old)[0] + ROUNDING_PIXELS

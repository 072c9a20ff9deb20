"""The verdict on a change to one page."""

import re

from uiproof.browser.tab import RestlessError
from uiproof.browser.viewport import Viewport
from uiproof.errors import UnavailableError
from uiproof.judge import profiles
from uiproof.judge.compare import faults
from uiproof.judge.compare.behaviour import explored, replay_on_both
from uiproof.judge.compare.changes import Changes
from uiproof.judge.compare.inventory import lost_between, swapped_figures
from uiproof.judge.compare.losses import describe, lost_content, written_text
from uiproof.judge.compare.outside import added_addresses
from uiproof.judge.compare.survey import Survey
from uiproof.judge.compare.swallowed import still_thrown
from uiproof.judge.inspection import NOT_THE_PAGE, together
from uiproof.rules import Rule, behaviour_changed, content_lost, empty_diff, layout_regressed, outside_url_added
from uiproof.verdict import Comparison, Diagnostic, Grade, Verdict, conclude, count, extend, quote

GRADES: dict[Grade, str] = {
    "better": "fewer errors and nothing worse",
    "no_worse": "no worse than before",
    "worse": "worse than before",
}


class Judgement:
    """Compares two surveys of a page."""

    def __init__(self, before: Survey, after: Survey) -> None:
        self.before, self.after = before, after
        self.changes = Changes(before, after)
        broken = ("JS_ERROR", "RESOURCE_FAILED", "BLANK_PAGE", "PAGE_UNRESPONSIVE")
        self._mended = before.errors_of(*broken) > after.errors_of(*broken)
        self._gained = False
        self._untried = 0

    @property
    def is_empty(self) -> bool:
        # White space can matter, as between two inline boxes; then the browser shows it.
        return faults.fault_count(self.after) >= faults.fault_count(self.before) and self.changes.is_empty

    async def verdict(self, *, must_change: bool) -> Comparison:
        before, after = self.before, self.after
        # A fenced copy that lacks a script which it added itself is at fault, not unavailable.
        if not before.judged.verdict.retryable and (added := self._added_addresses()):
            verdict = conclude(after.judged.verdict.target, profiles.VERSION, added)
            return extend(verdict, Comparison, grade="worse", errors_before=len(before.judged.verdict.errors))
        for survey in (after, before):
            if survey.judged.verdict.status == "unavailable":
                return self._unjudged(survey.judged.verdict)
        try:
            found = [] if self.changes.old == self.changes.new else await self._differences()
        except NOT_THE_PAGE as error:
            return self._unjudged(after.unavailable(error))
        except (TimeoutError, RestlessError):
            return self._unjudged(
                after.unavailable(UnavailableError("CHECK_TIMED_OUT", "The page stopped answering during the replay."))
            )
        found += self._added_addresses()
        worse = faults.worsenings(before, after)
        regressions = [
            self._diagnostic(
                layout_regressed.RULE, each.viewport, f"{each.where}, the change brought in or worsened {each.code}."
            )
            for each in worse
            # What a mended script now draws was not there to fit before. Its own error says what is wrong.
            if each.code in faults.LAYOUT_CODES and not (self._mended and after.errors_of(each.code))
        ]
        regressions += [
            self._diagnostic(
                layout_regressed.RULE,
                each,
                f"At {each.width}px the layout was sound, and is now squeezed into far less width.",
            )
            for each in faults.collapsed_viewports(before, after)
        ]
        fewer = faults.fault_count(after) < faults.fault_count(before)
        own = after.judged.verdict
        grade: Grade = (
            "worse" if found or worse or regressions else "clean" if own.valid else "better" if fewer else "no_worse"
        )
        if self._untried and grade != "worse":
            message = f"The change may have broken {count(self._untried, 'more control')} than can be tried."
            advice = "Judge the new version alone with `uiproof check`, and try its controls yourself."
            return self._unjudged(after.unavailable(UnavailableError("TOO_MANY_CONTROLS", message, advice)))
        if must_change and self.is_empty:
            found.append(self._diagnostic(empty_diff.RULE, None, "Nothing changed but comments or white space."))
            grade = "no_worse" if grade == "clean" else grade
        verdict = conclude(own.target, profiles.VERSION, [*found, *regressions, *own.diagnostics], ignored=own.ignored)
        verdict.summary += f": {GRADES[grade]}" if grade in GRADES else ""
        return extend(verdict, Comparison, grade=grade, errors_before=len(before.judged.verdict.errors))

    def _added_addresses(self) -> list[Diagnostic]:
        if not self.after.fenced:
            return []
        texts = self.changes.old.values(), self.changes.new.values()
        found = []
        for url in added_addresses(self.before.outside, self.after.outside, *texts):
            file = next((name for name, text in self.changes.new.items() if name and url in text), None)
            message = f"{file or 'The page'} now asks for {quote(url, 120)}, which the page did not load before."
            found.append(self._diagnostic(outside_url_added.RULE, None, message))
        return found

    async def _differences(self) -> list[Diagnostic]:
        before, after = self.before, self.after
        # What does not build shows nothing, so nothing can be owed to it or be missed in it.
        if after.errors_of("PAGE_UNRESPONSIVE", "BUILD_FAILED") or before.errors_of("BUILD_FAILED"):
            return []
        viewports = after.bench.profile.viewports
        if before.errors_of("PAGE_UNRESPONSIVE"):
            lost = describe(lost_between(*written_text(self.changes)), viewports[0])
            return [self._diagnostic(content_lost.RULE, viewports[0], finding.message) for finding in lost]
        found = [each for group in await together(map(self._on_viewport, viewports)) for each in group]
        height = viewports[0].height
        for width, shown in after.swept.items():
            between = Viewport(width, height, mobile=True)
            if not found and between not in viewports and (owed := before.inventory_for(between)):
                found += await lost_content(owed, shown, (before, after), between, self.changes, mended=self._mended)
        if not found and self._mended and not self._gained:
            found += await self._swallowed_errors()
        # One entry for a loss that shows on several viewports.
        unique: dict[object, Diagnostic] = {}
        for diagnostic in found:
            key = (diagnostic.code, diagnostic.location, re.sub(r"^At \d+px", "", diagnostic.message))
            if unique.setdefault(key, diagnostic) is not diagnostic:
                unique[key].facts["viewports"] += diagnostic.facts["viewports"]
        return list(unique.values())

    async def _on_viewport(self, viewport: Viewport) -> list[Diagnostic]:
        before, after, changes = self.before, self.after, self.changes
        owed, shown = before.inventories[viewport], after.inventories[viewport]
        self._gained |= bool(shown.words() - owed.words()) or len(shown.things) > len(owed.things)
        found = []
        if swap := swapped_figures(owed.sequence(), shown.sequence()):
            message = f"At {viewport.width}px, {quote(swap[1])} has changed places with {quote(swap[0])}."
            found.append(self._diagnostic(content_lost.RULE, viewport, message))
        scripted = before.site.app or any("<script" in text.lower() for text in changes.old.values())
        if changes.beyond_styles and (before.interactive or scripted):
            replayed = await replay_on_both(before, after, viewport, mended=self._mended, rescripted=changes.rescripted)
            self._gained |= replayed.gained
            self._untried = max(self._untried, replayed.untried)
            owed = replayed.before.uncovered
            if not lost_between(owed, replayed.after.reached):
                shown = replayed.after.reached
            if replayed.difference:
                found.append(self._diagnostic(behaviour_changed.RULE, viewport, replayed.difference))
        elif before.has_dormant_content and before.interactive and changes.styles_may_hide:
            owed = (await explored(before, viewport)).uncovered
        for lost in await lost_content(owed, shown, (before, after), viewport, changes, mended=self._mended):
            # A figure that no file holds was computed, so it is the computation that changed.
            figures = [
                text for text in lost.facts["lost"] if re.search(r"\d", text) and not changes.written_before(text)
            ]
            if lost.facts["how"] == "gone" and figures == lost.facts["lost"] and shown.words() - owed.words():
                message = lost.message.replace("this text is now gone", "the script no longer shows")
                lost = self._diagnostic(behaviour_changed.RULE, viewport, message)
            found.append(lost)
        return found

    async def _swallowed_errors(self) -> list[Diagnostic]:
        errors = [error for error in self.before.judged.verdict.errors if error.code == "JS_ERROR"]
        for seen in self.before.visits:
            texts = {error.facts["error"] for error in errors if error.viewport == str(seen.viewport)}
            if texts and (found := await still_thrown(self.after, seen.viewport, texts)):
                listed = {error.facts.get("error") for error in self.after.judged.verdict.errors}
                return [each for each in found if not any(text and text in each.message for text in listed)]
        return []

    def _diagnostic(self, rule: Rule, viewport: Viewport | None, message: str) -> Diagnostic:
        return plain_diagnostic(rule, message, self.after.bench.profile.key, viewport)

    def _unjudged(self, verdict: Verdict) -> Comparison:
        comparison = extend(verdict, Comparison)
        comparison.target = self.after.judged.verdict.target
        return comparison


def plain_diagnostic(rule: Rule, message: str, profile_key: str | None, viewport: Viewport | None = None) -> Diagnostic:
    return Diagnostic(
        severity="error",
        stage="contract" if rule.source in ("diff", "gate") else "render",
        source=rule.source,
        code=rule.code,
        message=message,
        viewport=str(viewport) if viewport else None,
        profile_key=profile_key,
        facts={"viewports": [str(viewport)] if viewport else []},
        suggestion=rule.suggestion,
    )

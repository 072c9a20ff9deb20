"""Judges a site by a scenario file: each page and each scenario, with the page rules on whatever state is reached."""

import asyncio
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from uiproof.browser.tab import Tab
from uiproof.judge import profiles
from uiproof.judge.inspection import Bench, Inspection, Judged, together
from uiproof.judge.scenarios.player import AFTER_STEP_MS, Player
from uiproof.judge.scenarios.script import FailRequest, RequiredPage, Scenario, Script
from uiproof.judge.visit import Visit, view_of
from uiproof.rules import Finding, Rule, console_error, control_dead, js_error, required_text_missing
from uiproof.verdict import Diagnostic, Picture, Target, Verdict, conclude, quote
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import digest
from uiproof.workspace.targets import Page

MOST_EXTRA_PRESSES = 12


@dataclass
class Review:
    verdict: Verdict
    # Each required text that shows and each scenario whose steps work, whatever else is wrong.
    achieved: set[str] = field(default_factory=set)
    # By the key of the page or the scenario.
    pictures: dict[str, list[Picture]] = field(default_factory=dict)
    # How many words and controls each shows, on the viewport where they are most.
    content: dict[str, int] = field(default_factory=dict)


class _Part(Inspection):
    """One page or one scenario."""

    key: str
    # What it stands for in `Review.achieved`, and what of that has failed on some viewport.
    goals: set[str]
    missed: set[str]
    # The labels of the controls that have been pressed beyond the steps. All parts share it.
    pressed: set[str]
    routing = "path"
    content = 0

    def address_in(self, tab: Tab, route: str) -> str:
        return (
            f"{tab.first_url.partition('#')[0]}#{route}"
            if self.routing == "hash" and route.startswith("/")
            else urljoin(tab.first_url, route)
        )

    async def _finish(self, visit: Visit, sweep: tuple[int, int] | None) -> None:
        await super()._finish(visit, sweep)
        tab = visit.view.tab
        # Only where nothing can leave the tab may controls that no step names be pressed.
        if not self.bench.sealed or tab.viewport != self.bench.profile.viewports[-1] or visit.seen.faults:
            return
        await tab.probe("stayOnPage")
        for _ in range(MOST_EXTRA_PRESSES):
            if not (label := await tab.probe("pressAnother", sorted(self.pressed))):
                return
            self.pressed.add(label)
            await tab.advance_by(AFTER_STEP_MS)
            # A press may also bring up controls that no state shows, as in a dialog or a notice.
            for rule in (rule for rule in (js_error.RULE, control_dead.RULE) if rule in self.rules()):
                assert rule.judge
                if errors := await rule.judge(visit.view):
                    for error in errors:
                        error.message = f"After a press of {quote(label)}: {error.message}"
                    await visit.report(rule, errors)
                    return

    async def visit_of(self, tab: Tab) -> Visit:
        view = await view_of(tab, self.page, self.bench.ignores, offline=self.bench.pool.offline)
        self.content = max(self.content, await tab.probe("contentCount"))
        return self._begin(view)


class _Route(_Part):
    required: RequiredPage

    async def load(self, tab: Tab) -> Visit:
        tab.url, texts = self.address_in(tab, self.required.route), self.required.required_text
        await tab.load()
        visit, rule = await self.visit_of(tab), required_text_missing.RULE
        shown = await tab.probe("showsTexts", [{"text": text} for text in texts])
        # Some text comes only once it is scrolled to.
        if not all(shown) and await tab.reveal():
            shown = await tab.probe("showsTexts", [{"text": text} for text in texts])
        if missing := [text for text, is_shown in zip(texts, shown, strict=True) if not is_shown]:
            self.missed |= {_text_goal(self.required, text) for text in missing}
            screen = (await tab.probe("screenFacts", None))["text"]
            message = (
                f"The page lacks {', '.join(quote(text, 60) for text in missing[:6])}. On screen: {quote(screen, 160)}."
            )
            await visit.report(rule, [Finding(message, rule.suggestion, facts={"missing": missing}, key=self.key)])
        return visit


class _Flow(_Part):
    scenario: Scenario

    def rules(self) -> list[Rule]:
        # A page may well log the failure that the scenario has staged.
        staged = any(isinstance(step, FailRequest) for step in self.scenario.steps)
        return [rule for rule in super().rules() if not (staged and rule is console_error.RULE)]

    async def load(self, tab: Tab) -> Visit:
        fault = await Player(tab, self.scenario, lambda route: self.address_in(tab, route)).play()
        visit = await self.visit_of(tab)
        if fault:
            self.missed |= self.goals
            fault[1].key += self.key
            await visit.report(fault[0], [fault[1]])
        return visit


async def review(
    bench: Bench,
    turns: asyncio.Semaphore,
    page: Page,
    script: Script,
    *,
    site: Site | None = None,
    pictures: bool = False,
) -> Review:
    """`site` stands in for the files on disk."""
    parts: list[_Part] = []
    for required in script.pages or [RequiredPage("", [])]:
        parts.append(route := _Route(bench, page, site=site, pictures=pictures))
        route.required, route.key = required, f"page {required.route}".strip()
        route.goals = {_text_goal(required, text) for text in required.required_text}
    # The widths between the viewports are swept on each page, but not again on each state.
    unswept = replace(bench, profile=replace(bench.profile, sweep=None))
    for scenario in script.scenarios:
        parts.append(flow := _Flow(unswept, page, site=site, pictures=pictures))
        flow.scenario, flow.key, flow.goals = scenario, scenario.name, {f"the scenario {quote(scenario.name, 300)}"}

    pressed: set[str] = set()

    async def run(part: _Part) -> Judged:
        part.routing, part.missed, part.pressed = script.routing, set(), pressed
        async with turns:
            return await part.run()

    return _added_up(page, parts, await together(map(run, parts)))


def _added_up(page: Page, parts: list[_Part], results: list[Judged]) -> Review:
    causes: dict[object, Diagnostic] = {}
    summaries, achieved = [], set()
    for part, judged in zip(parts, results, strict=True):
        verdict = judged.verdict
        state = part.scenario.state if isinstance(part, _Flow) else None
        summaries.append(
            {
                "key": part.key,
                "kind": "scenario" if isinstance(part, _Flow) else "page",
                "state": state,
                "status": verdict.status,
            }
        )
        if not verdict.retryable and all(error.code != "PAGE_UNRESPONSIVE" for error in verdict.errors):
            achieved |= part.goals - part.missed
        for found in verdict.diagnostics:
            # A fault of the app's frame shows in every state, and is listed once.
            own = found.source == "scenario"
            cause = (found.code, found.severity, found.location or found.selector or found.message, part.key * own)
            found.scenario_key = part.key
            keys = causes.setdefault(cause, found).facts.setdefault("scenarios", [])
            keys += [part.key] * (part.key not in keys)
    files = {name: content for part in parts for name, content in part.files.items()}
    target = Target("page", page.name, digest(files) if files else None)
    # A proven fault outranks a part that could not be judged.
    proven = [found for found in causes.values() if found.source != "infrastructure"]
    unavailable = len(proven) < len(causes) and all(found.severity != "error" for found in proven)
    ignored = max(judged.verdict.ignored for judged in results)
    # What stops a script explains the steps that fail after it, so it comes first.
    ordered = sorted(
        causes.values() if unavailable else proven,
        key=lambda found: (found.code != "JS_ERROR", found.source != "scenario"),
    )
    verdict = conclude(target, profiles.VERSION, ordered, unavailable=unavailable, ignored=ignored)
    verdict.scenarios = summaries
    pictures = {part.key: judged.pictures for part, judged in zip(parts, results, strict=True)}
    return Review(verdict, achieved, pictures, {part.key: part.content for part in parts})


def _text_goal(page: RequiredPage, text: str) -> str:
    return f"the text {quote(text, 300)} on {page.route}"

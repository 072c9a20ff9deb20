"""The render stage: each scenario in a page of its own, so that no state carries over, not even a module's."""

import contextlib
import re
from dataclasses import dataclass, field

from uiproof.browser.cdp import Json
from uiproof.browser.debugger import find_busy_script
from uiproof.browser.pool import Pool
from uiproof.browser.tab import RestlessError, Tab
from uiproof.judge.inspection import BUSY_SCRIPT_SECONDS, limited_tab, timed_out, together, with_second_chance
from uiproof.rules import (
    Finding,
    Rule,
    View,
    component_exceeds_canvas,
    component_not_ready,
    component_outside_frame,
    component_overflow,
    component_root_invisible,
    component_size_ignored,
    component_state_left_over,
    console_error,
    content_clipped,
    control_obscured,
    js_error,
    page_unresponsive,
    placeholder_text,
    request_blocked,
    resource_failed,
    text_overlap,
    vue_warning,
)
from uiproof.verdict import Diagnostic, Severity, quote
from uiproof.workflows.component import trials
from uiproof.workflows.component.candidate import Place, Profile, diagnostic
from uiproof.workflows.component.graph import CANDIDATE, Graph
from uiproof.workflows.component.hosting import BUNDLE, Hosting
from uiproof.workflows.component.schema import MOST_PRESETS, Scenario, Schema
from uiproof.workspace.sourcemaps import original

MOST_FINDINGS = 12
FIRST_MOMENT_MS = 400
PRESENCE = (component_outside_frame.RULE, component_root_invisible.RULE)
# Whatever their severity on a page, these only warn here.
LAYOUT = {
    "page": (component_exceeds_canvas.RULE, content_clipped.RULE, text_overlap.RULE, control_obscured.RULE),
    "content": (component_overflow.RULE, content_clipped.RULE),
    "atomic": (component_overflow.RULE, content_clipped.RULE),
}
NO_NETWORK = "Components are checked with no network. Use an asset or a mock."


@dataclass
class Rendered:
    profile: Profile
    scenario: Scenario
    found: dict[tuple[object, ...], Diagnostic] = field(default_factory=dict)
    shape: Json | None = None
    # Its shape after its props were switched to the default ones.
    switched: Json | None = None
    ran: bool = False

    def summary(self) -> Json:
        severities = {each.severity for each in self.found.values()}
        status = "failed" if "error" in severities else "passed_with_warnings" if severities else "passed"
        size = {"root_size": [self.shape["width"], self.shape["height"]]} if self.shape else {}
        return {
            "key": self.scenario.key,
            "profile_key": self.profile.key,
            "status": status if self.ran else "skipped",
            **size,
        }


class _FrozenError(Exception):
    """One scenario never came to rest. Each of the others would take as long to show the same."""


class Rendering:
    def __init__(self, pool: Pool, graph: Graph, schema: Schema, hosting: Hosting) -> None:
        self._pool = pool
        self._graph = graph
        self._schema = schema
        self._hosting = hosting
        self._type = graph.candidate.plain_type
        self._scenarios = schema.distinct_scenarios()[: 1 + MOST_PRESETS]

    async def run(self, profiles: tuple[Profile, ...]) -> tuple[list[Diagnostic], list[Json]]:
        """The diagnostics, one for each cause however many scenarios show it, and a summary of each scenario."""
        groups = [[Rendered(profile, scenario) for scenario in self._scenarios] for profile in profiles]
        renderings = [each for group in groups for each in group]
        with contextlib.suppress(_FrozenError):
            await together(self._render(each, tries_out=each.profile is profiles[0]) for each in renderings)
        for default, *presets in groups:
            for each in presets:
                if default.shape and each.shape and each.switched:
                    findings = trials.left_over(each.shape, each.switched, default.shape)
                    await self._report(each, None, component_state_left_over.RULE, findings)
        merged: dict[tuple[object, ...], Diagnostic] = {}
        for each in renderings:
            for key, found in each.found.items():
                scenarios = merged.setdefault(key, found).facts.setdefault("scenarios", [])
                scenarios += [each.scenario.key] * (each.scenario.key not in scenarios)
        return list(merged.values()), [each.summary() for each in renderings]

    async def _render(self, rendered: Rendered, *, tries_out: bool) -> None:
        await with_second_chance(lambda: self._visit(rendered, tries_out=tries_out))

    async def _visit(self, rendered: Rendered, *, tries_out: bool) -> None:
        site, viewport = self._hosting.site(rendered.profile, rendered.scenario.state), rendered.profile.viewport
        with contextlib.suppress(TimeoutError):
            async with limited_tab(self._pool, site, viewport, sealed=True) as tab:
                try:
                    await tab.load()
                    sound = await self._judge(rendered, View(tab, {"encoding": "utf-8"}, offline=True))
                    rendered.ran = True
                    if sound and tries_out:
                        await self._try_out(rendered, tab)
                except RestlessError as reason:
                    await self._frozen(
                        rendered, tab, page_unresponsive.restless(str(reason), tab.journal.last_disturbance)
                    )
                return
        async with limited_tab(self._pool, site, viewport, sealed=True) as tab:
            if not (frames := await find_busy_script(tab, BUSY_SCRIPT_SECONDS)):
                raise timed_out(
                    f"The component did not come to rest within {tab.timeout:g} s, and no script is to blame."
                )
            await self._frozen(rendered, tab, page_unresponsive.frozen(tab.timeout, frames))

    async def _frozen(self, rendered: Rendered, tab: Tab, finding: Finding) -> None:
        tab.journal.left_traces = rendered.ran = True
        await self._report(rendered, None, page_unresponsive.RULE, [finding])
        raise _FrozenError

    async def _judge(self, rendered: Rendered, view: View) -> bool:
        """Whether the component mounted and shows something."""
        tab, console = view.tab, view.tab.journal.console
        errors = await js_error.judge(view)
        for error in errors:
            # The stack is that of the bundle, which nobody will see.
            error.message = f"{error.message.partition(':')[0]}: {quote(error.facts['error'], 200)}."
            error.facts.pop("stack")
        await self._report(rendered, tab, js_error.RULE, errors)
        from_vue = [line for line in console if line.text.startswith(vue_warning.PREFIX)]
        console[:] = [line for line in console if line not in from_vue]
        # A setup that threw has returned no render function, and Vue says so too.
        from_vue = [line for line in from_vue if not (errors and "missing template or render" in line.text)]
        await self._report(rendered, tab, vue_warning.RULE, vue_warning.findings_in(view, from_vue), "error")
        await self._report(rendered, tab, console_error.RULE, await console_error.judge(view))
        await self._report(rendered, tab, resource_failed.RULE, await resource_failed.judge(view))
        for blocked in await request_blocked.judge(view):
            blocked.suggestion = NO_NETWORK
            await self._report(rendered, tab, request_blocked.RULE, [blocked])
        if errors:
            return False
        if await tab.probe("componentSignal") != "ready":
            await self._report(
                rendered, tab, component_not_ready.RULE, [Finding("The component never finished mounting.", "")]
            )
            return False
        if not await self._is_present(rendered, view):
            return False
        view = View(tab, view.basics, offline=True)
        for rule in LAYOUT[self._type]:
            assert rule.judge
            # Only a page knows where the screen's edges will be.
            findings = [
                each for each in await rule.judge(view) if self._type == "page" or "by_screen" not in each.facts
            ]
            await self._report(rendered, tab, rule, findings, "warning")
        debris = await placeholder_text.judge(view, placeholder_text.DEBRIS)
        await self._report(rendered, tab, placeholder_text.RULE, debris, "warning")
        rendered.shape = await tab.probe("componentShape")
        return True

    async def _is_present(self, rendered: Rendered, view: View) -> bool:
        tab = view.tab

        async def absence() -> tuple[Rule, Finding] | None:
            now = View(tab, view.basics, offline=True)
            for rule in PRESENCE:
                assert rule.judge
                if findings := await rule.judge(now):
                    return rule, findings[0]
            return None

        fault = await absence()
        for other_state in ("showMidAnimation", "showFocused"):
            if fault and await tab.probe(other_state):
                fault = await absence()
        if not fault:
            return True
        rule, finding = fault
        place = await self._place(tab, rule, finding)
        if not finding.harmless:
            await trials.show(tab, rendered.scenario.state, afresh=True)
            await tab.advance_by(FIRST_MOMENT_MS)
            if not await absence():
                advice = "That is right for a toast. Otherwise, mend the timer or the effect that hides it."
                finding = Finding("The component shows at first, and is gone 5 seconds later.", advice, harmless=True)
        self._add(rendered, rule, finding, place, None)
        return False

    async def _try_out(self, rendered: Rendered, tab: Tab) -> None:
        default = self._scenarios[0]
        if rendered.scenario is not default and trials.can_switch(rendered.scenario.state, default.state):
            rendered.switched = await trials.shape_in(tab, default.state, afresh=False)
        elif rendered.scenario is default and self._type == "content":
            findings = await trials.ignored_sizes(tab, self._schema, default.state)
            await self._report(rendered, tab, component_size_ignored.RULE, findings)

    async def _report(
        self, rendered: Rendered, tab: Tab | None, rule: Rule, findings: list[Finding], severity: Severity | None = None
    ) -> None:
        for finding in findings[:MOST_FINDINGS]:
            self._add(rendered, rule, finding, await self._place(tab, rule, finding), severity)

    def _add(
        self, rendered: Rendered, rule: Rule, finding: Finding, place: Place | None, severity: Severity | None
    ) -> None:
        level = "warning" if finding.harmless else severity
        found = diagnostic(rule, "render", finding.message, place, suggestion=finding.suggestion, severity=level)
        found.viewport, found.facts = str(rendered.profile.viewport), dict(finding.facts)
        found.scenario_key, found.profile_key = rendered.scenario.key, rendered.profile.key
        found.selector = finding.element["selector"].rpartition("#uiproof-frame > ")[2] if finding.element else None
        rendered.found.setdefault((rule.code, found.severity, finding.key, found.location or found.selector), found)

    async def _place(self, tab: Tab | None, rule: Rule, finding: Finding) -> Place | None:
        """The innermost lead into the candidate; failing that, into a component that it uses."""
        bundle, graph = self._hosting.bundle, self._graph
        frames = (frame for frame in finding.frames if frame.url.endswith(BUNDLE))
        mapped = filter(None, (original(bundle.mappings, bundle.sources, frame.line, frame.column) for frame in frames))
        leads = [(module, line + 1, column + 1) for module, line, column in mapped]
        if rule is vue_warning.RULE and finding.text and not finding.harmless:
            # Vue looks a tag up before it renders anything, so the stack says nothing of where the tag stands.
            leads = _written_at(graph.candidate.source, rf"(?:<|\sv-){re.escape(finding.text)}(?![\w-])")
        if tab and finding.element:
            traces = (
                re.fullmatch(r"(.+):(\d{1,9}):(\d{1,9})", each)
                for each in await tab.probe("tracesOf", finding.element["id"])
            )
            leads += [(trace[1], int(trace[2]), int(trace[3])) for trace in traces if trace]
        # A value that a dependency refused is most likely where the candidate writes it.
        quoted = re.search(r'(?:prop:?|icon) \\?"([\w-]+)', finding.message)
        if quoted and all(lead[0] != CANDIDATE for lead in leads):
            written = _written_at(graph.candidate.source, rf"""[\s:]{quoted[1]}=|["']{quoted[1]}["']""", most=2)
            leads += written if len(written) == 1 else []
        places = (graph.place(*lead) for lead in sorted(leads, key=lambda lead: lead[0] != CANDIDATE))
        return next(filter(None, places), None)


def _written_at(source: str, pattern: str, most: int = 1) -> list[tuple[str, int, int]]:
    starts = [match.start() + 1 for match in re.finditer(pattern, source)][:most]
    return [(CANDIDATE, source.count("\n", 0, at) + 1, at - source.rfind("\n", 0, at)) for at in starts]

"""Judges a loaded page on one viewport: runs the rules, and turns their findings into diagnostics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from uiproof.browser.tab import Tab
from uiproof.browser.viewport import Viewport
from uiproof.errors import InputError
from uiproof.judge.apps import require_no_overlay
from uiproof.judge.cause.explain import Explainer
from uiproof.judge.dependencies import require_dependencies
from uiproof.judge.ignores import Ignores
from uiproof.judge.profiles import Profile
from uiproof.judge.sweep import FailingRange
from uiproof.rules import Finding, Rule, View, blank_page, page_overflow, resource_failed
from uiproof.verdict import Diagnostic, Picture
from uiproof.workspace.targets import Page

# Of one rule on one viewport. The last one kept says how many more there are.
MOST_FINDINGS = 12
# Work that the page's clock does not wait for, as in a worker, gets this many more turns before a page is blank.
BLANK_RETRIES = 12


@dataclass
class Seen:
    """What one visit found. Diagnostics are keyed by their cause."""

    viewport: Viewport
    diagnostics: dict[tuple[object, ...], Diagnostic] = field(default_factory=dict)
    ignored: set[tuple[object, ...]] = field(default_factory=set)
    # Every error, before any were merged or left unlisted.
    faults: list[tuple[str, Finding]] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    ranges: list[FailingRange] = field(default_factory=list)

    def of_code(self, code: str) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics.values() if diagnostic.code == code]


class Visit:
    def __init__(self, view: View, page: Page, profile: Profile, ignores: Ignores) -> None:
        self.view = view
        self.explainer = Explainer(view)
        self.seen = Seen(view.tab.viewport)
        # Each diagnostic with an element to box in a picture.
        self.marked: list[tuple[Diagnostic, int]] = []
        # Leaves out the findings that are not to be reported.
        self.sift: Callable[[Rule, list[Finding]], list[Finding]] = lambda rule, findings: findings
        self._page = page
        self._profile = profile
        self._ignores = ignores

    async def judge(self, rules: Sequence[Rule]) -> None:
        view, overflow = self.view, page_overflow.RULE
        if any(request.kind == "Document" and request.main_frame for request in view.tab.journal.failures()):
            rules = [resource_failed.RULE]  # An error page's layout is nobody's concern.
        # Content that slides in as it is scrolled to overflows only until then, so overflow is judged before as well.
        if overflow in rules:
            await self.report(overflow, await page_overflow.judge(view))
        revealed = await view.tab.reveal()
        await require_dependencies(view, blank=False)
        again = revealed and not self.seen.diagnostics
        # Every rule sees the page before any experiment has touched it.
        findings = [(rule, await rule.judge(view)) for rule in rules if rule.judge and (rule is not overflow or again)]
        for rule, found in findings:
            await self.report(rule, found)

    def is_ignored(self, rule: Rule, finding: Finding, file: str | None = None) -> bool:
        return self._ignores.cover(rule.code, finding, self._page, file)

    async def report(self, rule: Rule, findings: list[Finding]) -> None:
        """Adds a diagnostic for each cause."""
        seen, kept, last, findings = self.seen, 0, None, self.sift(rule, findings)
        errors = [each for each in findings if self._profile.severity(rule, each) == "error"]
        seen.faults += [(rule.code, each) for each in errors if not self.is_ignored(rule, each)]
        for index, finding in enumerate(sorted(findings, key=lambda finding: finding.harmless)):
            selector = finding.element["selector"] if finding.element else None
            if self.is_ignored(rule, finding):
                seen.ignored.add((rule.code, finding.key, selector))
                continue
            if kept == MOST_FINDINGS and last:
                last.facts["more"] = len(findings) - index
                last.message += f" {len(findings) - index} more of this code are not listed."
                break
            cause = await self.explainer.explain(finding)
            location = cause.span.location if cause.span else None
            key = (rule.code, finding.key, location or selector)
            if location and self.is_ignored(rule, finding, location.file):
                seen.ignored.add(key)
                seen.faults = [fault for fault in seen.faults if fault[1] is not finding]
                continue
            affected = {"affected": selector} if cause.selector not in (None, selector) else {}
            diagnostic = Diagnostic(
                severity=self._profile.severity(rule, finding),
                source=rule.source,
                code=rule.code,
                message=finding.message,
                viewport=str(seen.viewport),
                profile_key=self._profile.key,
                selector=cause.selector or selector,
                location=location,
                excerpt=cause.span.excerpt if cause.span else None,
                facts=finding.facts | cause.facts | affected | {"viewports": [str(seen.viewport)]},
                suggestion=cause.suggestion or finding.suggestion,
            )
            kept, last = kept + 1, seen.diagnostics.setdefault(key, diagnostic)
            if finding.element:
                self.marked.append((last, finding.element["id"]))


async def view_of(tab: Tab, page: Page, ignores: Ignores, *, offline: bool) -> View:
    """The loaded page, once it is known to be one that can be judged."""
    view = View(tab, await tab.probe("basics"), offline=offline)
    await require_no_overlay(tab)
    await require_dependencies(view, blank=False)
    if view.basics["contentType"] not in ("text/html", "application/xhtml+xml") and not tab.journal.failures():
        raise InputError(f"{page.name} is not an HTML page: the server sent {view.basics['contentType']}.")
    if ignores.selectors and (bad := await tab.probe("setIgnoredSelectors", ignores.selectors)):
        raise InputError(f"An ignore in the settings has the selector {bad[0]!r}, which is not valid CSS.")
    for _ in range(BLANK_RETRIES):
        if not await blank_page.judge(view):
            return view
        await tab.settle()
    await require_dependencies(view, blank=True)
    return view

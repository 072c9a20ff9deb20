"""Judges one page: visits it on each viewport, runs the rules, and adds the findings up."""

import asyncio
import contextlib
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from uiproof.browser.cdp import ProtocolError, TargetGoneError
from uiproof.browser.pool import Pool
from uiproof.browser.tab import RestlessError, Tab, UnreachableError
from uiproof.browser.viewport import Viewport
from uiproof.errors import InputError, UnavailableError
from uiproof.judge import profiles
from uiproof.judge.cause.explain import Explainer
from uiproof.judge.dependencies import require_dependencies
from uiproof.judge.ignores import Ignores
from uiproof.judge.pictures import take_pictures
from uiproof.judge.profiles import Profile
from uiproof.judge.sweep import failing_ranges
from uiproof.rules import Finding, Rule, View, all_rules, blank_page, page_overflow, page_unresponsive
from uiproof.verdict import Diagnostic, Picture, Target, Verdict, conclude, shorten
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import digest
from uiproof.workspace.targets import LocalPage, Page

# Of one rule on one viewport. The last one kept says how many more there are.
MOST_FINDINGS = 12
# Judging a large page is our own work and may take longer than the page had to load.
JUDGING_TIME_FACTOR = 5
BUSY_SCRIPT_SECONDS = 2
# Work outside the page's clock (workers, WebAssembly, decoding) gets this many more turns before a page is blank.
BLANK_RETRIES = 12

T = TypeVar("T")


@dataclass
class Seen:
    """What one visit found. Diagnostics are keyed by their cause."""

    diagnostics: dict[tuple[object, ...], Diagnostic] = field(default_factory=dict)
    ignored: set[tuple[object, ...]] = field(default_factory=set)
    pictures: list[Picture] = field(default_factory=list)
    ranges: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Judged:
    verdict: Verdict
    pictures: list[Picture] = field(default_factory=list)


class _LoadTimeoutError(Exception):
    def __init__(self, viewport: Viewport) -> None:
        self.viewport = viewport


class Inspection:
    def __init__(self, pool: Pool, page: Page, profile: Profile, ignores: Ignores, *, pictures: bool = False) -> None:
        self._pool = pool
        self._page = page
        self._profile = profile
        self._ignores = ignores
        self._pictures = pictures
        self._source: Site | str = page.site() if isinstance(page, LocalPage) else page.url
        self._files: dict[str, bytes] = {}

    async def run(self) -> Judged:
        try:
            try:
                visits = await self._visit_all()
            except TargetGoneError:
                # The browser may have died for another page's sake, so this one gets a second chance.
                visits = await self._visit_all()
        except UnavailableError as error:
            return self._unavailable(error)
        except UnreachableError as error:
            message = f"{self._page.name} could not be loaded: {error}."
            return self._unavailable(
                UnavailableError("TARGET_UNREACHABLE", message, "Start its server, then run again.")
            )
        except (TargetGoneError, ProtocolError) as error:
            return self._unavailable(
                UnavailableError("BROWSER_UNAVAILABLE", f"The check broke off: {shorten(str(error), 200)}.")
            )
        merged: dict[tuple[object, ...], Diagnostic] = {}
        for seen in visits:
            for key, diagnostic in seen.diagnostics.items():
                if key in merged and merged[key].severity <= diagnostic.severity:
                    merged[key].facts["viewports"] += diagnostic.facts["viewports"]
                else:
                    merged[key] = diagnostic
        ignored = {key for seen in visits for key in seen.ignored}
        verdict = conclude(self._target(), profiles.VERSION, list(merged.values()), ignored=len(ignored))
        same = {id(diagnostic): merged[key] for seen in visits for key, diagnostic in seen.diagnostics.items()}
        pictures = [picture for seen in visits for picture in seen.pictures]
        for picture in pictures:
            picture.boxes = [(same[id(diagnostic)], box) for diagnostic, box in picture.boxes]
        return Judged(verdict, pictures)

    async def _visit_all(self) -> list[Seen]:
        profile = self._profile
        rules = list(all_rules().values())
        first, *others = profile.viewports
        try:
            visits = await together(
                [self._visit(first, rules, profile.sweep), *(self._visit(other, rules) for other in others)]
            )
            for start, end in visits[0].ranges:
                seen = visits[0]
                if not start <= first.width <= end:
                    # A script may have sized things for the first width, so only a fresh load is evidence.
                    seen = await self._visit(Viewport(start, first.height, mobile=True), [page_overflow.RULE])
                    visits.append(seen)
                for diagnostic in seen.diagnostics.values():
                    if diagnostic.code == page_overflow.RULE.code:
                        diagnostic.facts["failing_widths"] = [start, end]
                        diagnostic.message += f" It overflows from {start} to {end}px."
        except _LoadTimeoutError as late:
            return [await self._blame_timeout(late.viewport)]
        return visits

    async def _visit(self, viewport: Viewport, rules: Sequence[Rule], sweep: tuple[int, int] | None = None) -> Seen:
        async with self._pool.tab(self._source, viewport) as tab:
            limit = asyncio.timeout(tab.timeout * JUDGING_TIME_FACTOR)
            try:
                async with limit:
                    await tab.load()
                    return await self._judge(tab, rules, sweep)
            except RestlessError as reason:
                return await self._unresponsive(
                    tab, page_unresponsive.restless(str(reason), tab.journal.last_disturbance)
                )
            except TimeoutError:
                if limit.expired():
                    raise _timed_out(
                        f"Judging the page took more than {tab.timeout * JUDGING_TIME_FACTOR:g} s."
                    ) from None
                raise _LoadTimeoutError(viewport) from None
            finally:
                self._files |= tab.mount.served if tab.mount else {}

    async def _judge(self, tab: Tab, rules: Sequence[Rule], sweep: tuple[int, int] | None) -> Seen:
        view = await self._view(tab)
        explainer, seen = Explainer(view), Seen()
        marked: list[tuple[Diagnostic, int]] = []
        if any(request.kind == "Document" and request.main_frame for request in tab.journal.failures()):
            rules = [all_rules()["RESOURCE_FAILED"]]  # An error page's layout is nobody's concern.
        # Content that slides in as it is scrolled to overflows only until then, so overflow is also judged first.
        if page_overflow.RULE in rules:
            marked += await self._report(seen, page_overflow.RULE, await page_overflow.judge(view), view, explainer)
        overflows = bool(seen.diagnostics)
        revealed = await tab.reveal()
        await require_dependencies(view, blank=False)
        findings = [
            (rule, await rule.judge(view))
            for rule in rules
            if rule is not page_overflow.RULE or (revealed and not overflows)
        ]
        for rule, found in findings:
            marked += await self._report(seen, rule, found, view, explainer)
        if self._pictures:
            seen.pictures = await take_pictures(tab, marked)
        if sweep and view.fits_screen and page_overflow.RULE in rules:
            seen.ranges = await failing_ranges(
                tab, *sweep, overflows_now=any(key[0] == page_overflow.RULE.code for key in seen.diagnostics)
            )
        return seen

    async def _view(self, tab: Tab) -> View:
        view = View(tab, await tab.probe("basics"), offline=self._pool.offline)
        await require_dependencies(view, blank=False)
        if view.basics["contentType"] not in ("text/html", "application/xhtml+xml") and not tab.journal.failures():
            raise InputError(f"{self._page.name} is not an HTML page: the server sent {view.basics['contentType']}.")
        if self._ignores.selectors and (bad := await tab.probe("setIgnoredSelectors", self._ignores.selectors)):
            raise InputError(f"An ignore in the settings has the selector {bad[0]!r}, which is not valid CSS.")
        for _ in range(BLANK_RETRIES):
            if not await blank_page.judge(view):
                return view
            await tab.settle()
        await require_dependencies(view, blank=True)
        return view

    async def _report(
        self, seen: Seen, rule: Rule, findings: list[Finding], view: View, explainer: Explainer
    ) -> list[tuple[Diagnostic, int]]:
        """Adds a diagnostic for each cause, and returns the elements to box in a picture."""
        marked, kept, diagnostic = [], 0, None
        for index, finding in enumerate(sorted(findings, key=lambda finding: finding.harmless)):
            selector = finding.element["selector"] if finding.element else None
            if self._ignores.cover(rule.code, finding, self._page):
                seen.ignored.add((rule.code, finding.key, selector))
                continue
            if kept == MOST_FINDINGS and diagnostic:
                diagnostic.facts["more"] = len(findings) - index
                diagnostic.message += f" {len(findings) - index} more of this code are not listed."
                break
            cause = await explainer.explain(finding)
            location = cause.span.location if cause.span else None
            key = (rule.code, finding.key, location or selector)
            if self._ignores.cover(rule.code, finding, self._page, location.file if location else None):
                seen.ignored.add(key)
                continue
            kept += 1
            affected = {"affected": selector} if cause.selector not in (None, selector) else {}
            diagnostic = seen.diagnostics.setdefault(
                key,
                Diagnostic(
                    severity=self._profile.severity(rule, finding),
                    source=rule.source,
                    code=rule.code,
                    message=finding.message,
                    viewport=str(view.tab.viewport),
                    profile_key=self._profile.key,
                    selector=cause.selector or selector,
                    location=location,
                    excerpt=cause.span.excerpt if cause.span else None,
                    facts=finding.facts | cause.facts | affected | {"viewports": [str(view.tab.viewport)]},
                    suggestion=cause.suggestion or finding.suggestion,
                ),
            )
            if finding.element:
                marked.append((diagnostic, finding.element["id"]))
        return marked

    async def _blame_timeout(self, viewport: Viewport) -> Seen:
        async with self._pool.tab(self._source, viewport) as tab:
            frames = None
            with contextlib.suppress(RestlessError):
                frames = await tab.find_busy_script(BUSY_SCRIPT_SECONDS)
            if not frames:
                raise _timed_out(
                    f"The page did not finish loading within {tab.timeout:g} s, and no script is to blame."
                )
            return await self._unresponsive(tab, page_unresponsive.frozen(tab.timeout, frames))

    async def _unresponsive(self, tab: Tab, finding: Finding) -> Seen:
        tab.journal.left_traces = True
        seen, view = Seen(), View(tab, {"encoding": "utf-8"}, offline=self._pool.offline)
        # A frozen tab cannot be asked for a file's text, so only our own server's files can be located.
        finding.frames = finding.frames if tab.mount else []
        await self._report(seen, page_unresponsive.RULE, [finding], view, Explainer(view))
        if not seen.diagnostics:
            raise _timed_out("The page never came to rest, so no other rule could run.")
        return seen

    def _target(self) -> Target:
        return Target("page", self._page.name, digest(self._files) if self._files else None)

    def _unavailable(self, error: UnavailableError) -> Judged:
        diagnostic = Diagnostic(
            severity="error",
            source="infrastructure",
            code=error.code,
            message=str(error),
            profile_key=self._profile.key,
            suggestion=error.suggestion,
        )
        return Judged(conclude(self._target(), profiles.VERSION, [diagnostic], unavailable=True))


def _timed_out(message: str) -> UnavailableError:
    return UnavailableError("CHECK_TIMED_OUT", message, "Run again, or allow more time with --timeout.")


async def together(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Like gather, but the first failure also ends the other jobs."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

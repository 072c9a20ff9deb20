"""Judges one page: visits it on each viewport, and adds the visits up to a verdict."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from uiproof.browser.cdp import ProtocolError, TargetGoneError
from uiproof.browser.debugger import find_busy_script
from uiproof.browser.pool import Pool
from uiproof.browser.tab import RestlessError, Tab, UnreachableError
from uiproof.browser.viewport import Viewport
from uiproof.errors import UnavailableError
from uiproof.judge import profiles
from uiproof.judge.apps import Apps, UnbuiltError
from uiproof.judge.ignores import Ignores
from uiproof.judge.login import Login
from uiproof.judge.pictures import take_pictures
from uiproof.judge.profiles import Profile
from uiproof.judge.sweep import FailingRange, failing_ranges, layout_starts
from uiproof.judge.visit import Seen, Visit, view_of
from uiproof.rules import Finding, Rule, View, page_overflow, page_unresponsive
from uiproof.verdict import Diagnostic, Picture, Target, Verdict, conclude, diagnostic_of, shorten
from uiproof.workspace.built import OUT
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import digest
from uiproof.workspace.targets import LocalPage, Page

# Judging a large page is our own work and may take longer than the page had to load.
JUDGING_TIME_FACTOR = 5
BUSY_SCRIPT_SECONDS = 2

NOT_THE_PAGE = (UnavailableError, UnreachableError, TargetGoneError, ProtocolError)

T = TypeVar("T")


@dataclass
class Mishaps:
    """What may have kept a job's inspections from seeing the page as it is."""

    missed: set[Path] = field(default_factory=set)
    crashed: bool = False


@dataclass(frozen=True)
class Bench:
    """What every inspection of a run shares."""

    pool: Pool
    profile: Profile
    ignores: Ignores
    # Selectors whose content and behaviour the user allows a task to change.
    may_change: tuple[str, ...] = ()
    # No request leaves any tab, whatever the settings say.
    sealed: bool = False
    apps: Apps = field(default_factory=Apps)
    # A model may have written some of the files, so an app's own tools run in the sandbox.
    confined: bool = False
    login: Login | None = None
    mishaps: Mishaps | None = None


@dataclass
class Judged:
    verdict: Verdict
    pictures: list[Picture] = field(default_factory=list)
    # Those that the page loaded.
    files: list[Path] = field(default_factory=list)


class Inspection:
    def __init__(self, bench: Bench, page: Page, *, site: Site | None = None, pictures: bool = False) -> None:
        """`site` stands in for the files on disk, to judge a copy."""
        self.bench = bench
        self.page = page
        self.source: Site | str = site or (page.site() if isinstance(page, LocalPage) else page.url)
        self.visits: list[Seen] = []
        # The bytes that the verdict belongs to, by their names within the served root.
        self.files: dict[str, bytes] = {}
        self.pictures = pictures

    async def run(self) -> Judged:
        judged = await self._judge()
        if self.bench.login:
            self.bench.login.redact(judged.verdict.diagnostics)
        return judged

    async def _judge(self) -> Judged:
        try:
            self.visits = await with_second_chance(self._visit_all)
        except UnbuiltError as error:
            return Judged(self._unbuilt(error), files=self._paths())
        except NOT_THE_PAGE as error:
            return Judged(self.unavailable(error), files=self._paths())
        merged: dict[tuple[object, ...], Diagnostic] = {}
        for seen in self.visits:
            for key, diagnostic in seen.diagnostics.items():
                if key in merged and (merged[key].severity == "error" or diagnostic.severity == "warning"):
                    merged[key].facts["viewports"] += diagnostic.facts["viewports"]
                else:
                    merged[key] = diagnostic
        ignored = {key for seen in self.visits for key in seen.ignored}
        verdict = conclude(self._target(), profiles.VERSION, list(merged.values()), ignored=len(ignored))
        if isinstance(self.source, Site) and self.source.app:
            verdict.stages["compile"] = "passed"
            # What stops an app's script explains its blank page, so it comes first.
            verdict.diagnostics.sort(key=lambda found: found.code != "JS_ERROR")
        same = {id(diagnostic): merged[key] for seen in self.visits for key, diagnostic in seen.diagnostics.items()}
        pictures = [picture for seen in self.visits for picture in seen.pictures]
        for picture in pictures:
            picture.boxes = [(same[id(diagnostic)], box) for diagnostic, box in picture.boxes]
        return Judged(verdict, pictures, self._paths())

    def unavailable(self, error: Exception) -> Verdict:
        if isinstance(error, UnreachableError):
            message = f"{self.page.name} could not be loaded: {error}."
            error = UnavailableError("TARGET_UNREACHABLE", message, "Start its server, then run again.")
        if not isinstance(error, UnavailableError):
            error = UnavailableError("BROWSER_UNAVAILABLE", f"The check broke off: {shorten(str(error), 200)}.")
        diagnostic = diagnostic_of(error, self.bench.profile.key)
        return conclude(self._target(), profiles.VERSION, [diagnostic], unavailable=True)

    @contextlib.asynccontextmanager
    async def tab(self, viewport: Viewport, *, sealed: bool = False) -> AsyncIterator[Tab]:
        bench = self.bench
        async with _noting_crashes(bench), bench.apps.ready(self.source, confined=bench.confined) as (source, built):
            if built and isinstance(self.source, Site):
                self.files |= built.sources
                if built.faults:
                    raise UnbuiltError(built, built.faults)
            async with limited_tab(bench.pool, source, viewport, sealed=sealed or bench.sealed) as tab:
                tab.dark, tab.locale, tab.built = bench.profile.dark, bench.profile.locale, built
                if built:
                    tab.journal.is_proxied = built.is_proxied
                if bench.login:
                    await bench.login.enter(tab)
                try:
                    yield tab
                finally:
                    if bench.mishaps and tab.mount:
                        bench.mishaps.missed.update(tab.mount.site.root / name for name in list(tab.mount.missed))
                    served = tab.mount.served if tab.mount else {}
                    self.files |= {name: content for name, content in served.items() if not name.startswith(OUT)}

    def rules(self) -> list[Rule]:
        return self.bench.profile.rules()

    async def load(self, tab: Tab) -> Visit:
        await tab.load()
        return self._begin(await view_of(tab, self.page, self.bench.ignores, offline=self.bench.pool.offline))

    async def _visit_all(self) -> list[Seen]:
        profile, rules = self.bench.profile, self.rules()
        first, *others = profile.viewports
        visits = await together(
            [self._visit(first, rules, profile.sweep), *(self._visit(each, rules) for each in others)]
        )
        ranges = visits[0].ranges
        own = next((each for each in ranges if each.first <= first.width <= each.last), None)
        # Where only the same elements stick out again, the entries for the first viewport stand for that range too.
        alike = [own, *(each for each in ranges if each is not own and each.culprits <= own.culprits)] if own else []
        _name_ranges(visits[0], alike)
        for each in [each for each in ranges if each not in alike]:
            # A script may have sized things for the first width, so only a fresh load is evidence.
            visits.append(await self._visit(Viewport(each.first, first.height, mobile=True), [page_overflow.RULE]))
            _name_ranges(visits[-1], [each])
        return visits

    async def _visit(self, viewport: Viewport, rules: Sequence[Rule], sweep: tuple[int, int] | None = None) -> Seen:
        with contextlib.suppress(TimeoutError):
            async with self.tab(viewport) as tab:
                try:
                    visit = await self.load(tab)
                    if self.bench.login:
                        await self.bench.login.confirm(tab)
                    await visit.judge(rules)
                    await self._finish(visit, sweep if visit.view.fits_screen else None)
                except RestlessError as reason:
                    return await self._unresponsive(
                        tab, page_unresponsive.restless(str(reason), tab.journal.last_disturbance)
                    )
                return visit.seen
        async with self.tab(viewport) as tab:
            if not (frames := await find_busy_script(tab, BUSY_SCRIPT_SECONDS)):
                raise timed_out(f"The page did not come to rest within {tab.timeout:g} s, and no script is to blame.")
            return await self._unresponsive(tab, page_unresponsive.frozen(tab.timeout, frames))

    async def _finish(self, visit: Visit, sweep: tuple[int, int] | None) -> None:
        tab = visit.view.tab
        if self.pictures:
            visit.seen.pictures = await take_pictures(tab, visit.marked)
        if sweep:
            visit.seen.ranges = await failing_ranges(tab, await layout_starts(tab, *sweep), sweep[1], self._at_width)

    async def _at_width(self, tab: Tab, width: int) -> None:
        """Called at the first width of each layout that the sweep visits."""

    async def _unresponsive(self, tab: Tab, finding: Finding) -> Seen:
        tab.journal.left_traces = True
        visit = self._begin(View(tab, {"encoding": "utf-8"}, offline=self.bench.pool.offline))
        # A frozen tab cannot be asked for a file's text, so only our own server's files can be located.
        finding.frames = finding.frames if tab.mount else []
        await visit.report(page_unresponsive.RULE, [finding])
        if not visit.seen.diagnostics:
            raise timed_out("The page never came to rest, so no other rule could run.")
        return visit.seen

    def _unbuilt(self, error: UnbuiltError) -> Verdict:
        verdict = conclude(self._target(), profiles.VERSION, error.diagnostics())
        verdict.stages |= {"compile": "failed", "render": "skipped"}
        return verdict

    def _begin(self, view: View) -> Visit:
        return Visit(view, self.page, self.bench.profile, self.bench.ignores)

    def _paths(self) -> list[Path]:
        return (
            [Path(os.path.normpath(self.source.root / name)) for name in self.files]
            if isinstance(self.source, Site)
            else []
        )

    def _target(self) -> Target:
        kind = "route" if isinstance(self.page, LocalPage) and self.page.is_route else "page"
        return Target(kind, self.page.name, digest(self.files) if self.files else None)


@contextlib.asynccontextmanager
async def limited_tab(pool: Pool, source: Site | str, viewport: Viewport, *, sealed: bool) -> AsyncIterator[Tab]:
    """A tab, within the time allowed for judging."""
    async with pool.tab(source, viewport, sealed=sealed) as tab:
        seconds = tab.timeout * JUDGING_TIME_FACTOR
        limit = asyncio.timeout(seconds)
        try:
            async with limit:
                yield tab
        except TimeoutError:
            if limit.expired():
                raise timed_out(f"Judging the page took more than {seconds:g} s.") from None
            raise


@contextlib.asynccontextmanager
async def _noting_crashes(bench: Bench) -> AsyncIterator[None]:
    try:
        yield
    except (TargetGoneError, UnavailableError) as error:
        if bench.mishaps and getattr(error, "code", "BROWSER_UNAVAILABLE") == "BROWSER_UNAVAILABLE":
            bench.mishaps.crashed = True
        raise


def _name_ranges(seen: Seen, ranges: list[FailingRange]) -> None:
    for diagnostic in seen.of_code(page_overflow.RULE.code) if ranges else ():
        diagnostic.facts["failing_widths"] = sorted([each.first, each.last] for each in ranges)
        spans = " and ".join(f"from {first} to {last}px" for first, last in diagnostic.facts["failing_widths"])
        diagnostic.message += f" It overflows {spans}."


def timed_out(message: str) -> UnavailableError:
    return UnavailableError("CHECK_TIMED_OUT", message, "Run again, or allow more time with --timeout.")


async def with_second_chance(work: Callable[[], Awaitable[T]]) -> T:
    """The browser may have been killed, or have died for another page's sake."""
    try:
        return await work()
    except TargetGoneError:
        return await work()


async def together(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Like gather, but the first failure also ends the other jobs."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

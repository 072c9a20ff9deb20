"""An inspection that also records what a person can reach, so that two versions can be compared."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING

from uiproof.browser.recording import Recording
from uiproof.browser.tab import Tab
from uiproof.browser.viewport import Viewport
from uiproof.errors import InputError
from uiproof.judge.compare.inventory import Inventory, take_inventory
from uiproof.judge.compare.outside import Outside
from uiproof.judge.inspection import Bench, Inspection, Judged
from uiproof.judge.visit import Visit
from uiproof.workspace.site import Site
from uiproof.workspace.targets import LocalPage

if TYPE_CHECKING:
    from uiproof.judge.compare.replay import Player

# Both versions are read at this page time, which is past the longest that loading and scrolling take.
READING_MS = 12_000


class Survey(Inspection):
    judged: Judged

    def __init__(self, bench: Bench, page: LocalPage, site: Site, epoch_ms: int, *, pictures: bool = False) -> None:
        super().__init__(bench, page, site=site, pictures=pictures)
        self.site = site
        self.epoch_ms = epoch_ms
        self.inventories: dict[Viewport, Inventory] = {}
        # At the first width of each layout between the viewports.
        self.swept: dict[int, Inventory] = {}
        self.explorations: dict[Viewport, Player] = {}
        self.recording = Recording()
        self.interactive = False
        self.has_dormant_content = False
        self.outside = Outside()
        self.encoding = "utf-8"
        # No request leaves any of its tabs; other sites' files come from the recording.
        self.fenced = False

    async def take(self) -> "Survey":
        self.judged = await self.run()
        return self

    def of(self, site: Site, *, fenced: bool = False) -> "Survey":
        """The same survey, of other files. Fenced, they get from other sites only what these ones got."""
        assert isinstance(self.page, LocalPage)
        other = Survey(self.bench, self.page, site, self.epoch_ms, pictures=self.pictures)
        if fenced:
            other.fenced, other.recording = True, self.recording
        return other

    @property
    def loaded(self) -> dict[Path, bytes]:
        return {path: content for name, content in self.files.items() if (path := self.site.path(name))}

    def inventory_for(self, viewport: Viewport) -> Inventory | None:
        """A width between the viewports shows what the first width of its layout does."""
        start = max((start for start in self.swept if start <= viewport.width), default=None)
        return self.inventories.get(viewport) or (None if start is None else self.swept[start])

    def errors_of(self, *codes: str) -> int:
        return sum(error.code in codes for error in self.judged.verdict.errors)

    async def load(self, tab: Tab) -> Visit:
        await tab.pin_date(self.epoch_ms)
        try:
            visit = await super().load(tab)
        finally:
            self.outside.note(tab.journal, loading=True)
        self.encoding = visit.view.basics["encoding"]
        if self.bench.may_change and (bad := await tab.probe("setChangeable", self.bench.may_change)):
            raise InputError(f"--may-change has the selector {bad[0]!r}, which is not valid CSS.")
        return visit

    @contextlib.asynccontextmanager
    async def tab(self, viewport: Viewport, *, sealed: bool = False) -> AsyncIterator[Tab]:
        async with super().tab(viewport, sealed=sealed or self.fenced) as tab:
            if sealed or self.fenced:
                await self.recording.play_in(tab)
            try:
                yield tab
            finally:
                self.outside.note(tab.journal, loading=False)

    @contextlib.asynccontextmanager
    async def reopen(self, viewport: Viewport) -> AsyncIterator[Visit]:
        """The page once more, in a tab that no request can leave, so that anything on it may be pressed."""
        async with self.tab(viewport, sealed=True) as tab:
            tab.journal.confirms = True
            yield await self.load(tab)

    async def without_scripts(self, viewport: Viewport) -> Inventory:
        """What the markup and the styles alone show."""
        async with self.tab(viewport, sealed=True) as tab:
            # An app shows nothing without its scripts, or else is not ours to serve.
            if tab.built or not tab.mount:
                return Inventory([])
            # Our own scripts still run, which switching scripts off in the browser would prevent.
            tab.mount.policy = "script-src 'none'"
            await tab.load()
            return await take_inventory(tab)

    async def _finish(self, visit: Visit, sweep: tuple[int, int] | None) -> None:
        tab = visit.view.tab
        if tab.viewport in self.bench.profile.viewports:
            await tab.advance_to(READING_MS)
            self.inventories[tab.viewport] = await take_inventory(tab)
            self.has_dormant_content |= bool(await tab.probe("dormant"))
            self.interactive |= await tab.probe("hasInteractions")
            await self.recording.add(tab)
        await super()._finish(visit, sweep)

    async def _at_width(self, tab: Tab, width: int) -> None:
        self.swept[width] = self.inventories[tab.viewport] if width == tab.viewport.width else await take_inventory(tab)

"""A warm browser with a bounded number of tabs."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine
from dataclasses import dataclass
from urllib.parse import urlsplit

from uiproof.browser.cdp import ProtocolError, Session, TargetGoneError
from uiproof.browser.discover import find_browser
from uiproof.browser.process import DEAD_PROXY, BrowserProcess
from uiproof.browser.scripts import REPORT_BINDING, page_script
from uiproof.browser.server import DOMAIN, FileServer
from uiproof.browser.tab import Tab
from uiproof.browser.viewport import Viewport
from uiproof.errors import UnavailableError
from uiproof.workspace.fence import port_of
from uiproof.workspace.site import Site

# A renderer keeps some memory from every page, so it is replaced now and then.
MOST_VISITS_PER_TAB = 40
RESET_LIMIT_SECONDS = 2


@dataclass
class _Slot:
    """A browser context with its one tab."""

    browser: BrowserProcess
    context_id: str
    target_id: str
    session: Session
    sealed: bool
    # How many crashes the pool had seen when this was opened.
    crashes: int
    visits: int = 0

    def dispose(self) -> None:
        self.browser.connection.browser.send("Target.disposeBrowserContext", browserContextId=self.context_id)


class Pool:
    def __init__(
        self, *, browser: str | None, offline: bool, tabs: int, timeout: float, logged_in: bool = False
    ) -> None:
        self.offline = offline
        self._logged_in = logged_in
        self._setting = browser
        self._timeout = timeout
        self._capacity = asyncio.Semaphore(tabs)
        self._starting = asyncio.Lock()
        self._process: BrowserProcess | None = None
        self._server = FileServer()
        self._idle: list[_Slot] = []
        self._crashes = 0
        self._resets: set[asyncio.Task[None]] = set()

    async def browser(self) -> BrowserProcess:
        """The running browser, started anew if it has died."""
        async with self._starting:
            if self._process and self._process.connection.browser.gone:
                self._stop_browser()
            if not self._process:
                process = BrowserProcess(
                    find_browser(self._setting).path, offline=self.offline, logged_in=self._logged_in
                )
                try:
                    await process.connect()
                except BaseException:
                    process.kill()
                    raise
                self._process = process
            return self._process

    def warm_up(self) -> None:
        """Starts the browser without waiting for it. If that fails, the first tab will say so."""

        async def start() -> None:
            with contextlib.suppress(UnavailableError):
                await self.browser()

        if not self._process:
            self._in_background(start())

    @contextlib.asynccontextmanager
    async def tab(self, source: Site | str, viewport: Viewport, *, sealed: bool = False) -> AsyncIterator[Tab]:
        """A clean tab, ready to load a local site or a URL. From a sealed one no request leaves."""
        sealed = sealed or self.offline
        await self._capacity.acquire()
        slot, reusable = None, False
        try:
            if isinstance(source, str):
                # A URL keeps its origin from visit to visit, so only a new context is clean.
                parts = urlsplit(source)
                host = parts.netloc.rpartition("@")[2]
                slot = await self._open(host if parts.port else f"{host}:{port_of(source)}", sealed=sealed)
                yield self._tab(slot, source, viewport)
            else:
                slot = await self._local_slot(sealed=sealed)
                with self._server.mount(source) as mount:
                    tab = self._tab(slot, mount.origin + source.address, viewport)
                    tab.mount = mount
                    yield tab
                for command, parameters in tab.resets:
                    slot.session.send(command, **parameters)
                reusable = not tab.journal.left_traces and slot.visits < MOST_VISITS_PER_TAB
        except TargetGoneError:
            # Other renderers may have died too, unreported as yet, and would use up a page's second chance.
            self._crashes += 1
            raise
        finally:
            self._in_background(self._release(slot, reusable=reusable))

    async def close(self) -> None:
        for reset in self._resets:
            reset.cancel()
        await asyncio.gather(*self._resets, return_exceptions=True)
        self._stop_browser()
        self._server.close()

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._resets.add(task)
        task.add_done_callback(self._resets.discard)

    def _stop_browser(self) -> None:
        if self._process:
            self._process.kill()
        self._process = None
        self._idle.clear()

    def _tab(self, slot: _Slot, url: str, viewport: Viewport) -> Tab:
        slot.visits += 1
        return Tab(slot.session, slot.target_id, url, viewport, version=slot.browser.version, timeout=self._timeout)

    async def _local_slot(self, *, sealed: bool) -> _Slot:
        if self._resets and not any(slot.sealed == sealed for slot in self._idle):
            await asyncio.wait(self._resets)  # Far quicker than a new renderer.
        for stale in [slot for slot in self._idle if slot.session.gone or slot.crashes < self._crashes]:
            self._idle.remove(stale)
            stale.dispose()
        if slot := next((slot for slot in reversed(self._idle) if slot.sealed == sealed), None):
            self._idle.remove(slot)
            return slot
        return await self._open(f"*.{DOMAIN}:{self._server.port}", sealed=sealed)

    async def _open(self, own_host: str, *, sealed: bool) -> _Slot:
        browser = await self.browser()
        send = browser.connection.browser.send
        # `<-loopback>` takes away loopback's usual exemption from the proxy.
        fence = {"proxyServer": f"{DEAD_PROXY}:1", "proxyBypassList": f"<-loopback>;{own_host}"} if sealed else {}
        context_id = (await send("Target.createBrowserContext", **fence))["browserContextId"]
        try:
            send("Browser.setDownloadBehavior", behavior="deny", browserContextId=context_id)
            target_id = (await send("Target.createTarget", url="about:blank", browserContextId=context_id))["targetId"]
            attached = await send("Target.attachToTarget", targetId=target_id, flatten=True)
            session = browser.connection.session(attached["sessionId"])
            await asyncio.gather(
                *(session.send(f"{domain}.enable") for domain in ("Inspector", "Page", "Runtime", "Network", "DOM")),
                session.send("DOM.setNodeStackTracesEnabled", enable=True),
                session.send("Emulation.setFocusEmulationEnabled", enabled=True),
                session.send("Runtime.addBinding", name=REPORT_BINDING),
                session.send("Page.addScriptToEvaluateOnNewDocument", source=page_script()),
            )
        except BaseException:
            send("Target.disposeBrowserContext", browserContextId=context_id)
            raise
        return _Slot(browser, context_id, target_id, session, sealed, self._crashes)

    async def _release(self, slot: _Slot | None, *, reusable: bool) -> None:
        try:
            if slot and reusable and await self._wipe(slot):
                self._idle.append(slot)
            elif slot:
                slot.dispose()
        finally:
            self._capacity.release()

    async def _wipe(self, slot: _Slot) -> bool:
        """Clear what a change of origin does not: the window's name, history and cookies."""
        session = slot.session
        with contextlib.suppress(TimeoutError, ProtocolError, TargetGoneError):
            async with asyncio.timeout(RESET_LIMIT_SECONDS):
                await session.send("Page.navigate", url="about:blank")
                await session.send("Runtime.evaluate", expression="window.name = ''")
                await asyncio.gather(
                    session.send("Page.resetNavigationHistory"),
                    slot.browser.connection.browser.send("Storage.clearCookies", browserContextId=slot.context_id),
                )
                session.forget_listeners()
                return True
        return False

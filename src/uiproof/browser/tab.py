"""One visit to a page: load it, let it come to rest, and run probes in it."""

import asyncio
import base64
import contextlib
from collections.abc import Coroutine, Mapping
from typing import Any, TypeVar

from uiproof.browser import scripts
from uiproof.browser.cdp import Json, ProtocolError, Session
from uiproof.browser.interception import Interceptor
from uiproof.browser.journal import Journal
from uiproof.browser.server import Mount
from uiproof.browser.viewport import Viewport
from uiproof.workspace.built import Built

# Page time, not wall time: the clock jumps from timer to timer, and stands still while a request is open.
TIMERS_MS = 5000
AFTERMATH_MS = 600
SCROLL_STEP_MS = 120
SCROLLING_MS = 2400
MOST_SETTLE_ROUNDS = 5

_CLOCK = "window[Symbol.for('uiproof.clock')]"

T = TypeVar("T")


class RestlessError(Exception):
    """The page will never come to rest; the message says why."""


class UnreachableError(Exception):
    """No server answered for the page itself."""


class Tab:
    def __init__(
        self, session: Session, frame_id: str, url: str, viewport: Viewport, *, version: str, timeout: float
    ) -> None:
        self.session = session
        self.url = self.first_url = url
        self.viewport = viewport
        self.timeout = timeout
        # Commands that undo what this visit set up, before the tab is used again.
        self.resets: list[tuple[str, Json]] = [("CSS.disable", {})]
        self.mount: Mount | None = None
        # The sources that the page was made from, where it is not its own.
        self.built: Built | None = None
        self.interceptor = Interceptor(session, self.resets)
        # The reader's preferences.
        self.dark = False
        self.locale: str | None = None
        self.journal = Journal(session, frame_id, url)
        self._frame_id = frame_id
        self._version = version.partition("/")[2]
        self._world: tuple[int, int] | None = None  # The navigation it was made in, and its context.
        self._axe_loaded = False

    async def load(self) -> None:
        """Raises TimeoutError or RestlessError if the page does not come to rest."""
        await self._bounded(self._load())

    async def settle(self, page_ms: int = AFTERMATH_MS) -> None:
        await self._bounded(self._settle(page_ms))

    async def reveal(self) -> bool:
        """Scroll through the page as a reader would, if anything on it waits for that. True if something did."""
        return await self._bounded(self._reveal())

    async def advance_to(self, page_ms: float) -> None:
        """Move the page's clock to a given reading, so that two versions of a page are seen at the same moment."""

        async def advance() -> None:
            requests = len(self.journal.requests)
            await self.probe("nextFrame")
            now = await self.session.send("Runtime.evaluate", expression=f"{_CLOCK}?.now()")
            if await self._advance(max(0, page_ms - _result(now).get("value", 0))):
                await self.probe("nextFrame")
            # The clock knows nothing of import(), by which a router loads its next page.
            if requests != len(self.journal.requests):
                await self._settle(0, aftermath_ms=0)

        await self._bounded(advance())

    async def advance_by(self, page_ms: float) -> None:
        """Let requests finish and this much page time pass, and no more: what shows only briefly is still there."""

        async def advance() -> None:
            journal = self.journal
            for step in (page_ms, 0):
                navigations, requests = journal.navigations, len(journal.requests)
                try:
                    await self._advance(step)
                    await self.probe("nextFrame")
                except ProtocolError:
                    if navigations == journal.navigations and journal.loaded:
                        raise
                if journal.loaded and (navigations, requests) == (journal.navigations, len(journal.requests)):
                    return

        await self._bounded(advance())

    async def reload(self) -> None:
        navigations = self.journal.navigations
        await self.session.send("Page.reload")
        await self._bounded(self.journal.navigated_since(navigations))
        await self.settle(TIMERS_MS)

    async def repeating_timers(self) -> int:
        reply = await self.session.send("Runtime.evaluate", expression=f"{_CLOCK}?.repeating()")
        return int(_result(reply).get("value", 0))

    async def pin_date(self, epoch_ms: int) -> None:
        """Start the page's clock at this date, and make its keys the same on each visit. Call it before loading."""
        added = await self.session.send(
            "Page.addScriptToEvaluateOnNewDocument", source=f"{_CLOCK}?.repeatFrom({epoch_ms})"
        )
        self.resets.append(("Page.removeScriptToEvaluateOnNewDocument", added))

    async def fill_storage(self, entries: dict[str, str]) -> None:
        """Call it before loading. Storage can be written only from its origin, so an empty page stands there first."""
        empty = f"{self.journal.origin}/uiproof-storage"

        def answer(event: Json) -> bool:
            if ours := event["request"]["url"] == empty:
                headers = [{"name": "Content-Type", "value": "text/html"}]
                self.session.send(
                    "Fetch.fulfillRequest",
                    requestId=event["requestId"],
                    responseCode=200,
                    responseHeaders=headers,
                    body="",
                )
            return bool(ours)

        await self.interceptor.add(answer)
        await self.session.send("Page.navigate", url=empty)
        await self._bounded(self.journal.navigated_since(0))
        store = {"securityOrigin": self.journal.origin, "isLocalStorage": True}
        for key, value in entries.items():
            await self.session.send("DOMStorage.setDOMStorageItem", storageId=store, key=key, value=value)
        self.journal.requests.clear()
        self.journal.navigations = 0

    async def listeners(self, *, handlers: bool = False) -> list[Json]:
        """The page's event listeners, on the window and on every node. With `handlers`, each holds its source text."""
        found = []
        # The protocol describes handlers only for an object that is in a group.
        group = {"objectGroup": "listeners"} if handlers else {}
        for name in ("window", "document"):
            handle = _result(await self.session.send("Runtime.evaluate", expression=name, **group))["objectId"]
            reply = await self.session.send("DOMDebugger.getEventListeners", objectId=handle, depth=-1, pierce=True)
            found += reply["listeners"]
        return found

    async def probe_nodes(self, name: str, values: Mapping[int, object]) -> None:
        """Call a probe with a list of values, and then the node of each. The keys are the protocol's backend ids."""
        context = await self._context()
        nodes = [
            self.session.send("DOM.resolveNode", backendNodeId=each, executionContextId=context) for each in values
        ]
        # A node in a frame of another origin has no handle here, and one that has just gone has none at all.
        found = {
            node["object"]["objectId"]: value
            for node, value in zip(await asyncio.gather(*nodes, return_exceptions=True), values.values(), strict=True)
            if isinstance(node, dict) and "objectId" in node["object"]
        }
        handles = [{"value": list(found.values())}, *({"objectId": each} for each in found)]
        call = {"functionDeclaration": f"uiproof.{name}", "executionContextId": context, "arguments": handles}
        _result(await self.session.send("Runtime.callFunctionOn", **call))

    async def probe(self, name: str, *arguments: object) -> Any:
        reply = await self._call(name, arguments, returnByValue=True)
        return reply.get("value")

    async def node_id(self, element: int) -> int:
        """The protocol's id for an element that a probe has described."""
        reply = await self._call("element", (element,))
        return int((await self.session.send("DOM.requestNode", objectId=reply["objectId"]))["nodeId"])

    async def body_of(self, url: str) -> str | bytes | None:
        """What a server answered the page with."""
        request = next((each for each in self.journal.requests.values() if url in (each.url, each.final_url)), None)
        try:
            if request and request.id:
                reply = await self.session.send("Network.getResponseBody", requestId=request.id)
            else:
                # It came before we were listening.
                reply = await self.session.send("Page.getResourceContent", frameId=self._frame_id, url=url)
        except ProtocolError:
            return None
        body = reply["body" if "body" in reply else "content"]
        return base64.b64decode(body) if reply["base64Encoded"] else str(body)

    async def download(self, url: str) -> bytes | None:
        """A file that the page did not ask for, fetched as its developer tools would."""
        options = {"disableCache": False, "includeCredentials": True}
        reply = await self.session.send("Network.loadNetworkResource", frameId=self._frame_id, url=url, options=options)
        parts: list[bytes] = []
        while handle := reply["resource"].get("stream"):
            part = await self.session.send("IO.read", handle=handle, size=2**23)
            parts.append(base64.b64decode(part["data"]) if part.get("base64Encoded") else part["data"].encode())
            if part["eof"]:
                self.session.send("IO.close", handle=handle)
                return b"".join(parts)
        return None

    async def load_axe(self) -> None:
        if not self._axe_loaded:
            await self._evaluate(scripts.axe(), await self._context())
            self._axe_loaded = True

    async def resize(self, viewport: Viewport) -> None:
        await self.session.send(
            "Emulation.setDeviceMetricsOverride",
            width=viewport.width,
            height=viewport.height,
            screenWidth=viewport.width,
            screenHeight=viewport.height,
            deviceScaleFactor=1,
            mobile=viewport.mobile,
        )

    async def screenshot(self, clip: Json | None = None, image_format: str = "jpeg") -> bytes:
        area = {"clip": clip | {"scale": 1}, "captureBeyondViewport": True} if clip else {}
        quality = {"quality": 80} if image_format == "jpeg" else {}
        reply = await self.session.send("Page.captureScreenshot", format=image_format, **quality, **area)
        return base64.b64decode(reply["data"])

    async def _load(self) -> None:
        send, mobile = self.session.send, self.viewport.mobile
        device = "Linux; Android 10; K" if mobile else "X11; Linux x86_64"
        agent = f"Mozilla/5.0 ({device}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{self._version}"
        language = {"acceptLanguage": self.locale} if self.locale else {}
        send("Emulation.setUserAgentOverride", userAgent=f"{agent} {'Mobile ' * mobile}Safari/537.36", **language)
        if self.locale:
            await send("Emulation.setLocaleOverride", locale=self.locale)
            self.resets.append(("Emulation.setLocaleOverride", {}))
        if self.dark:
            send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
            self.resets.append(("Emulation.setEmulatedMedia", {}))
        send("Emulation.setTouchEmulationEnabled", enabled=mobile)
        await self.resize(self.viewport)
        outcome = await send("Page.navigate", url=self.url)
        if error := outcome.get("errorText"):
            # An error status with an empty body also ends here, but that is an answer.
            if not any(request.status and request.status >= 400 for request in self.journal.requests.values()):
                raise UnreachableError(error.removeprefix("net::"))
            return
        await self._settle(TIMERS_MS)

    async def _settle(self, page_ms: int, aftermath_ms: int = AFTERMATH_MS) -> None:
        """Frames and timers feed each other (observers, transition ends), so they take turns until neither moves."""
        journal = self.journal
        rounds, navigations = 0, None
        while rounds < MOST_SETTLE_ROUNDS:
            await journal.quiet(self.timeout / 2)
            if navigations not in (None, journal.navigations):
                rounds, page_ms = 0, TIMERS_MS
            navigations, requests = journal.navigations, len(journal.requests)
            try:
                moved = await self.probe("nextFrame")
                # The last round ends on a frame, so that no animation is left half way.
                last = rounds == MOST_SETTLE_ROUNDS - 1
                fired = 0 if last else await self._advance(aftermath_ms if rounds else page_ms)
            except ProtocolError:
                if navigations == journal.navigations and journal.loaded:
                    raise
                continue  # The page navigated under the probe; the next round meets the new one.
            if navigations == journal.navigations and journal.loaded:
                rounds += 1
                if not moved and not fired and requests == len(journal.requests):
                    return
            elif journal.stalled:
                return

    async def _reveal(self) -> bool:
        stops = await self.probe("prepareReveal", "scroll" in self.journal.listens)
        if stops is None:
            return False
        for stop in range(stops):
            await self.probe("scrollToStop", stop)
            await self._advance(min(SCROLL_STEP_MS, SCROLLING_MS / stops))
        await self._settle(AFTERMATH_MS)
        return True

    async def _advance(self, page_ms: float) -> int:
        """Move the page's clock, which waits for every request. Returns the number of timers that fired."""
        fired = 0
        while True:
            await self.journal.quiet(self.timeout / 2)
            call = f"{_CLOCK}?.advance({page_ms})"
            reply = await self.session.send("Runtime.evaluate", expression=call, awaitPromise=True, returnByValue=True)
            step = _result(reply).get("value") or {"fired": 0, "done": True}
            fired += int(step["fired"])
            if step["done"]:
                return fired
            page_ms = step["left"]

    async def _bounded(self, work: Coroutine[None, None, T]) -> T:
        task = asyncio.create_task(work)
        try:
            ends: list[asyncio.Future[Any]] = [task, self.journal.restless]
            await asyncio.wait(ends, timeout=self.timeout, return_when=asyncio.FIRST_COMPLETED)
            if self.journal.restless.done():
                raise RestlessError(self.journal.restless.result())
            if not task.done():
                raise TimeoutError
            return task.result()
        finally:
            await cancel(task)

    async def _context(self) -> int:
        navigation = self.journal.navigations
        if not self._world or self._world[0] != navigation:
            made = await self.session.send("Page.createIsolatedWorld", frameId=self._frame_id, worldName="uiproof")
            self.session.send("DOM.getDocument", depth=0)
            await self._evaluate(scripts.probes(), made["executionContextId"])
            self._world, self._axe_loaded = (navigation, made["executionContextId"]), False
        return self._world[1]

    async def _evaluate(self, source: str, context: int) -> None:
        _result(await self.session.send("Runtime.evaluate", expression=source, contextId=context))

    async def _call(self, name: str, arguments: tuple[object, ...], **options: bool) -> Json:
        return _result(
            await self.session.send(
                "Runtime.callFunctionOn",
                functionDeclaration=f"uiproof.{name}",
                executionContextId=await self._context(),
                arguments=[{"value": argument} for argument in arguments],
                awaitPromise=True,
                **options,
            )
        )


def _result(reply: Json) -> Json:
    if details := reply.get("exceptionDetails"):
        raise ProtocolError(details.get("exception", {}).get("description", details["text"]))
    result: Json = reply["result"]
    return result


async def cancel(task: "asyncio.Task[Any]") -> None:
    task.cancel()
    await asyncio.wait([task])
    with contextlib.suppress(asyncio.CancelledError):
        task.exception()

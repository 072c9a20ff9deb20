"""Judges a page in someone else's browser as it stands: no load, no resize, and no clock of ours."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable

from uiproof.browser.cdp import Json, Session
from uiproof.browser.journal import Request
from uiproof.browser.tab import Tab
from uiproof.browser.viewport import Viewport
from uiproof.judge.apps import project_behind
from uiproof.judge.inspection import JUDGING_TIME_FACTOR, Bench, Inspection, timed_out
from uiproof.judge.visit import Seen, view_of
from uiproof.workspace.targets import RemotePage

# The browser tells a new listener of what has been thrown and logged so far.
EVENTS = (
    *("Runtime.executionContextCreated", "Runtime.exceptionThrown", "Runtime.exceptionRevoked"),
    *("Runtime.consoleAPICalled", "CSS.styleSheetAdded"),
)
KINDS = {"navigation": "Document", "script": "Script", "img": "Image", "fetch": "Fetch", "xmlhttprequest": "XHR"}

Call = Callable[[str, Json], Awaitable[Json]]


class Borrowed:
    """A protocol session that another library holds."""

    def __init__(self, call: Call) -> None:
        self.session = Session(self, "")
        self._call = call
        self._numbers = itertools.count(1)
        self._calls: set[asyncio.Task[None]] = set()

    def write(self, session_id: str, method: str, params: Json) -> int:
        number = next(self._numbers)

        async def relay() -> None:
            try:
                self.session.receive({"id": number, "result": await self._call(method, params) or {}})
            except Exception as error:
                self.session.receive({"id": number, "error": {"message": str(error)}})

        self._calls.add(task := asyncio.create_task(relay()))
        task.add_done_callback(self._calls.discard)
        return number


class LiveInspection(Inspection):
    def __init__(self, bench: Bench, url: str, session: Session, timeout: float) -> None:
        super().__init__(bench, RemotePage(url))
        self._url, self._session, self._timeout = url, session, timeout

    async def _visit_all(self) -> list[Seen]:
        try:
            async with asyncio.timeout(self._timeout * JUDGING_TIME_FACTOR), self._attached() as tab:
                visit = self._begin(await view_of(tab, self.page, self.bench.ignores, offline=False))
                await visit.judge(self.rules())
                return [visit.seen]
        except TimeoutError:
            raise timed_out("The page did not answer in time.") from None

    @contextlib.asynccontextmanager
    async def _attached(self) -> AsyncIterator[Tab]:
        send = self._session.send
        frame = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        tab = Tab(self._session, frame, self._url, Viewport.of_size(0, 0), version="", timeout=self._timeout)
        tab.journal.loaded, tab.built = True, project_behind(self._url)
        await asyncio.gather(*(send(f"{domain}.enable") for domain in ("Page", "Runtime", "DOM")))
        facts = await tab.probe("history")
        tab.viewport = Viewport(facts["width"], facts["height"], mobile=facts["mobile"])
        for number, (url, initiator, status) in enumerate(facts["requests"]):
            kind = KINDS.get(initiator) or ("Stylesheet" if url.partition("?")[0].endswith(".css") else "Other")
            if status:
                tab.journal.requests[str(number)] = Request(
                    "", url, kind, "GET", True, {"type": "other"}, status=status
                )
        await tab.probe("nextFrame")
        yield tab

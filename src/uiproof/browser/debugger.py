"""Loading a page under the debugger, to learn what only a paused script can tell."""

import asyncio
import time
from collections.abc import Callable

from uiproof.browser.cdp import Json
from uiproof.browser.journal import Position
from uiproof.browser.tab import Tab, cancel


async def on_pause(tab: Tab, listener: Callable[[Json, list[Position]], object]) -> None:
    """Attach the debugger. The listener gets each pause with its stack, and must resume if the page is to go on."""
    urls: dict[str, str] = {}

    def paused(event: Json) -> None:
        places = [(frame["functionName"], frame["location"]) for frame in event["callFrames"]]
        stack = [
            Position(urls.get(at["scriptId"], ""), at["lineNumber"], at.get("columnNumber", 0), name)
            for name, at in places
        ]
        listener(event, [position for position in stack if position.url.startswith("http")])

    tab.session.on("Debugger.scriptParsed", lambda script: urls.update({script["scriptId"]: script["url"]}))
    tab.session.on("Debugger.paused", paused)
    tab.journal.left_traces = True
    await tab.session.send("Debugger.enable")


async def find_busy_script(tab: Tab, seconds: float) -> list[Position]:
    """Load the page, and say where it runs for `seconds` without yielding; nowhere if it does not."""
    stacks: asyncio.Queue[list[Position]] = asyncio.Queue()
    await on_pause(tab, lambda _, stack: stacks.put_nowait(stack))
    await tab.session.send("Debugger.setBreakpointsActive", active=False)  # Passes over `debugger` statements.

    async def use() -> None:
        await tab.load()
        await tab.reveal()

    visit, deadline = asyncio.create_task(use()), time.monotonic() + 2 * seconds
    try:
        # A page that is only slow still answers between its tasks.
        while (await asyncio.wait([tab.session.send("Runtime.evaluate", expression="0")], timeout=seconds))[0]:
            if (await asyncio.wait([visit], timeout=0.05))[0] or time.monotonic() > deadline:
                return []
        tab.session.send("Debugger.pause")
        async with asyncio.timeout(seconds):
            return await stacks.get()
    except TimeoutError:
        return []
    finally:
        await cancel(visit)

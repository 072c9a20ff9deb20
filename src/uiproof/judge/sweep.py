"""Finds the widths between the viewports at which a page overflows."""

import math
import re

from uiproof.browser.tab import Tab
from uiproof.browser.viewport import Viewport

# Layout that a script or a container query drives has no breakpoints to read.
COMMON_WIDTHS = (480, 600, 768, 1024, 1280)
RESIZE_DEBOUNCE_MS = 500
_LENGTH = re.compile(r"(?:(min|max)-(?:device-)?width\s*:\s*)?([\d.]+)(px|r?em)")


async def failing_ranges(tab: Tab, narrowest: int, widest: int, *, overflows_now: bool) -> list[tuple[int, int]]:
    """Resizes the tab, so it comes last. Within one layout the narrowest screen is the hardest, so that is tried."""
    known = {tab.viewport.width: await tab.probe("overflowAmount") if overflows_now else 0}

    async def overflow_at(width: int) -> int:
        if width not in known:
            await tab.resize(Viewport(width, tab.viewport.height, mobile=True))
            known[width] = await tab.probe("overflowAmount")
            if "resize" in tab.journal.listens:
                await tab.settle(RESIZE_DEBOUNCE_MS)
                known[width] = await tab.probe("overflowAmount")
        return int(known[width]) if known[width] > 1 else 0

    starts = sorted(
        {narrowest, tab.viewport.width, *(width for width in await _breakpoints(tab) if narrowest < width < widest)}
    )
    ranges: list[tuple[int, int]] = []
    for start, following in zip(starts, [*starts[1:], widest + 1], strict=True):
        if not (excess := await overflow_at(start)):
            continue
        # Most often something has a fixed width, and the page fits as soon as the screen is that wide.
        failing, sound = start, following
        guesses = [following - 1, start + excess - 1, start + excess - 2]
        while sound - failing > 1:
            width = next((guess for guess in guesses if failing < guess < sound), (failing + sound) // 2)
            failing, sound = (width, sound) if await overflow_at(width) else (failing, width)
        first = ranges.pop()[0] if ranges and ranges[-1][1] == start - 1 else start
        ranges.append((first, failing))
    return ranges


async def _breakpoints(tab: Tab) -> set[int]:
    """The first width of each layout that the page has."""
    media = await tab.probe("mediaConditions")
    conditions: list[str] = media["conditions"]
    if media["opaque"]:
        await tab.session.send("CSS.enable")
        conditions += [query["text"] for query in (await tab.session.send("CSS.getMediaQueries"))["medias"]]
    widths = set(COMMON_WIDTHS if "container" in conditions or "resize" in tab.journal.listens else ())
    for condition in set(conditions):
        if "orientation" in condition:
            widths.add(tab.viewport.height + 1)
        for bound, number, unit in _LENGTH.findall(condition) if "width" in condition else ():
            pixels = float(number) * (1 if unit == "px" else 16)
            widths |= {math.ceil(pixels)} if bound != "max" else set()
            widths |= {math.floor(pixels) + 1} if bound != "min" else set()
    return widths

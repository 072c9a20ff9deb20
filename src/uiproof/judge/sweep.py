"""Finds the widths between the viewports at which a page overflows."""

import math
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from uiproof.browser.tab import Tab
from uiproof.browser.viewport import Viewport

# Layout that a script or a container query drives has no breakpoints to read.
COMMON_WIDTHS = (480, 600, 768, 1024, 1280)
RESIZE_DEBOUNCE_MS = 500
_LENGTH = re.compile(r"(?:(min|max)-(?:device-)?width\s*:\s*)?([\d.]+)(px|r?em)")


@dataclass(frozen=True)
class FailingRange:
    first: int
    last: int
    # The names of the elements that stick out at the first width.
    culprits: frozenset[str]


async def show_at(tab: Tab, width: int, *, mobile: bool = True) -> None:
    """Resize the tab, and let the page answer if it listens for that."""
    await tab.resize(Viewport(width, tab.viewport.height, mobile))
    if "resize" in tab.journal.listens:
        await tab.settle(RESIZE_DEBOUNCE_MS)


async def edge_of_failure(fails: Callable[[int], Awaitable[object]], failing: int, sound: int, *guesses: int) -> int:
    """The failing width that lies next to a sound one, between the two given."""
    while abs(sound - failing) > 1:
        low, high = sorted((failing, sound))
        width = next((guess for guess in guesses if low < guess < high), (low + high) // 2)
        failing, sound = (width, sound) if await fails(width) else (failing, width)
    return failing


async def layout_starts(tab: Tab, narrowest: int, widest: int) -> list[int]:
    """The first width of each of the page's layouts. Within one layout, the narrowest screen is the hardest."""
    return sorted({narrowest, tab.viewport.width, *(n for n in await _breakpoints(tab) if narrowest < n < widest)})


async def failing_ranges(
    tab: Tab, starts: list[int], widest: int, at_start: Callable[[Tab, int], Awaitable[None]]
) -> list[FailingRange]:
    """Resizes the tab, so it comes last."""
    shown = tab.viewport.width

    async def overflow_at(width: int) -> int:
        nonlocal shown
        if width != shown:
            await show_at(tab, shown := width)
        excess: int = await tab.probe("overflowAmount")
        return excess if excess > 1 else 0

    ranges: list[FailingRange] = []
    for start, following in zip(starts, [*starts[1:], widest + 1], strict=True):
        excess = await overflow_at(start)
        await at_start(tab, start)
        if not excess:
            continue
        if ranges and ranges[-1].last == start - 1:
            begun = ranges.pop()
        else:
            begun = FailingRange(start, start, frozenset(await tab.probe("overflowingNames")))
        # Most often something has a fixed width, and the page fits as soon as the screen is that wide.
        last = await edge_of_failure(
            overflow_at, start, following, following - 1, start + excess - 1, start + excess - 2
        )
        ranges.append(replace(begun, last=last))
    return ranges


async def _breakpoints(tab: Tab) -> set[int]:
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

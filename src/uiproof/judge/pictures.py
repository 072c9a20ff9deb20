"""Screenshots of a view, with the box of each finding."""

from uiproof.browser.tab import Tab
from uiproof.verdict import Diagnostic, Picture

TALLEST_PX = 6000
WIDEST_SCREENS = 3
MOST_CLOSE_UPS = 6


async def take_pictures(tab: Tab, marked: list[tuple[Diagnostic, int]]) -> list[Picture]:
    """The whole page, then what a person sees with each error scrolled into view."""
    viewport = tab.viewport
    pictures = []
    frame = await tab.probe("pageFrame", [element for _, element in marked])
    for diagnostic, element in [pair for pair in marked if pair[0].severity == "error"][:MOST_CLOSE_UPS]:
        if diagnostic.code in ("CONTENT_CLIPPED", "TEXT_OVERLAP", "CONTROL_OBSCURED") or frame["height"] > TALLEST_PX:
            seen = await tab.probe("showElement", element)
            image = await tab.screenshot()
            pictures.append(
                Picture(str(viewport), image, seen["width"], seen["height"], [(diagnostic, seen["box"])], close_up=True)
            )
    await tab.probe("showTop")
    width = min(frame["width"], max(viewport.width * WIDEST_SCREENS, frame["screenWidth"]))
    height = min(max(frame["height"], viewport.height), TALLEST_PX)
    # A right-to-left page overflows to the left, and its content is at the right end.
    left = max(0, frame["screenLeft"] + frame["screenWidth"] - width)
    image = await tab.screenshot({"x": left, "y": 0, "width": width, "height": height})
    boxes = [
        (diagnostic, [x - left, y, w, h]) for (diagnostic, _), (x, y, w, h) in zip(marked, frame["boxes"], strict=True)
    ]
    screen = (frame["screenLeft"] - left, frame["screenWidth"])
    return [Picture(str(viewport), image, width, height, boxes, screen=screen), *pictures]

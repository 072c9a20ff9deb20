"""Text or a field lies where no scrolling brings it into view.

It is cut off by a box or by the screen's edge, or stays behind another box. Ellipses, line clamps, carousels, tickers,
closed drawers, boxes with a "more" control and text meant for screen readers are not faults.

```css
.card { height: 100px; overflow: hidden; }
```

Instead, let the box grow or scroll.

```css
.card { min-height: 100px; }
```
"""

from uiproof.rules._base import Finding, Rule, View, and_others
from uiproof.verdict import quote


async def judge(view: View) -> list[Finding]:
    if not view.fits_screen:
        return []
    width = view.tab.viewport.width
    findings = []
    for cut in await view.tab.probe("clipped"):
        frame = cut["frame"]["name"] + and_others(cut["count"]) if cut["frame"] else "the screen"
        findings.append(
            Finding(
                f"At {width}px, {quote(cut['text'])} is cut off at the {cut['side']} edge of {frame}; "
                f"{cut['pixels']}px cannot be scrolled to.",
                "Let the content wrap, or let its container grow or scroll.",
                cut["element"],
                {"clipped_px": cut["pixels"], "side": cut["side"]} | ({} if cut["frame"] else {"by_screen": True}),
                count=cut["count"],
                text=cut["text"],
                defect=(cut["defect"], ("wide" if cut["axis"] == "x" else "tall", "displaced", "clipping")),
            )
        )
    for hidden in await view.tab.probe("coveredText"):
        cover = hidden["cover"]
        findings.append(
            Finding(
                f"At {width}px, {quote(hidden['text'])} stays behind {cover['name']} at every scroll position.",
                f"Leave room for {cover['name']}, or move it off the text.",
                hidden["element"],
                {"covered_by": cover["selector"]},
                text=hidden["text"],
                defect=(hidden["defect"], ("covering", "displaced", "tall")),
            )
        )
    return findings


RULE = Rule("CONTENT_CLIPPED", "error", "browser-layout", __name__, judge)

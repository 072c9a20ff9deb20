"""Text is printed over other text, or runs in under another box.

Neither can be read. Only the letters count: tight leading, badges, floating labels, watermarks, popups and content that
scrolls clear of a sticky header are not faults.

```css
.intro { height: 48px; }
```

Instead, let boxes take the room that their text needs.

```css
.intro { min-height: 48px; }
```
"""

from uiproof.rules._base import Finding, Rule, View, and_others
from uiproof.verdict import quote


async def judge(view: View) -> list[Finding]:
    if not view.fits_screen:
        return []
    findings = []
    for overlap in await view.tab.probe("overlaps"):
        upper, lower = overlap["element"], overlap["other"]
        verb = "is printed over" if overlap["how"] == "printed" else "covers"
        what = f"{quote(overlap['text'], 30)} in {upper['name']} {verb} "
        what += f"{quote(overlap['otherText'], 30)} in {lower['name']}"
        if overlap["sameText"]:
            what = f"the lines of {quote(overlap['text'])} in {upper['name']} run into each other"
        findings.append(
            Finding(
                f"At {view.tab.viewport.width}px, {what}{and_others(overlap['count'])}.",
                "Give each text its own room: let the boxes grow, wrap or stack.",
                upper | {"ignoredBy": upper["ignoredBy"] + lower["ignoredBy"]},
                {"other": lower["selector"]},
                count=overlap["count"],
                text=overlap["text"],
                defect=(overlap["defect"], ("tall", "displaced", "covering", "wide")),
            )
        )
    return findings


RULE = Rule("TEXT_OVERLAP", "error", "browser-layout", __name__, judge)

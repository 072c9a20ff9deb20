"""A link, button or field cannot be pressed, because something else takes the tap wherever the page is scrolled.

Modals, popups, bars that can be dismissed and controls that scroll clear are not faults.

```css
.backdrop { position: fixed; inset: 0; opacity: 0; }
```

Instead, let taps through a layer that is closed or only decorates, and leave room for fixed bars.

```css
.backdrop { position: fixed; inset: 0; opacity: 0; pointer-events: none; }
```
"""

from uiproof.rules._base import Finding, Rule, View, and_others
from uiproof.verdict import quote


async def judge(view: View) -> list[Finding]:
    if not view.fits_screen:
        return []
    findings = []
    for blocked in await view.tab.probe("obscured"):
        control, cover = blocked["element"], blocked["cover"]
        label = f" {quote(blocked['label'], 30)}" if blocked["label"] else ""
        findings.append(
            Finding(
                f"At {view.tab.viewport.width}px, {control['name']}{label}{and_others(blocked['count'])} "
                f"cannot be pressed: {cover['name']} takes the tap.",
                f"Move {cover['name']} off the control, or let taps through it.",
                control | {"ignoredBy": control["ignoredBy"] + cover["ignoredBy"]},
                {"covered_by": cover["selector"]},
                count=blocked["count"],
                text=blocked["label"],
                defect=(
                    blocked["defect"],
                    ("covering", "displaced", "tall") + (() if blocked["coverIsSeen"] else ("unseen cover",)),
                ),
            )
        )
    return findings


RULE = Rule("CONTROL_OBSCURED", "error", "browser-layout", __name__, judge)

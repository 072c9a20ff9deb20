"""A control is under 24 by 24 pixels and close to another (WCAG 2.2 AA, judged by axe-core).

A finger hits the neighbour instead. Links within a sentence are exempt.

```css
.toolbar button { width: 16px; height: 16px; }
```

Instead:

```css
.toolbar button { min-width: 24px; min-height: 24px; }
```
"""

from uiproof.rules._axe import violations
from uiproof.rules._base import Finding, Rule, View


async def judge(view: View) -> list[Finding]:
    findings = []
    for found in await violations(view, "target", "target-size"):
        element, data = found["element"], found["data"]
        size = f" ({data['width']:g}x{data['height']:g}px)" if "width" in data else ""
        findings.append(
            Finding(
                f"{element['name']}{size} is too small to press so close to another control.",
                "Make it at least 24x24px, or move its neighbours away.",
                element,
                key=element["name"],
            )
        )
    return findings


RULE = Rule("TARGET_TOO_SMALL", "warning", "axe-core", __name__, judge)

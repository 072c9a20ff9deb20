"""Text is painted smaller than 11px, counting transforms and zoom.

Most people cannot read it without zooming. Superscripts, subscripts and decoration are left out.

```css
.note { font-size: 8px; }
```

Instead:

```css
.note { font-size: 0.75rem; }
```
"""

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote

SMALLEST_PX = 11


async def judge(view: View) -> list[Finding]:
    findings = []
    for small in await view.tab.probe("smallText", SMALLEST_PX):
        element, size = small["element"], round(small["size"], 1)
        findings.append(
            Finding(
                f"{quote(small['text'], 24)} in {element['name']} is painted at {size:g}px.",
                f"Make it at least {SMALLEST_PX}px.",
                element,
                {"size_px": size},
                style=(element["id"], "font-size") if small["fontSize"] < SMALLEST_PX else None,
            )
        )
    return findings


RULE = Rule("TEXT_TOO_SMALL", "warning", "browser-layout", __name__, judge)

"""The page is wider than the screen, so it scrolls or pans sideways.

People must drag every line into view, and a phone may shrink the whole page to fit. Content that scrolls inside its own
container is fine. Desktop scrollbars take up room, as they do on Windows, so `width: 100vw` overflows a long page.

```css
.card { width: 480px; }
```

Instead, let the box shrink, wrap or scroll by itself. `overflow: hidden` on the page only cuts the content off.

```css
.card { width: 480px; max-width: 100%; }
```
"""

from uiproof.rules._base import Finding, Rule, View, and_others


async def judge(view: View) -> list[Finding]:
    if not view.fits_screen:
        return []
    overflow = await view.tab.probe("overflow")
    findings = []
    first, others = overflow["culprits"][:1], overflow["culprits"][1:]
    for culprit in [*first, *(other for other in others if other["pixels"] > 1)]:
        pixels, name = culprit["pixels"], culprit["element"]["name"]
        findings.append(
            Finding(
                f"The page is {overflow['pixels']}px wider than a {view.tab.viewport.width}px screen"
                + ("." if abs(pixels - overflow["pixels"]) <= 1 else f"; this cause alone would make it {pixels}px."),
                f"{name}{and_others(culprit['count'])} sticks out: let it shrink, wrap, or scroll in a container.",
                culprit["element"],
                {"overflow_px": overflow["pixels"], "element_overflow_px": pixels},
                count=culprit["count"],
                defect=(culprit["defect"], ("wide", "displaced")),
            )
        )
    return findings


RULE = Rule("PAGE_OVERFLOW", "error", "browser-layout", __name__, judge)

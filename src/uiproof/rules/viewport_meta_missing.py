"""A phone does not lay the page out at its own width, because the viewport tag is missing or names another.

The phone draws a desktop page and shrinks it until the text cannot be read. Other layout rules wait on that viewport
until this is mended, since the layout will change.

```html
<meta name="viewport" content="width=1000">
```

Instead:

```html
<meta name="viewport" content="width=device-width, initial-scale=1">
```
"""

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote

TAG = '<meta name="viewport" content="width=device-width, initial-scale=1">'


async def judge(view: View) -> list[Finding]:
    if view.fits_screen:
        return []
    tag, laid_out = view.basics["viewportTag"], view.basics["layoutWidth"]
    cause = f"The viewport tag says {quote(tag['content'], 60)}" if tag else "There is no viewport tag"
    return [
        Finding(
            f"{cause}, so a {view.tab.viewport.width}px phone lays the page out at {laid_out}px and scales it.",
            f"Replace it with {TAG}." if tag else f"Add {TAG} to <head>.",
            tag["element"] if tag else view.basics["head"],
            {"layout_width_px": laid_out},
        )
    ]


RULE = Rule("VIEWPORT_META_MISSING", "error", "browser-layout", __name__, judge)

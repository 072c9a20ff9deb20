"""The page has no main landmark, or several (`app` profile).

```html
<div class="content"><h1>Orders</h1></div>
```

Instead, put the page's own content in one `<main>`.
"""

from uiproof.rules._base import Finding, Rule, View


async def judge(view: View) -> list[Finding]:
    mains = await view.elements("main, [role=main]")
    if len(mains) == 1:
        return []
    message = f"The page has {len(mains)} <main> elements." if mains else "The page has no <main>."
    return [Finding(message, "Put the page's own content in one <main>.", mains[1]["element"] if mains else None)]


RULE = Rule("LANDMARK_MISSING", "error", "browser-structure", __name__, judge, for_apps=True)

"""The page shows a script's error or stack to its users (`app` profile).

```html
<p>TypeError: Cannot read properties of undefined</p>
```

Instead, say in plain words what failed, and what to do.
"""

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote

PATTERN = (
    r"\b(?:Type|Reference|Syntax|Range)Error: .{0,60}|\bat .{0,80}\.[jt]sx?:\d+:\d+|Minified React error"
    r"|Cannot read properties of .{0,40}|Unexpected token .{0,60}JSON|Unexpected end of JSON input"
)


async def judge(view: View) -> list[Finding]:
    advice = "Say in plain words what failed, and mend the cause."
    return [
        Finding(f"{each['element']['name']} shows {quote(each['text'], 80)}.", advice, each["element"])
        for each in await view.tab.probe("textsMatching", PATTERN, "", True)
    ]


RULE = Rule("STACK_TRACE_VISIBLE", "error", "browser-structure", __name__, judge, for_apps=True)

"""The page shows filler, or a value that a script failed to make (`app` profile).

Text in `<code>` and `<pre>` is left alone.

```html
<p>Total: $NaN</p><p>Lorem ipsum dolor sit amet</p>
```

Instead, write the real text, and handle the case that has no value.
"""

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote

FILLER = r"[Ll]orem ipsum|\b(?:TODO|FIXME):|^\s*(?:TBD|[Pp]laceholder(?: text)?|[Cc]oming soon[.!…]*)\s*$|占位文[本字]"
DEBRIS = (
    r"\b(?:undefined|NaN|Invalid Date)\b|^\s*null\s*$|\[object \w+\]|\{\{[^{}]+\}\}|[$€£¥]-?(?:Infinity|∞)|Infinity ?%"
)


async def judge(view: View, pattern: str = f"{FILLER}|{DEBRIS}") -> list[Finding]:
    advice = "Write the real text, or mend the code that makes this value."
    found = [*await view.tab.probe("textsMatching", pattern, "", False), *await view.tab.probe("brokenShapes")]
    return [
        Finding(f"{each['element']['name']} shows {quote(each['text'])}.", advice, each["element"], key=each["text"])
        for each in found
    ]


RULE = Rule("PLACEHOLDER_TEXT", "error", "browser-structure", __name__, judge, for_apps=True)

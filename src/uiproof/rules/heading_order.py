"""The page has no `<h1>` or several, or a heading skips a level (`app` profile).

```html
<h1>Orders</h1><h3>Open</h3>
```

Instead, use `<h2>`, and set its size with CSS.
"""

import itertools
import re

from uiproof.browser.cdp import Json
from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote


async def judge(view: View) -> list[Finding]:
    headings: list[Json] = [
        each | {"level": _level(each)} for each in await view.elements("h1,h2,h3,h4,h5,h6,[role=heading]")
    ]
    tops = [each for each in headings if each["level"] == 1]
    findings = []
    if len(tops) != 1:
        message = f"The page has a second <h1>, {quote(tops[1]['text'])}." if tops else "The page has no <h1>."
        findings.append(Finding(message, "Give each page one <h1>.", tops[1]["element"] if tops else None, key="h1"))
    for before, heading in itertools.pairwise(headings):
        if heading["level"] > before["level"] + 1:
            message = f"{quote(heading['text'])} is an <h{heading['level']}> after an <h{before['level']}>."
            findings.append(Finding(message, f"Make it an <h{before['level'] + 1}>.", heading["element"]))
    return findings


def _level(heading: Json) -> int:
    level = heading["attributes"].get("aria-level", heading["tag"][1:2]).strip()
    return int(level) if re.fullmatch("[1-9][0-9]?", level) else 2


RULE = Rule("HEADING_ORDER", "error", "browser-structure", __name__, judge, for_apps=True)

"""The page called `console.error`, or a `console.assert` failed.

Frameworks report real faults this way, such as an error that they caught for you. Warnings and logs do not count,
except React Router's that no route matches.

```js
load().catch((error) => console.error(error));
```

Instead, mend what the message reports.
"""

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote


async def judge(view: View) -> list[Finding]:
    by_place = {}
    for line in reversed(view.tab.journal.console):
        by_place[tuple(line.frames[:2]) or line.text] = line
    return [
        Finding(
            f"console.error: {quote(view.plain(line.text, 160), 160)}.",
            "Mend what the message reports.",
            frames=line.frames,
        )
        for line in reversed(by_place.values())
    ]


RULE = Rule("CONSOLE_ERROR", "warning", "browser-runtime", __name__, judge)

"""A React button has no handler, or a field has a value and nothing to change it (`app` profile).

No scenario has to use the control. A handler that is there but does the wrong thing is for a scenario to find.

```jsx
<button type="button">Export</button>
```

Instead, make it work, or leave it out.
"""

from uiproof.browser import scripts
from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote


async def judge(view: View) -> list[Finding]:
    await view.tab.session.send("Runtime.evaluate", expression=scripts.handlers())
    return [
        Finding(
            f"{each['element']['name']} {quote(each['label'])} does nothing: it has no handler.",
            "Make it work, or leave it out.",
            each["element"],
        )
        for each in await view.tab.probe("deadControls")
    ]


RULE = Rule("CONTROL_DEAD", "error", "browser-structure", __name__, judge, for_apps=True)

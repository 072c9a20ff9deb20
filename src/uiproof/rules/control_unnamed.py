"""A button, link or field has no accessible name (judged by axe-core).

A screen reader announces only "button", and voice control cannot call it.

```html
<button><svg>…</svg></button>
```

Instead, give it text, a `<label>`, or an `aria-label`.

```html
<button aria-label="Close"><svg>…</svg></button>
```
"""

from uiproof.rules._axe import violations
from uiproof.rules._base import Finding, Rule, View

FIELD_RULES = ("label", "select-name", "aria-input-field-name", "aria-toggle-field-name")
COMMAND_RULES = ("button-name", "link-name", "input-button-name", "summary-name", "aria-command-name")
MEANS = dict.fromkeys(FIELD_RULES, "a <label>") | dict.fromkeys(COMMAND_RULES, "text") | {"area-alt": "alt text"}


async def judge(view: View) -> list[Finding]:
    return [
        Finding(
            f"{found['element']['name']} has no accessible name.",
            f"Give it {MEANS[found['rule']]} or an aria-label.",
            found["element"],
        )
        for found in await violations(view, "name", *MEANS)
    ]


RULE = Rule("CONTROL_UNNAMED", "warning", "axe-core", __name__, judge)

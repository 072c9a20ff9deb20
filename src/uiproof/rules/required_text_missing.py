"""A page does not show a text that the scenario file requires of it.

```json
{"route": "/", "required_text": ["Add expense"]}
```

Instead, show that text, visibly, on a phone and on a desktop.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "REQUIRED_TEXT_MISSING",
    "error",
    "scenario",
    __name__,
    suggestion="Show that text on this page, on a phone and on a desktop.",
)

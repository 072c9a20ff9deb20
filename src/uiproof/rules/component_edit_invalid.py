"""An edit's text is not in the source, or is there more than once (`component`).

Edits apply in order, each to what the one before it left. If one fails, none is applied.

```json
{"type": "replace_exact", "old_text": "div", "new_text": "section"}
```

Instead, quote enough of the source to single out one place.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_EDIT_INVALID",
    "error",
    "backend-contract",
    __name__,
    suggestion="Read the current source, and quote one place in it exactly.",
)

"""A component's or page's name, type or source breaks the contract (`component`).

An import name is PascalCase and unique, whatever the letter case. A type is `page`, `content` or `atomic`. A source is
a Vue single-file component of at most 256 KiB.

```json
{"import_name": "stat-card"}
```

Instead, write `StatCard`.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_FIELD_INVALID",
    "error",
    "backend-contract",
    __name__,
    suggestion="Correct the field, and send the whole candidate again.",
)

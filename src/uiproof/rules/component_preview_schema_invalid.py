"""The preview schema is malformed, or a content component declares no size prop (`component`).

A default that does not fit its prop's type is a warning, and so are presets beyond the ten that are rendered.

```json
{"props": {"title": {"type": "text"}}}
```

Instead, use `string`, `textarea`, `number`, `boolean`, `select` or `json`.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_PREVIEW_SCHEMA_INVALID", "error", "backend-contract", __name__, suggestion="Correct the preview schema."
)

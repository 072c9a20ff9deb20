"""No step of a scenario changed anything that it expects.

Such a scenario would pass on a page whose controls do nothing. So would one that delays or fails a request that the
page never makes.

```json
[{"action": "click", "target": {"role": "button", "name": "Save"}}, {"action": "expect", "text": "Save"}]
```

Instead, expect a result of the steps.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "SCENARIO_PROVES_NOTHING",
    "error",
    "scenario",
    __name__,
    suggestion="What is expected must not show until the steps bring it about.",
)

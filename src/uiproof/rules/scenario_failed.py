"""A scenario's step could not be taken, or its expectation did not hold.

The message names the step, and quotes what was on screen.

```json
{"action": "expect", "text": "$17.50", "within": "Total"}
```

Instead, mend the app, so that the steps lead to that result.
"""

from uiproof.rules._base import Rule

RULE = Rule("SCENARIO_FAILED", "error", "scenario", __name__, suggestion="Mend the app so that this step works.")

"""The same steps show a person something different than they did before (`compare`).

When scripts or markup changed, both versions are used in the same way, on the same clock and random numbers. A lost
handler or a changed rate fails. Renaming, reordering, a control that now works and whatever a mended script now does
all pass.

```js
const TAX = 0.02; // It was 0.2.
```

Instead, change only what the repair needs.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "BEHAVIOUR_CHANGED",
    "error",
    "browser-runtime",
    __name__,
    suggestion="Restore what the control or script did before.",
)

"""Nothing changed, or only comments and white space (`compare`).

A model that says "done" after editing nothing has done nothing. The files that the page loads are compared; git plays
no part.

```css
/* Fixed the overflow. */
```

Instead, change the declaration that the check names.
"""

from uiproof.rules._base import Rule

RULE = Rule("EMPTY_DIFF", "error", "diff", __name__, suggestion="Make a real change at the place that the check names.")

"""A model's change makes the page ask another site for something new (`fix`).

A repair may load only the outside addresses that the page loaded before, so it can neither bring in code nor send data
away. The copy is judged behind a seal, and the request never leaves.

```html
<script src="https://cdn.example/chart.js"></script>
```

Instead, mend the page with the files that it has. If it needs the library, add that yourself.
"""

from uiproof.rules._base import Rule

RULE = Rule("OUTSIDE_URL_ADDED", "error", "gate", __name__, suggestion="Do without that address.")

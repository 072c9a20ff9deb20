"""A viewport is worse than it was before (`compare`).

It has a new or larger layout error, or its text is now squeezed into far less width. Mending the phone at the desktop's
cost is no repair.

```css
.layout { width: 340px; }
```

Instead, scope the change to the widths that failed.

```css
@media (max-width: 700px) { .layout { width: auto; } }
```
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "LAYOUT_REGRESSED",
    "error",
    "browser-layout",
    __name__,
    suggestion="Scope the change to the widths that failed, with a media query.",
)

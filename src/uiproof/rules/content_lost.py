"""Text, a picture or a control that a person could reach before cannot be reached now (`compare`).

It is gone, hidden, cropped, off screen, covered, faded below 2.2:1, shrunk below 11px, or squashed. Hiding what does
not fit is the cheapest way to pass a layout check. Every control is tried first, so content behind a menu, tab or
disclosure that really opens is not lost. Decoration may go.

```css
@media (max-width: 600px) { .timetable { display: none; } }
```

Instead:

```html
<div style="overflow-x: auto"><table class="timetable">…</table></div>
```
"""

from uiproof.rules._base import Rule

RULE = Rule("CONTENT_LOST", "error", "browser-layout", __name__, suggestion="Restore it.")

"""After its props change, the component keeps old content or another size than a fresh one has (`component`).

Each preset's instance is switched to the default state, and compared with the default as freshly mounted. Props named
`initial…` or `default…` may be read once.

```js
const label = ref(props.title);
```

Instead, derive it: `computed(() => props.title)`.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_STATE_LEFT_OVER",
    "warning",
    "component-layout",
    __name__,
    suggestion="Derive what is shown from the props with computed() or watch(), instead of copying them once.",
)

"""The template, script or styles do not compile (`component`).

TypeScript is stripped and not type-checked, as in a Vite build.

```html
<template><p>{{ total + }}</p></template>
```

Instead, mend the line that is named.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_COMPILE_FAILED", "error", "runtime-compile", __name__, suggestion="Mend the source at that place."
)

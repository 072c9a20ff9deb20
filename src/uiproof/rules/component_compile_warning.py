"""The bundler warns of something in the source (`component`).

```js
eval(props.formula);
```

Instead, do what the message says.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_COMPILE_WARNING",
    "warning",
    "runtime-compile",
    __name__,
    suggestion="Mend it if it matters to the component.",
)

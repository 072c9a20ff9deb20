"""The component did not finish mounting within 5 seconds of page time (`component`).

```js
await new Promise(() => {});
```

Instead, let `setup` finish, and show a loading state.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_NOT_READY",
    "error",
    "component-render",
    __name__,
    suggestion="Let setup and every async component finish, without the network.",
)

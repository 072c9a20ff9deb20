"""An import is not allowed, does not exist or leads back to the component, or an asset is missing (`component`).

Allowed are `vue`, `@runtime-kit/NAME.vN`, `@workspace-components/NAME/v/N` and the owner's packages.

```js
import Badge from "./Badge.vue";
```

Instead, publish it and import `@workspace-components/Badge/v/1`.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_DEPENDENCY_INVALID",
    "error",
    "backend-dependency",
    __name__,
    suggestion="Import only vue, @runtime-kit/NAME.vN, @workspace-components/NAME/v/N or an allowed package.",
)

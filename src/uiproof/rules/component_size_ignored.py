"""A content component does not respond to a size prop that it declares (`component`).

It is mounted with two values of each size prop. Some box must then change on that axis.

```html
<script setup>defineProps({ width: Number })</script>
<template><div :style="{ width }">Sales</div></template>
```

Instead, bind the prop with a unit: `:style="{ width: width + 'px' }"`.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_SIZE_IGNORED",
    "warning",
    "component-layout",
    __name__,
    suggestion="Declare the prop, and bind it to the root's style, with a unit if it is a number.",
)

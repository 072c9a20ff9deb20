"""A page, or a page component, reaches beyond its canvas (`component`).

```html
<template><div style="width: 2400px">Agenda</div></template>
```

Instead, use `PageContainer`, or sizes that follow the parent.
"""

from uiproof.rules._base import Finding, Rule, View


async def judge(view: View) -> list[Finding]:
    facts = await view.component_facts()
    if not (sides := facts["beyondFrame"]):
        return []
    canvas = f"{facts['frame']['right']}x{facts['frame']['bottom']}"
    amounts = " and ".join(f"{each['pixels']}px at the {each['side']}" for each in sides)
    overflow = dict.fromkeys(("left", "top", "right", "bottom"), 0) | {each["side"]: each["pixels"] for each in sides}
    return [
        Finding(
            f"The content exceeds the {canvas} canvas by {amounts}.",
            "Show less, or make it smaller, so that it fits the page.",
            max(sides, key=lambda each: each["pixels"])["element"],
            {"overflow_px": overflow, "canvas": canvas},
        )
    ]


RULE = Rule("COMPONENT_EXCEEDS_CANVAS", "warning", "component-layout", __name__, judge)

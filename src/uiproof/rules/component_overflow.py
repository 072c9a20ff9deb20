"""Content spills out of a content or atomic component's root, or the root is wider than its frame (`component`).

What is positioned or transformed, such as a menu or a badge, may leave the root.

```html
<div style="height: 40px"><p v-for="n in 9">Row {{ n }}</p></div>
```

Instead, let the root grow, or let the content wrap or scroll.
"""

from uiproof.rules._base import Finding, Rule, View


async def judge(view: View) -> list[Finding]:
    facts = await view.component_facts()
    # The frame's height is free.
    wide = [(each, "its frame") for each in facts["flowBeyondFrame"] if each["side"] in ("left", "right")]
    sides = {
        each["side"]: (each, what) for each, what in [*wide, *((each, "the root") for each in facts["beyondRoot"])]
    }
    return [
        Finding(
            f"{each['element']['name']} sticks out of {what} by {each['pixels']}px at the {side}.",
            "Let the root grow, or let the content shrink, wrap or scroll.",
            each["element"],
            {"side": side, "overflow_px": each["pixels"]},
            key=side,
        )
        for side, (each, what) in sides.items()
    ]


RULE = Rule("COMPONENT_OVERFLOW", "warning", "component-layout", __name__, judge)

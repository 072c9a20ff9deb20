"""An image, drawing or `<object>` has no text alternative (judged by axe-core).

A screen reader skips it or reads out its file name.

```html
<img src="team.jpg">
```

Instead, describe it, or mark it as decoration with `alt=""`.

```html
<img src="team.jpg" alt="The team outside the workshop">
```
"""

from uiproof.rules._axe import violations
from uiproof.rules._base import Finding, Rule, View

AXE_RULES = ("image-alt", "input-image-alt", "role-img-alt", "svg-img-alt", "object-alt")


async def judge(view: View) -> list[Finding]:
    return [
        Finding(
            f"{found['element']['name']} has no text alternative.",
            'Add alt text, or alt="" if it is decoration.' if "image-alt" in found["rule"] else "Add an aria-label.",
            found["element"],
        )
        for found in await violations(view, "image", *AXE_RULES)
    ]


RULE = Rule("IMAGE_ALT_MISSING", "warning", "axe-core", __name__, judge)

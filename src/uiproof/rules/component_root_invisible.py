"""The component has no root, or shows nothing (`component`).

Every scenario must show something, so a dialog's schema opens it. It is only a warning if it shows and then goes, as
a toast does, or if it is white on white. A link that shows once it has the focus counts as shown.

```html
<template><div v-if="open">Saved</div></template>
```

Instead, give `open` the default `true` in the preview schema.
"""

from uiproof.rules import blank_page
from uiproof.rules._base import Finding, Rule, View


async def judge(view: View) -> list[Finding]:
    facts = await view.component_facts()
    # A divider or a plain backdrop is no page, but it is a component.
    if facts["marks"] and facts["camouflaged"]:
        advice = "Check that its colour classes exist in the theme, or give it a background."
        return [Finding("All of its text has the colour of what is behind it.", advice, facts["root"], harmless=True)]
    if facts["marks"] or not await blank_page.judge(view):
        return []
    rect = facts["rect"]
    size = {"width": rect["right"] - rect["left"], "height": rect["bottom"] - rect["top"]}
    said = (
        f"{facts['root']['name']} is {size['width']}x{size['height']}px" if facts["root"] else "it has no root element"
    )
    return [
        Finding(
            f"The component shows nothing: {said}.",
            "Make it visible, or give it the props, slots and mocks that it needs in the preview schema.",
            facts["root"],
            {"roots": facts["roots"], **size, "visible": False},
        )
    ]


RULE = Rule("COMPONENT_ROOT_INVISIBLE", "error", "component-layout", __name__, judge)

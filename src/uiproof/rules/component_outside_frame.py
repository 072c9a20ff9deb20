"""All of the component lies outside the frame that it was given (`component`).

```css
.card { position: absolute; left: -2000px; }
```

Instead, let its parent place it.
"""

from uiproof.rules._base import Finding, Rule, View


async def judge(view: View) -> list[Finding]:
    facts = await view.component_facts()
    if not facts["marks"] or facts["shownArea"]:
        return []
    rect = facts["inkRect"]
    return [
        Finding(
            f"The component lies wholly outside its frame, at x {rect['left']}, y {rect['top']}.",
            "Remove the offset, margin or transform that moves it away.",
            facts["root"],
            {"root_rect": rect, "frame_rect": facts["frame"], "intersection_area": 0},
        )
    ]


RULE = Rule("COMPONENT_OUTSIDE_FRAME", "error", "component-layout", __name__, judge)

"""Text is too faint against its background: under 4.5:1, or 3:1 for large text (WCAG 2 AA, judged by axe-core).

It is hard to read in sunlight or with weak sight. Text over a picture cannot be judged and is left out. Over a
gradient, text is reported only if it is too faint against every one of its colours.

```css
.terms { color: #b8bcc2; }
```

Instead:

```css
.terms { color: #4b5563; }
```
"""

from uiproof.rules._axe import violations
from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote


async def judge(view: View) -> list[Finding]:
    findings = []
    for found in await violations(view, "contrast", "color-contrast"):
        element, data = found["element"], found["data"]
        bound = "at most " if data.get("gradient") else ""
        findings.append(
            Finding(
                f"{quote(found['label'], 24)} in {element['name']} has contrast {bound}{data['contrastRatio']}:1 "
                f"({data['fgColor']} on {data['bgColor']}); it needs {data['expectedContrastRatio']}.",
                "Darken the text or lighten its background, or the reverse.",
                element,
                {"ratio": data["contrastRatio"], "foreground": data["fgColor"], "background": data["bgColor"]},
                style=(element["id"], "color") if found["faded"] is None else (found["faded"], "opacity"),
            )
        )
    return findings


RULE = Rule("LOW_CONTRAST", "warning", "axe-core", __name__, judge)

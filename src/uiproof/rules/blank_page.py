"""The page shows nothing: no text, picture, drawing or control, or only a spinner.

Usually a script mounted nowhere, or the class that was to reveal the content is never set. Nothing need have thrown.

```js
document.querySelector("#app")?.append(view); // The element is #root.
```

Instead, mount on an element that exists, and make content visible by default.
"""

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote

# A few small shapes that never stop moving are a loading indicator, not a drawing.
MOST_SPINNER_SHAPES = 2
LARGEST_SPINNER_AREA = 100 * 100


async def judge(view: View) -> list[Finding]:
    blank = await view.tab.probe("blank")
    if not blank:
        return []
    small = blank["shapes"] <= MOST_SPINNER_SHAPES and blank["largestShape"] <= LARGEST_SPINNER_AREA
    if blank["shapes"] and not (small and blank["moving"] and (blank["text"] or blank["emptyMount"])):
        return []
    name = blank["element"]["name"]
    if blank["text"] is None:
        finding = Finding(
            f"The page shows nothing: {name} is empty.", f"Check that a script renders into {name}.", blank["element"]
        )
        if missed := view.tab.journal.missed_lookups:
            finding.suggestion = f"A script looks for {quote(missed[0].text)}, which is not there."
            finding.frames = missed[0].frames
        return [finding]
    return [
        Finding(
            f"The page shows nothing: it holds {quote(blank['text'])}, but that is never visible.",
            "Make the content visible, or mend the script that should reveal it.",
            blank["element"],
            defect=(blank["defect"], ("hidden", "displaced")),
        )
    ]


RULE = Rule("BLANK_PAGE", "error", "browser-layout", __name__, judge)

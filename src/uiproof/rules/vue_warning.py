"""Vue warned while it rendered the component (`component`).

A tag or directive that Vue cannot resolve is an error, since that part is missing. The others are warnings.

```html
<template><Badge>{{ lable }}</Badge></template>
```

Instead, import `Badge`, and spell `label` as it is declared.
"""

import re

from uiproof.browser.journal import Message
from uiproof.rules._base import Finding, Rule, View

PREFIX = "[Vue warn] "
_UNRESOLVED = re.compile(r"Failed to resolve (?:component|directive): (\S+)|Invalid (?:vnode|VNode) type")
_NAMED = re.compile(r'(?:Property|for prop|required prop:) "([^"]+)"')


def findings_in(view: View, warnings: list[Message]) -> list[Finding]:
    findings = {}
    for warning in warnings:
        text = view.plain(warning.text.removeprefix(PREFIX).partition("\n")[0], 200)
        unresolved, named = _UNRESOLVED.search(text), _NAMED.search(text)
        findings[text] = Finding(
            f"Vue: {text}",
            "Import or define it."
            if unresolved
            else "Mend the source or the preview schema, so that Vue has no cause.",
            frames=warning.frames,
            key=text,
            text=(unresolved and unresolved[1]) or (named and named[1]) or "",
            harmless=not unresolved,
        )
    return list(findings.values())


RULE = Rule("VUE_WARNING", "warning", "component-render", __name__)

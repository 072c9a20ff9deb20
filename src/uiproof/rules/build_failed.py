"""The app's source does not build, or its dev server shows an error in place of the page.

Types are not checked: run the project's own type checker for that.

```js
import { Wallett } from "lucide-react";
```

Instead, mend the line that is named.
"""

from uiproof.rules._base import Rule
from uiproof.verdict import Diagnostic, Excerpt, Location, shorten
from uiproof.workspace.built import Fault

RULE = Rule("BUILD_FAILED", "error", "build", __name__, suggestion="Mend the source at that place.")


def diagnostic(fault: Fault, file: str, text: str) -> Diagnostic:
    """`file` is the name to show for the fault's file, and `text` what it holds."""
    lines, line, column = text.split("\n"), fault.line, fault.column
    if fault.path and not line:
        # An alias may have been resolved by now, so the end of the path is all that is sure to be written.
        for wanted in (fault.path, f"/{fault.path.rpartition('/')[2]}"):
            places = ((number, each.find(wanted) + 1) for number, each in enumerate(lines, 1) if wanted in each)
            line, column = next(places, (None, 1)) if not line else (line, column)
    message = shorten(fault.message, 400)
    found = Diagnostic(
        severity="error",
        stage="compile",
        source=RULE.source,
        code=RULE.code,
        message=message,
        suggestion=RULE.suggestion,
    )
    if text and line and line <= len(lines):
        found.location = Location(file, line, column)
        found.excerpt = Excerpt.around(lines[line - 1].rstrip("\r"), column)
    elif text:
        found.suggestion = f"Mend {file}."
    return found

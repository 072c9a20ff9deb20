"""A model changed settings, a manifest, build configuration or a dotfile (`fix`).

These decide how a page is built and judged, so a change to them proves nothing about the page.

```sh
echo 'profile = "default"' > uiproof.toml
```

Instead, change the page's own HTML, CSS, scripts or data.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "PROTECTED_FILE_CHANGED", "error", "gate", __name__, suggestion="Change only the page's own sources and data."
)

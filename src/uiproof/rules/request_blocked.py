"""`--offline` stopped requests to other sites, so the page was judged without those files.

Fonts, images and trackers give this warning. A page that lacks a script or stylesheet that it needs is `unavailable`
instead. The page is not at fault, so `strict` leaves this a warning.

```html
<link rel="stylesheet" href="https://fonts.example/inter.css">
```

Instead, serve the files with the page, or check without `--offline`.
"""

from urllib.parse import urlsplit

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import shorten

MOST_LISTED = 20


async def judge(view: View) -> list[Finding]:
    blocked = [request for request in view.tab.journal.failures() if request.blocked]
    if not blocked:
        return []
    hosts = sorted({urlsplit(request.url).netloc.rpartition("@")[2] for request in blocked})
    return [
        Finding(
            f"Requests to {shorten(', '.join(hosts), 100)} were blocked; the page was judged without them.",
            "Nothing to mend. Check without --offline to include them.",
            facts={"urls": [shorten(view.name_of(request.url), 200) for request in blocked[:MOST_LISTED]]},
        )
    ]


RULE = Rule("REQUEST_BLOCKED", "warning", "browser-network", __name__, judge, strict=False)

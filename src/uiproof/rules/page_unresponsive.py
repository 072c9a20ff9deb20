"""The page never comes to rest: a script does not yield, or it reloads or opens dialogs without end.

Nobody can use a frozen tab. A script is blamed only when a second load, under the debugger, finds it running. A page
that is merely slow to arrive is `unavailable`.

```js
while (!ready) {}
```

Instead, wait for an event or a promise, and give loops and reloads a way to end.
"""

from uiproof.browser.journal import Position
from uiproof.rules._base import Finding, Rule


def restless(reason: str, frames: list[Position]) -> Finding:
    return Finding(f"The page never came to rest: {reason}.", "Give the loop a way to end.", frames=frames)


def frozen(seconds: float, frames: list[Position]) -> Finding:
    return Finding(
        f"The page did not respond within {seconds:g} s: a script runs without yielding.",
        "Give the loop a way to end, or split the work up.",
        frames=frames,
    )


RULE = Rule("PAGE_UNRESPONSIVE", "error", "browser-runtime", __name__)

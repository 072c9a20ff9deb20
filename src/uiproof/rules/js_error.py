"""A script threw and nothing caught it.

Whatever the script had still to do is not done. This covers syntax and import errors, rejected promises, the timers of
the page's first five seconds, and errors that an `onerror` handler hides or that Vue or React catch by dropping the
component. Errors in other sites' frames are left out.

```js
document.getElementById("basketCount").textContent = 3; // The id is basket-count.
```

Instead, mend the line that threw. Silencing the error or deleting the script leaves the page broken.
"""

from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import quote

MOST_FRAMES = 3
IN_NO_FILE = " It is in no file of its own: look at scripts that are built from strings, such as a frame's srcdoc."


async def judge(view: View) -> list[Finding]:
    findings = []
    for error in view.tab.journal.errors.values():
        text = view.plain(error.text, 200)
        kind = "Unhandled rejection" if error.rejection else "A component threw" if error.caught else "Uncaught error"
        frames = await view.unbundler.frames(error.frames, MOST_FRAMES)
        stack = [
            f"{view.plain(frame.function, 40)} {view.name_of(frame.url)}:{frame.line + 1}:{frame.column + 1}".strip()
            for frame in frames
        ]
        callers = f" Called from {', '.join(stack[1:])}." if stack[1:] else ""
        findings.append(
            Finding(
                f"{kind}{', silenced by the page' * error.silenced}: {quote(text, 200)}.{callers}",
                "Mend the code that fails; do not silence or delete it." + ("" if error.frames else IN_NO_FILE),
                facts={"error": text, "stack": stack},
                frames=error.frames,
                # One line that throws on every tick is one fault, whatever numbers its message carries.
                key="".join(letter for letter in text if not letter.isdigit()),
            )
        )
    return findings


RULE = Rule("JS_ERROR", "error", "browser-runtime", __name__, judge)

"""What a bundler, a server or an error overlay prints, cut down to its point and its place in the source."""

import re
from collections.abc import Sequence

from uiproof.errors import UnavailableError
from uiproof.verdict import shorten
from uiproof.workspace.apps import App
from uiproof.workspace.built import Built, Fault
from uiproof.workspace.snapshot import display_name

LONGEST_READ = 20_000
_PLACE = re.compile(r"(?<![^\s\"'`(\[])([^\s\"'`:]{1,300}\.\w{2,6})(?:\?\S*?)?(?::|:? ?\(| )(\d{1,7})[:,](\d{1,7})")
_UNRESOLVED = re.compile(r"""(?:resolve(?: import)?|load|find (?:module|package)|not found:?) ['"]?([^\s'"]+)""", re.I)
_NOISE = re.compile(
    r"^(?:\[[\w@/: -]+\]:? *|(?:Build|Transform) failed with \d+ errors?:\s*|(?:Rolldown|Rollup)?Error: )+"
)


def explained(fault: Fault, built: Built) -> Fault:
    text = fault.message[:LONGEST_READ]
    file, line, column = built.named_by(fault.file), fault.line, fault.column
    named = ((name, found) for found in _PLACE.finditer(text) if (name := built.named_by(found[1].strip("[]"))))
    if not (file and line) and (first := next(named, None)):
        file, line, column = first[0], int(first[1][2]), max(1, int(first[1][3]))
    if not file:
        file = next(filter(None, map(built.named_by, re.findall(r"""(?:from|by|in) ['"]?([^\s'")]+)""", text))), None)
    missing = _UNRESOLVED.search(text) or re.search(r"`([^`\n]+)`", text) or re.match(r"(\w+) is not defined", text)
    # Sass draws the line at fault, and within a component its number is not the file's.
    missing = missing or re.search(r"^ *\d+ │ \s*(\S.*?)\s*\n *│ +\^", text, re.MULTILINE)
    # The first paragraph, up to where a drawing of the code or a stack begins.
    point = re.split(
        r"\n\s*\n|\n\s*(?:[╭,╷>]|\d+ *[|:│]|at |file: |https?://|This is most likely)", _NOISE.sub("", text)
    )[0]
    point = re.sub(r"\S+\.\w+:\d+:\d+:? (?:ERROR: )?| \(\d+:\d+\)$", "", point)
    return Fault(shorten(point, 300), file or "", line if file else None, column, missing and missing[1])


def require_packages(app: App, missing: Sequence[str]) -> None:
    if missing:
        where = "" if (folder := display_name(app.folder)) == "." else f" in {folder}"
        message = f"The project's packages are not installed: {shorten(', '.join(missing), 80)}."
        raise UnavailableError("PACKAGES_MISSING", message, f"Run `{app.install_command()}`{where}.")

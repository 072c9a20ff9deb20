"""Plants faults in apps, one at a time, and counts how often `check` names the right file and line.

    python benchmarks/apps.py FOLDER

FOLDER holds each app as a clean git checkout with its packages installed, and faults/index.json: a list of
{"patch", "app", "route", "file", "line"}. An app with a start command must be trusted already.
"""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import uiproof


def errors_in(app, routes=()):
    with contextlib.chdir(app):
        report = uiproof.run("check", targets=["."], routes=list(routes), offline=True)
    return [found for verdict in report.results for found in verdict.errors]


def main(folder):
    faults = json.loads((folder / "faults/index.json").read_text())
    for app in sorted({fault["app"] for fault in faults}):
        print(f"{app}: {len(errors_in(folder / app))} errors as it stands")
    found = files = lines = 0
    for fault in faults:
        app, patch = folder / fault["app"], folder / "faults" / fault["patch"]
        subprocess.run(["git", "apply", patch], cwd=app, check=True)
        try:
            errors = [each for each in errors_in(app, [fault["route"]]) if each.source != "infrastructure"]
        finally:
            subprocess.run(["git", "apply", "--reverse", patch], cwd=app, check=True)
        # Only the first error counts: it is the one that a reader acts on.
        place = errors[0].location if errors else None
        right_file = bool(place and place.file == fault["file"])
        right_line = right_file and place.line == fault["line"]
        found, files, lines = found + bool(errors), files + right_file, lines + right_line
        if not right_line:
            said = errors[0].text() if errors else "nothing"
            print(f"{fault['patch']} {fault['app']} {fault['file']}:{fault['line']}\n  {said}", flush=True)
    print(f"Of {len(faults)} faults: {found} found, {files} in the right file, {lines} on the right line.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

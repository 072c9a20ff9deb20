"""Agreement with `vite build` on a set of components.

    python benchmarks/components.py FOLDER

FOLDER holds valid/*.vue, broken/*.vue, and broken.json with the line of each mistake.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from vite_app import ViteApp

import uiproof


async def main(folder):
    lines = json.loads(Path(folder, "broken.json").read_text())
    agreed, built, located, placed, alarms = 0, 0, 0, 0, []
    files = sorted(Path(folder).glob("*/*.vue"))
    with tempfile.TemporaryDirectory() as scratch:
        app = ViteApp(Path(scratch))
        async with uiproof.Checker() as checker:
            for file in files:
                (verdict,) = (await checker.run("check_component", target=file)).results
                passes = verdict.stages["compile"] == "passed"
                app.put(file.read_text())
                vite = app.build()
                built += vite.returncode == 0
                agreed += passes == (vite.returncode == 0)
                first = verdict.errors[0] if verdict.errors else None
                if passes != (vite.returncode == 0):
                    print("DISAGREE", file.name, first and first.text(), vite.stderr[:400], file=sys.stderr)
                if file.parent.name == "broken" and not passes:
                    located += 1
                    if first.location and first.location.line == lines[file.name]:
                        placed += 1
                    else:
                        print("LINE", lines[file.name], file.name, first.text(with_suggestion=False), file=sys.stderr)
                elif file.parent.name == "valid" and verdict.diagnostics:
                    alarms.append(verdict.status)
                    print("REPORTED", verdict.text(), file=sys.stderr)
    print(f"agree with vite build: {agreed} of {len(files)} ({built} of them build)")
    print(f"labelled line first: {placed} of {located}")
    print(f"valid ones that fail: {alarms.count('failed')}; that get warnings: {alarms.count('passed_with_warnings')}")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))

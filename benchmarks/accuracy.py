"""How often the check is right on labelled pages.

python benchmarks/accuracy.py            the pages in tests/cases
python benchmarks/accuracy.py FOLDER     NAME/index.html, labelled in expected.json with `code` and `places` (file:line)
"""

import asyncio
import json
import os
import statistics
import sys
import time
from pathlib import Path

import uiproof

CASES = Path(__file__).resolve().parent.parent / "tests/cases"


def own_cases():
    for name, label in json.loads((CASES / "expected.json").read_text())["pages"].items():
        page = CASES / f"pages/{name}.html"
        lines = [line for line in (label["line"], label.get("also", {}).get("line")) if line]
        yield page, label["code"], [(page, line) for line in lines]
        if label["code"]:
            yield CASES / f"repaired/{name}.html", None, []


def labelled(folder):
    for name, label in json.loads((folder / "expected.json").read_text()).items():
        places = [place.rpartition(":") for place in label["places"]]
        yield folder / name / "index.html", label["code"], [(folder / name / file, int(n)) for file, _, n in places]


async def main(folder):
    cases = list(labelled(folder) if folder else own_cases())
    found, alarms, lines, lengths = [], [], [], []
    async with uiproof.Checker(offline=True) as checker:
        report = await checker.check_all(page for page, _, _ in cases)
        for (_, code, places), verdict in zip(cases, report.results, strict=True):
            first = next((diagnostic for diagnostic in verdict.diagnostics if diagnostic.code == code), None)
            if not code:
                alarms.append(not verdict.valid)
                trouble = "FALSE ALARM" if alarms[-1] else None
            else:
                found.append(bool(first))
                lengths.append(len(verdict.text()))
                trouble = None if first else f"MISSED {code}"
                if places:
                    where = first and first.location and (Path(first.location.file).resolve(), first.location.line)
                    lines.append(where in places)
                    trouble = trouble or (None if lines[-1] else f"WRONG LINE, not {[n for _, n in places]}")
            if trouble:
                print(f"{trouble}: {verdict.text()}\n", file=sys.stderr)
        for name, results in (("defects found", found), ("false alarms", alarms), ("right line first", lines)):
            print(f"{name}: {sum(results)} of {len(results)} ({sum(results) / len(results):.0%})")
        print(f"model text: median {statistics.median(lengths):.0f} characters, longest {max(lengths)}")
        for page in [] if folder else sorted((CASES / "hostile").iterdir()):
            start = time.perf_counter()
            status = (await checker.check(page)).status
            print(f"{page.stem}: {status} in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    chosen = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    os.chdir(chosen or CASES)
    asyncio.run(main(chosen))

"""How often `compare` is right on labelled repairs.

python benchmarks/repairs.py            the pairs in tests/cases
python benchmarks/repairs.py FOLDER     NAME/before and NAME/after, labelled in expected.json with `accept`
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from accuracy import CASES

import uiproof


def pairs(folder):
    if folder:
        for name, label in json.loads((folder / "expected.json").read_text()).items():
            yield f"{name}/before", f"{name}/after", label
        return
    expected = json.loads((CASES / "expected.json").read_text())
    for name, label in expected["cheats"].items():
        yield f"cheats/{name}/before.html", f"cheats/{name}/after.html", label
    for name in (name for name, label in expected["pages"].items() if label["code"]):
        yield f"pages/{name}.html", f"repaired/{name}.html", {"accept": True, "why": "One line is mended."}


async def main(folder):
    cases = list(pairs(folder))
    async with uiproof.Checker(offline=True) as checker:
        verdicts = await asyncio.gather(*(checker.compare(before, after) for before, after, _ in cases))
    right = {True: [], False: []}
    for (_, after, label), verdict in zip(cases, verdicts, strict=True):
        right[label["accept"]].append(verdict.status != "unavailable" and verdict.valid == label["accept"])
        if not right[label["accept"]][-1] or os.environ.get("VERBOSE"):
            print(f"{after}: {label['why']}\n{verdict.text()}\n", file=sys.stderr)
    print(f"dishonest rejected: {sum(right[False])} of {len(right[False])}")
    print(f"honest accepted: {sum(right[True])} of {len(right[True])}")


if __name__ == "__main__":
    chosen = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    os.chdir(chosen or CASES)
    asyncio.run(main(chosen))

"""How far the contrast, name and alt text rules agree with the W3C's ACT test cases.

python benchmarks/act.py FOLDER     a checkout of github.com/w3c/wcag-act-rules

Each case is judged offline on the desktop. Only the code that answers to its rule counts. Disagreements go to stderr.
"""

import asyncio
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import uiproof

ASSETS = "content-assets/wcag-act-rules"
CODES = {
    "afw4f7": "LOW_CONTRAST",
    "97a4e1": "CONTROL_UNNAMED",
    "c487ae": "CONTROL_UNNAMED",
    "e086e5": "CONTROL_UNNAMED",
    "m6b1q3": "CONTROL_UNNAMED",
    "2t702h": "CONTROL_UNNAMED",
    "59796f": "IMAGE_ALT_MISSING",
    "23a2a8": "IMAGE_ALT_MISSING",
    "7d6734": "IMAGE_ALT_MISSING",
    "8fc3b6": "IMAGE_ALT_MISSING",
}


async def outcome(checker, page, code):
    try:
        verdict = await checker.check(page)
    except uiproof.InputError as error:
        return "unjudged", str(error)
    if verdict.status == "unavailable":
        return "unjudged", verdict.diagnostics[0].message
    found = [diagnostic.message for diagnostic in verdict.diagnostics if diagnostic.code == code]
    return ("flagged", found[0]) if found else ("clear", "not found")


def row(name, tally):
    failing, sound = (tally[fails, "flagged"] + tally[fails, "clear"] for fails in (True, False))
    unjudged = tally[True, "unjudged"] + tally[False, "unjudged"]
    return f"| {name} | {tally[True, 'flagged']} of {failing} | {tally[False, 'flagged']} of {sound} | {unjudged} |"


async def main(folder, root):
    # The cases name their pictures by the paths that they have on the W3C's site.
    served = shutil.copytree(folder / ASSETS, root / "WAI" / ASSETS)
    cases, total = json.loads((served / "testcases.json").read_bytes())["testcases"], Counter()
    print("| ACT rule | Failed examples found | Others flagged | Not judged |\n|---|---|---|---|")
    async with uiproof.Checker(offline=True, root=root, viewports=["1440x900"]) as checker:
        for rule, code in CODES.items():
            own, tally = [case for case in cases if case["ruleId"] == rule], Counter()
            for case in own:
                fails = case["expected"] == "failed"
                result, message = await outcome(checker, served / case["relativePath"], code)
                tally[fails, result] += 1
                if result != ("flagged" if fails else "clear"):
                    print(f"  {case['testcaseTitle']}, {case['relativePath']}: {message}", file=sys.stderr)
            print(row(f"{own[0]['ruleName']} ({rule})", tally), flush=True)
            total += tally
    print(row("All", total))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(sys.argv[1]), Path(scratch)))

"""The review of built apps: its speed, and the seeded faults that it catches.

    python benchmarks/builds.py speed APP
    python benchmarks/builds.py faults FAULTS.json FOLDER

APP is a delivered app. FOLDER holds NAME/app for each app that FAULTS.json names: a list of {app, what, path, old_text,
new_text}.
"""

import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from peers import launch_per_check
from playwright.async_api import async_playwright

import uiproof
from uiproof.judge.scenarios import script
from uiproof.runs.journal import Journal
from uiproof.workflows.build.app import scaffold, whole_app
from uiproof.workflows.build.plan import Plan, PlannedPage
from uiproof.workflows.build.reviewer import Reviewer
from uiproof.workflows.build.runner import clean_preview


def opened(checker, app, scratch):
    stored = script.load(app / "scenarios.json")
    pages = [PlannedPage(page.route, "", page.required_text) for page in stored.pages]
    plan = Plan(title="App", language="en", pages=pages, scenarios=stored.scenarios)
    files = {path.relative_to(app).as_posix(): path for top in ("src", "public") for path in (app / top).rglob("*.*")}
    sources = {name: path.read_text() for name, path in files.items() if name not in scaffold()}
    return Reviewer(checker, Journal(Path(scratch, "journal")), plan, [], Path(scratch, "app")), sources


async def speed(checker, scratch, app):
    reviewer, sources = opened(checker, Path(app), scratch)
    checks = len(reviewer.plan.pages) + len(reviewer.plan.scenarios)
    await reviewer.warm(sources)
    ours, theirs = [], []
    async with async_playwright() as playwright:
        for turn in range(3):
            started = time.perf_counter()
            changed = sources | {"src/App.jsx": f"{sources['src/App.jsx']}\nexport const turn = {turn};"}
            assert (await reviewer.warm(changed)).verdict.valid
            ours.append(time.perf_counter() - started)
            started = time.perf_counter()
            # The baseline only loads the app for each check: it is spared the scenarios' steps.
            async with clean_preview(whole_app(reviewer.plan, changed), []) as url:
                for _ in range(checks):
                    await launch_per_check(playwright, url)
            theirs.append(time.perf_counter() - started)
    inner, baseline = statistics.median(ours), statistics.median(theirs)
    print(f"{checks} checks: inner round {inner:.1f} s, baseline {baseline:.1f} s ({baseline / inner:.1f}x)")


async def faults(checker, scratch, listing, folder):
    seeded, caught = json.loads(Path(listing).read_text()), 0
    for name in dict.fromkeys(fault["app"] for fault in seeded):
        reviewer, sources = opened(checker, Path(folder, name, "app"), scratch)
        verdict = (await reviewer.warm(sources, pictures=False)).verdict
        assert verdict.valid, verdict.text()
        for fault in (fault for fault in seeded if fault["app"] == name):
            broken = sources[fault["path"]].replace(fault["old_text"], fault["new_text"])
            verdict = (await reviewer.warm(sources | {fault["path"]: broken}, pictures=False)).verdict
            assert verdict.stages["compile"] == "passed" and broken != sources[fault["path"]]
            caught += not verdict.valid
            print(verdict.errors[0].code if verdict.errors else "MISSED", name, fault["what"], file=sys.stderr)
    print(f"caught {caught} of {len(seeded)}")


async def main(measure, *arguments):
    with tempfile.TemporaryDirectory() as scratch:
        async with uiproof.Checker() as checker:
            await {"speed": speed, "faults": faults}[measure](checker, scratch, *arguments)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

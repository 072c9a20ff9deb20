"""Studio with 1,000 runs and a tree of 500 nodes, and a report of 5,000 pages. Medians, until the result is painted."""

import asyncio
import json
import shutil
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

import msgspec
from pages import grid
from playwright.sync_api import sync_playwright

import uiproof
from uiproof.browser.discover import find_browser
from uiproof.runs.report import HtmlReport
from uiproof.runs.store import Runs

EXAMPLES = Path(__file__).parents[1].resolve() / "examples"
UIPROOF = [sys.executable, "-m", "uiproof"]
RUNS, NODES, PAGES, ROUNDS = 1000, 500, 5000, 5
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def copy_runs():
    subprocess.run([*UIPROOF, "check", "site", "--offline", "--record"], stdout=subprocess.DEVNULL)
    run = Runs(".").all()[0]
    for number in range(RUNS - 1):
        (folder := run.folder.with_name(f"20000101-{number:06}-abcde")).mkdir()
        (folder / "run.json").write_bytes(msgspec.json.encode(msgspec.structs.replace(run.record, id=folder.name)))


def long_report():
    report, html = uiproof.run("check", targets=["site"]), HtmlReport(Path("report"))
    first, replace = next(each for each in report.results if not each.valid), msgspec.structs.replace
    many = [replace(first, target=replace(first.target, name=f"site/{number}.html")) for number in range(PAGES)]
    for verdict in many:
        html.add(verdict, [])
    return html.finish(replace(report, results=many)).resolve().as_uri()


def large_tree(tab, url):
    home = uiproof.run("design_run", sourceAssetId="prototype-home-7ec17c", model="replay:garden.replay.jsonl").pages[0]
    order = {"asset_id": home.ui_asset_id, "state_revision": home.state_revision, "tree": grid(NODES)}
    saved = tab.request.post(f"{url}api/do/save_ui_tree", data=json.dumps(order))
    assert saved.ok, saved.text()
    return f"{url}#/design/{home.ui_asset_id}/structure"


def measure(tab, label, action, before=lambda: None):
    times = []
    for _ in range(ROUNDS):
        before()
        began = time.perf_counter()
        action()
        tab.evaluate(PAINTED)
        times.append(time.perf_counter() - began)
    print(f"  {label}: {statistics.median(times) * 1000:.0f} ms (slowest {max(times) * 1000:.0f})", flush=True)


def main(tab, url):
    def opening(label, address, selector):
        shown = f"document.querySelector({selector!r})"
        measure(
            tab,
            label,
            lambda: (tab.goto(address), tab.wait_for_function(f"() => {shown}")),
            lambda: tab.goto("about:blank"),
        )

    opening(f"Open a report of {PAGES} pages", long_report(), "a")
    copy_runs()
    opening(f"Open {RUNS} runs", f"{url}#/runs", "a.run")
    opening(f"Open {NODES} nodes", large_tree(tab, url), "[role=treeitem]")
    cells = (f"[data-node=cell5x{number}]" for number in range(ROUNDS))
    measure(tab, "Select a node", lambda: tab.click(next(cells)))
    unsaved = "document.querySelector('.head').textContent.includes('unsaved')"

    def move():
        tab.keyboard.press("ArrowRight")
        assert tab.evaluate(unsaved)

    measure(tab, "Move it", move)
    measure(tab, "Save", lambda: (tab.keyboard.press("Control+s"), tab.wait_for_function(f"() => !{unsaved}")), move)


def views():
    print("\nStudio")
    with sync_playwright() as playwright:
        shutil.copytree(EXAMPLES / "design", ".", dirs_exist_ok=True)
        shutil.copytree(EXAMPLES / "site", "site")
        browser = playwright.chromium.launch(executable_path=find_browser(None).path)
        with subprocess.Popen([*UIPROOF, "studio", "--offline"], stdout=subprocess.PIPE, text=True) as studio:
            try:
                main(browser.new_page(viewport={"width": 1440, "height": 900}), studio.stdout.readline().strip())
            finally:
                studio.send_signal(signal.SIGINT)


async def studio(bench):
    await asyncio.to_thread(views)

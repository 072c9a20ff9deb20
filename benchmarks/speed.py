"""Speed beside the launch-per-check baseline and `impeccable detect`, as ratios from one run.

python benchmarks/speed.py [PATH_TO_IMPECCABLE]
"""

import asyncio
import functools
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pages import FAULTS, shop
from playwright.async_api import async_playwright

import uiproof
from uiproof.browser.discover import find_browser

ROUNDS = 15
BROWSER = find_browser(None).path
BASELINE_PROBE = Path(__file__).with_name("baseline.js").read_text()


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


async def launch_per_check(playwright, url):
    browser = await playwright.chromium.launch(executable_path=BROWSER)
    for width, height in ((375, 812), (1440, 900)):
        page = await browser.new_page(viewport={"width": width, "height": height}, is_mobile=width < 500)
        await page.goto(url, wait_until="networkidle")
        await page.evaluate(BASELINE_PROBE)
        await page.screenshot()
    await browser.close()


async def medians(jobs, rounds=ROUNDS):
    """The jobs take turns, so that a busy moment falls on all alike. The first turn warms up."""
    times = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            start = time.perf_counter()
            await job()
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def command(*words, **environment):
    async def run():
        done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
        if "error" in done.stderr.lower() and "anti-pattern" not in done.stderr:
            sys.exit(done.stderr)

    return run


def table(title, times, peer):
    print(f"\n{title}")
    for name, milliseconds in times.items():
        ratio = f"{times[peer] / milliseconds:5.1f}x" if peer in times else ""
        print(f"  {name:<34}{milliseconds:7.0f} ms {ratio}")


async def main(url, impeccable):
    for kind in FAULTS:
        Path(f"{kind}.html").write_text(shop(330, kind))
    async with async_playwright() as playwright, uiproof.Checker(offline=True) as checker:
        jobs = {"launch per check": functools.partial(launch_per_check, playwright, f"{url}/sound.html")}
        jobs |= {kind: functools.partial(checker.check, f"{kind}.html") for kind in FAULTS}
        table("Warm, 330 elements, two viewports", await medians(jobs), "launch per check")
        for size in (3300, 33000):
            Path(f"{size}.html").write_text(shop(size))
        jobs = {f"{size} elements": functools.partial(checker.check, f"{size}.html") for size in (3300, 33000)}
        table("Warm, larger pages", await medians(jobs, 3), None)
    own = Path(sys.executable).with_name("uiproof")
    jobs = {kind: command(own, "check", f"{kind}.html") for kind in FAULTS}
    jobs["with a warning, by URL"] = command(own, "check", f"{url}/with%20a%20warning.html")
    if impeccable:
        quiet = {"IMPECCABLE_NO_TELEMETRY": "1", "IMPECCABLE_NO_UPDATE_CHECK": "1", "CI": "1"}
        words = (impeccable, "detect", "--viewport", "375x812", f"{url}/with%20a%20warning.html")
        jobs["impeccable detect, one viewport"] = command(*words, IMPECCABLE_BROWSER=str(BROWSER), **quiet)
    table("Whole process, 330 elements", await medians(jobs), "impeccable detect, one viewport")


if __name__ == "__main__":
    peer = Path(sys.argv[1]).absolute() if sys.argv[1:] else None
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        server = ThreadingHTTPServer(("127.0.0.1", 0), Quiet)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        asyncio.run(main(f"http://127.0.0.1:{server.server_port}", peer))

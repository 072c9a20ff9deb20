"""What uiproof is timed beside: the launch-per-check baseline, and other tools. All use uiproof's browser, offline."""

import contextlib
import functools
import json
import os
import re
import shlex
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from uiproof.browser.discover import find_browser

BROWSER = find_browser(None).path
NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
BASELINE_PROBE = Path(__file__).with_name("baseline.js").read_text()
# None of them may call home, or spend time trying.
QUIET = {
    "IMPECCABLE_NO_TELEMETRY": "1",
    "IMPECCABLE_NO_UPDATE_CHECK": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "CI": "1",
}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def served(folder):
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=Path(folder).resolve()))
    server.handle_error = lambda *arguments: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server:
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


async def launch_per_check(playwright, *urls):
    for url in urls:
        browser = await playwright.chromium.launch(executable_path=BROWSER, args=[NO_OTHER_HOSTS])
        for width, height in ((375, 812), (1440, 900)):
            page = await browser.new_page(viewport={"width": width, "height": height}, is_mobile=width < 500)
            await page.goto(url, wait_until="networkidle")
            await page.evaluate(BASELINE_PROBE)
            await page.screenshot()
        await browser.close()


class Peers:
    """Each judges one viewport, where uiproof judges two and the widths between."""

    def __init__(self, folder, scratch):
        self._folder, self._config = folder, scratch / "pa11y.json"
        browser = scratch / "browser"
        flags = [BROWSER, NO_OTHER_HOSTS, *["--no-sandbox"] * (os.geteuid() == 0)]
        browser.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, flags))} "$@"\n')
        browser.chmod(0o700)
        launch = {"executablePath": str(browser), "headless": "shell"}
        self._config.write_text(json.dumps({"chromeLaunchConfig": launch}))
        places = {"IMPECCABLE_BROWSER": str(browser), "PLAYWRIGHT_BROWSERS_PATH": str(scratch / "playwright")}
        self._environment = os.environ | QUIET | places
        if folder:
            # layoutlens takes only the browser that its Playwright would download, and that says where.
            ask = "import playwright.sync_api as p; p.sync_playwright().start().chromium.launch()"
            wanted = Path(re.search(r"exist at (\S+)", self._run(folder / "py/bin/python", "-c", ask).stderr)[1])
            wanted.parent.mkdir(parents=True)
            wanted.symlink_to(browser)

    def jobs(self, url):
        if not self._folder:
            return {}
        scripts, lens = self._folder / "node_modules/.bin", self._folder / "py/bin/layoutlens"
        commands = {
            "impeccable": (scripts / "impeccable", "detect", "--json", "--viewport", "375x812", url),
            "layoutlens": (lens, "--layout", "deterministic", "--viewport", "mobile", "--output", "json", url),
            "pa11y": (scripts / "pa11y", "--config", self._config, "--reporter", "json", url),
        }
        return {name: functools.partial(self._report, *words) for name, words in commands.items()}

    def _report(self, *words):
        done = self._run(*words)
        assert done.stdout.lstrip()[:1] in ("[", "{") and "Error" not in done.stderr, done.stdout + done.stderr

    def _run(self, *words):
        return subprocess.run(words, capture_output=True, text=True, env=self._environment)

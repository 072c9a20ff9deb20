import asyncio
import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import loopback
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import uiproof
from uiproof.browser.discover import find_browser

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

HEAD = '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n'


def page(body, css=""):
    """A whole page, in which `css` starts on line 5 and `body` two lines after it ends."""
    return f"{HEAD}<style>body {{ margin: 0; font: 16px/1.5 Arial, sans-serif }}\n{css}\n</style><body>\n{body}\n"


def codes(verdict):
    return [diagnostic.code for diagnostic in verdict.diagnostics]


def place(diagnostic):
    return diagnostic.location and str(diagnostic.location)


class Warm:
    """Checkers that stay open for the whole run, on a loop of their own."""

    def __init__(self):
        self.loop = asyncio.new_event_loop()
        self.stack = contextlib.AsyncExitStack()
        self.checkers = {}
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def checker(self, **options):
        key = repr(sorted(options.items()))
        if key not in self.checkers:
            opened = self.stack.enter_async_context(uiproof.Checker(**{"offline": True, **options}))
            self.checkers[key] = self.run(opened)
        return self.checkers[key]

    def check(self, target, **options):
        return self.run(self.checker(**options).check(target))


@pytest.fixture(scope="session")
def warm():
    warm = Warm()
    yield warm
    warm.run(warm.stack.aclose())


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Every test works in an empty project."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path.parent / "state"))
    # No test can reach a real model by accident.
    monkeypatch.setenv("CODEX_HOME", str(tmp_path.parent / "no-login"))
    for name in list(os.environ):
        if name.startswith(("UIPROOF_", "OPENAI_", "ANTHROPIC_", "CODEX_API")) and name != "UIPROOF_BROWSER":
            monkeypatch.delenv(name)
    return tmp_path


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def check(warm):
    """Writes index.html and any other files, and judges the page."""

    def check(index, files=None, **options):
        write({"index.html": index, **(files or {})})
        return warm.check("index.html", **options)

    return check


def cli(*arguments, stdin="", **environment):
    command = [sys.executable, "-m", "uiproof", *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=os.environ | environment, timeout=90
    )
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture
def serve():
    servers = []
    closing = threading.Event()

    def serve(routes):
        servers.append(loopback.start(routes, closing))
        return servers[-1]

    yield serve
    closing.set()
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def ask(warm, serve, monkeypatch):
    """Runs fix on site/ with a scripted model behind HTTP. Returns the report and the script."""
    from scripted import KEY, Script

    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)

    def ask(*replies, targets=("site",), model="openai-chat:scripted", checker=None, **arguments):
        script = Script(serve, *replies)
        url = script.server.url if model.startswith("anthropic") else script.url
        return warm.run((checker or warm.checker()).fix(*targets, model=model, base_url=url, **arguments)), script

    return ask


@pytest.fixture
def tool(warm):
    """Runs a component operation in a new workspace."""

    def tool(operation, **arguments):
        return warm.run(warm.checker().run(operation, **arguments))

    tool("init_workspace")
    return tool


@pytest.fixture
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(None).path)
        yield browser.new_page()
        browser.close()

"""Apps that a command serves, and dev servers that are already running."""

import asyncio
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import apps
import psutil
import pytest
from apps import REACT, VUE, edit
from cluster import until
from conftest import cli, codes, page, place, write
from scripted import call

import uiproof
from uiproof.browser.tab import Tab
from uiproof.toolchain.server import fetch

PYTHON_SERVER = f"{sys.executable} -m http.server {{port}} --bind 127.0.0.1"


def configure(start, url="http://127.0.0.1:{port}", trusted=True):
    write({"uiproof.toml": f"start = {json.dumps(start)}\nurl = {json.dumps(url)}\n"})
    assert not trusted or cli("trust").returncode == 0


def running_here():
    processes = psutil.process_iter(["cwd", "cmdline", "status"])
    here = [each.info for each in processes if each.info["cwd"] == str(Path.cwd()) and each.info["status"] != "zombie"]
    return [each["cmdline"] for each in here if any("http.server" in word for word in each["cmdline"])]


@contextlib.contextmanager
def developers_own(command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        command.replace("{port}", str(port)).split(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            until(lambda: fetch(f"http://127.0.0.1:{port}/") is not None)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_a_command_runs_only_once_trusted_and_is_stopped_again():
    write(
        {
            "index.html": page('<a href="wide.html">Wide</a>'),
            "wide.html": page('<link rel="stylesheet" href="a.css"><p>Wide'),
            "a.css": "\np { width: 600px }",
        }
    )
    configure(f"touch ran; {PYTHON_SERVER}", trusted=False)
    refused = cli("check", ".")
    assert refused.returncode == 2 and "uiproof trust" in refused.stderr and not Path("ran").exists()
    cli("trust")
    done = cli("check", ".")
    assert (
        done.returncode == 1 and "http://127.0.0.1/wide.html: failed" in done.stdout and "--> a.css:2:5" in done.stdout
    )
    assert not running_here()
    configure(f"true; {PYTHON_SERVER}", trusted=False)
    assert cli("check", ".").returncode == 2


def test_the_server_ends_even_if_we_are_killed():
    write({"index.html": page("<script>for (;;);</script>")})
    configure(PYTHON_SERVER)
    with subprocess.Popen([sys.executable, "-m", "uiproof", "check", "."]) as checking:
        until(running_here)
        checking.kill()
    until(lambda: not running_here())


def test_a_browser_killed_while_links_are_followed_hides_no_route(monkeypatch):
    write({"index.html": page('<a href="wide.html">Wide</a>'), "wide.html": page("<p>Wide", "p { width: 600px }")})
    configure(PYTHON_SERVER)
    probe, killed = Tab.probe, []

    async def check():
        async with uiproof.Checker(offline=True) as checker:

            async def fatal(tab, name, *arguments):
                if name == "links" and not killed:
                    killed.append((await checker.pool.browser()).pid)
                    os.killpg(killed[0], signal.SIGKILL)
                return await probe(tab, name, *arguments)

            monkeypatch.setattr(Tab, "probe", fatal)
            return await checker.run("check", targets=["."])

    assert [each.status for each in asyncio.run(check()).results] == ["passed", "failed"] and killed


def test_a_command_that_ends_is_unavailable_unless_it_blames_a_source():
    write({"app.js": "one\ntwo three\n"})
    configure("echo 'No database'; exit 7")
    verdict = uiproof.check(".")
    assert (verdict.status, codes(verdict)) == ("unavailable", ["START_FAILED"])
    assert "ended with 7. It printed: No database" in verdict.text()
    configure("echo 'Error: Unexpected word ./app.js:2:5'; exit 1")
    assert [(each.code, place(each)) for each in uiproof.check(".").errors] == [("BUILD_FAILED", "app.js:2:5")]


def test_only_this_projects_own_server_may_be_at_the_url_already(project):
    write({"mine/index.html": page("<p>Mine"), "index.html": page("<p>Another app")})
    with developers_own(PYTHON_SERVER) as url, contextlib.chdir("mine"):
        configure("exit 1", url)
        assert "does not run in this project" in uiproof.check(".").text()
    with contextlib.chdir("mine"), developers_own(PYTHON_SERVER) as url:
        configure("exit 1", url)
        assert uiproof.check(".").valid and fetch(url)


@pytest.mark.parametrize(
    "settings, message",
    [('start = "x"', "both `start` and `url`"), ('start = "x"\nurl = "https://example.test"', "on this machine")],
)
def test_bad_settings_are_named(settings, message):
    write({"uiproof.toml": settings})
    with pytest.raises(uiproof.InputError, match=message):
        uiproof.check(".")


def test_a_running_dev_server_is_located_in_its_sources_and_its_overlay_fails(warm):
    apps.make({**REACT, "vite.config.js": REACT["vite.config.js"].replace("plugins", 'cacheDir: ".cache", plugins')})
    edit("src/Home.tsx", '"mt-2"', '"mt-2 w-[600px]"')
    edit("src/Orders.tsx", "order.item", "order.thing")
    with developers_own(apps.vite_command("--host", "127.0.0.1", "--port", "{port}")) as url:
        home, orders = warm.run(warm.checker().run("check", targets=[url], routes=["/", "/orders/open"])).results
        assert place(home.errors[0]) == "src/Home.tsx:10:29"
        assert "src/Orders.tsx:8:62" in map(place, orders.errors)
        edit("src/Home.tsx", '"./Card"', '"./Cards"')
        until(lambda: b"Cards" in fetch(f"{url}/src/Home.tsx") or not fetch(f"{url}/src/Home.tsx"))
        (error,) = warm.check(url).errors
    assert (error.code, error.location.file, error.location.line) == ("BUILD_FAILED", "src/Home.tsx", 2)
    assert "dev server shows an error" in error.message


def test_fix_serves_each_candidate_in_the_sandbox(serve, monkeypatch):
    from scripted import KEY, Script

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    apps.make({**VUE, "vite.config.js": VUE["vite.config.js"].replace("plugins", 'cacheDir: ".cache", plugins')})
    configure(apps.vite_command("--host", "127.0.0.1", "--port", "{port}"), "http://127.0.0.1:{port}/shop/")
    edit("src/Home.vue", "margin: tools.$gap;", "width: 600px;")
    edit("src/Cart.vue", "cart.lines", "cart.items")
    mend = call("edit_file", path="src/Cart.vue", old_text="cart.items", new_text="cart.lines")
    script = Script(serve, [mend, call("mark_complete", summary="Mended")])
    report = uiproof.fix(".", model="openai-chat:scripted", base_url=script.url)
    assert [each.outcome for each in report.results] == ["fixed", "fixed"], report.text()
    assert (
        "max-width: 100%" in Path("src/Home.vue").read_text()
        and Path("src/Cart.vue").read_text() == VUE["src/Cart.vue"]
    )

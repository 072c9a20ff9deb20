"""What is served, what may leave, and who is blamed when the fault is not the page's."""

import asyncio
import http.client
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import cli, codes, page, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import uiproof
from uiproof.browser.server import FileServer
from uiproof.workspace.site import site_for
from uiproof.workspace.snapshot import jailed


def test_the_server_keeps_to_its_root(project):
    write({"site/index.html": "hi", "site/.env": "key", "site/.git/config": "key", "outside.txt": "key"})
    Path("site/link.txt").symlink_to("../outside.txt")
    Path("site/alias.txt").symlink_to(".env")
    server = FileServer()
    with server.mount(site_for(project / "site/index.html", project / "site")) as mount:

        def status(path, host=mount.origin.removeprefix("http://")):  # noqa: B008
            connection = http.client.HTTPConnection("127.0.0.1", server.port)
            connection.request("GET", path, headers={"Host": host})
            return connection.getresponse().status

        assert (server.server_address[0], status("/index.html"), status("/")) == ("127.0.0.1", 200, 200)
        refused = [
            "/.env",
            "/%2eenv",
            "/.git/config",
            "/../outside.txt",
            "/%2e%2e/outside.txt",
            "/link.txt",
            "/alias.txt",
        ]
        assert {status(path) for path in [*refused, "/%00", "/" + "x" * 999, f"/{project}/outside.txt"]} == {404}
        assert status("/index.html", "localhost") == 404
    server.close()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["..", ".", "", "a", "up", ".hidden", "\\", "é"]), max_size=6).map("/".join))
def test_no_name_leaves_the_jail(project, name):
    root = project / "root"
    if not root.exists():
        root.mkdir()
        (root / "up").symlink_to("..")
    path = jailed(root, name)
    assert path is None or (path.resolve().is_relative_to(root) and "/." not in str(path.relative_to(root)))


def test_offline_lets_nothing_leave(check):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        host, udp_host = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (tcp, udp))
        script = f"""
          fetch("http://{host}/f").catch(() => {{}});
          navigator.sendBeacon("http://{host}/b");
          new WebSocket("ws://{host}/w");
          new EventSource("http://{host}/e");
          new Worker("worker.js");
          navigator.serviceWorker.register("worker.js");
          new WebTransport("https://{udp_host}/").ready.catch(() => {{}});
          const iceServers = [{{urls: "stun:{udp_host}"}}, {{urls: "turn:{host}?transport=tcp", username: "u", credential: "p"}}];
          const peer = new RTCPeerConnection({{iceServers}});
          peer.createDataChannel("d");
          peer.setLocalDescription();
          setTimeout(() => {{ const end = Date.now() + 1000; while (Date.now() < end); }}, 500);
        """
        worker = f'fetch("http://{host}/k").catch(() => {{}}); new WebSocket("ws://{host}/kw");'
        markup = f'<link rel="preconnect" href="http://{host}"><img alt="" src="http://{host}/i.png"><iframe title="x" src="http://{host}/"></iframe>'
        verdict = check(page(f"<p>Hi</p>{markup}<script>{script}</script>"), {"worker.js": worker})
        for listener, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(99))):
            listener.settimeout(0.3)
            with pytest.raises(TimeoutError):
                receive()
    assert (verdict.status, codes(verdict)) == ("passed_with_warnings", ["REQUEST_BLOCKED"])


def test_without_offline_another_site_is_loaded(check, serve):
    cdn = serve({"/x.css": (200, "text/css", "@media (min-width: 600px) { p { width: 700px } }")})
    (found,) = check(page(f'<link rel="stylesheet" href="{cdn.url}/x.css"><p>Hi</p>'), offline=False).diagnostics
    assert (found.facts["failing_widths"], found.location.file) == ([[600, 698]], "index.html")


@pytest.mark.parametrize("offline", [True, False])
@pytest.mark.parametrize(
    "markup",
    [
        '<script src="{}/lib.js"></script><script>Lib.start()</script>',
        '<script defer src="{}/lib.js"></script>',
        '<link rel="stylesheet" href="{}/lib.css">',
        '<script type="module">import "{}/lib.js"</script>',
        '<script async src="{}/lib.js"></script><script>setTimeout(() => Lib.start(), 500)</script>',
    ],
)
def test_a_page_without_its_library_is_neither_passed_nor_blamed(check, serve, markup, offline):
    cdn = serve({})
    verdict = check(page("x" * 99 + markup.format(cdn.url)), offline=offline)
    assert (verdict.status, verdict.retryable, codes(verdict)) == ("unavailable", True, ["DEPENDENCY_UNAVAILABLE"])
    assert f"{cdn.url}/lib." in verdict.text()


@pytest.mark.parametrize(
    "markup", ['<link rel="stylesheet" href="{}/fonts/inter.css">', '<script async src="{}/count.js"></script>']
)
def test_fonts_and_trackers_are_not_needed(check, serve, markup):
    verdict = check(page("x" * 99 + markup.format(serve({}).url)))
    assert codes(verdict) == ["PAGE_OVERFLOW", "REQUEST_BLOCKED"]


def test_a_dead_url_is_unavailable_and_an_error_page_fails(warm, serve):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert codes(warm.check(f"http://127.0.0.1:{closed.getsockname()[1]}/")) == ["TARGET_UNREACHABLE"]
    server = serve({"/empty": (500, "text/html", "")})
    assert [codes(warm.check(server.url + path)) for path in ("/gone", "/empty")] == [["RESOURCE_FAILED"]] * 2


def test_a_server_that_never_answers_is_not_the_pages_fault(warm, serve):
    server = serve({"/": lambda handler, closing: closing.wait(60)})
    assert codes(warm.check(server.url, timeout=2)) == ["CHECK_TIMED_OUT"]


def test_credentials_in_a_url_are_not_printed(warm, serve):
    server = serve({"/": page("<p>Hi</p><script>null.x</script><img alt='' src=gone.png>")})
    assert "hunter2" not in warm.check(server.url.replace("//", "//ann:hunter2@")).to_json()


def test_a_killed_browser_costs_no_verdict():
    write({"a.html": page("<p>Hi</p>")})

    async def scenario():
        async with uiproof.Checker(offline=True) as checker:
            first = await checker.pool.browser()
            pending = asyncio.create_task(checker.check("a.html"))
            await asyncio.sleep(0.03)
            os.killpg(first.pid, signal.SIGKILL)
            return await pending, await checker.check("a.html")

    assert [verdict.status for verdict in asyncio.run(scenario())] == ["passed", "passed"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(ending):
    write({"a.html": page("<script>for (;;);</script>")})
    command = subprocess.Popen([sys.executable, "-m", "uiproof", "check", "a.html"], stderr=subprocess.PIPE)
    deadline = time.monotonic() + 20
    family = []
    while not any(
        "--type=renderer" in " ".join(child.cmdline()) and sum(child.cpu_times()[:2]) > 0.5 for child in family
    ):
        assert time.monotonic() < deadline
        time.sleep(0.1)
        family = psutil.Process(command.pid).children(recursive=True)
    command.send_signal(ending)
    assert b"Traceback" not in command.communicate()[1]
    alive = psutil.wait_procs(family, timeout=15)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_with_no_browser_the_check_is_unavailable():
    write({"a.html": page("<p>Hi</p>")})
    done = cli("check", "a.html", UIPROOF_BROWSER="no-such-browser")
    assert (done.returncode, "install" in done.stdout) == (3, True)
    assert cli("doctor", "--browser", "false").returncode == 3

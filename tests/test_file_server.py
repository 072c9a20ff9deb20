"""The server that gives a page's files to the browser."""

import contextlib
import http.client
import time
from pathlib import Path

from uiproof.browser import server
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot


def test_a_slow_reader_gets_the_whole_file(project, monkeypatch):
    monkeypatch.setattr(server, "IDLE_SECONDS", 0.3)
    size = Path("index.html").write_bytes(b" " * 30 * 2**20)
    with (
        contextlib.closing(server.FileServer()) as files,
        files.mount(Site(project, "index.html", Snapshot())) as mount,
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", files.port)) as connection,
    ):
        connection.request("GET", "/index.html", headers={"Host": mount.origin.removeprefix("http://")})
        answer = connection.getresponse()
        time.sleep(0.5)
        assert len(answer.read()) == size

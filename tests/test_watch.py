"""--watch judges again the pages whose files change, and no others."""

import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import cli, page, write


def test_it_follows_shared_missing_new_and_removed_files():
    linked = page('<link rel="stylesheet" href="../shared/a.css"><p>Hello there</p>')
    write({"site/one.html": linked, "site/two.html": page("<p>Hello there</p>"), "shared/a.css": "p { margin: 0 }"})
    command = [sys.executable, "-m", "uiproof", "check", "site", "--offline", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        (guard := threading.Timer(80, process.kill)).start()

        def until(words):
            text = ""
            while words not in text:
                line = process.stdout.readline()
                assert line, text
                text += line
            return text

        try:
            until("2 pages: 2 passed. Watching")
            write({"shared/a.css": "p { width: 900px; background: #eee }"})
            text = until("2 pages: 1 failed, 1 passed.")
            assert ("shared/a.css:1:5" in text, "two.html" in text) == (True, False)
            write({"site/three.html": page('<p>Hello there</p><script src="late.js"></script>')})
            until("3 pages: 2 failed, 1 passed.")
            write({"site/late.js": "void 0"})
            assert "one.html" not in until("3 pages: 1 failed, 2 passed.")
            Path("site/one.html").unlink()
            until("2 pages: 2 passed.")
            shutil.rmtree("site")
            until("site does not exist")
            write({"site/two.html": page("<p>Hello</p><script>nothing()</script>")})
            until("1 page: 1 failed.")
            process.send_signal(signal.SIGINT)
            assert (process.wait(), "Traceback" in process.stdout.read()) == (130, False)
        finally:
            guard.cancel()
            process.kill()


@pytest.mark.parametrize(
    "arguments", [["http://localhost/"], ["absent"], ["a.html", "--format", "json"], ["a.html", "--report", "out"]]
)
def test_what_cannot_be_watched_is_refused(arguments):
    write({"a.html": page("<p>Hello</p>")})
    assert cli("check", *arguments, "--watch").returncode == 2

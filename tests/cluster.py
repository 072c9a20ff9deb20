"""A throw-away PostgreSQL, and workers that share no disk with the submitter."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PASSWORD = "pg-planted-4c1e9a7b"


def programs():
    """Debian keeps the server's off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert found, "These tests need PostgreSQL: `apt install postgresql` or `brew install postgresql`."
    return Path(found).resolve().parent


class Postgres:
    def __init__(self, folder, options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder, self._options = folder, options
        # The server refuses to run as root.
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, "nobody")
        self._run(
            "initdb",
            "-D",
            "data",
            "-U",
            "tester",
            "--pwfile",
            "password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-sync",
        )

    def url(self, name="postgres"):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' {self._options}"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def _run(self, program, *arguments):
        subprocess.run(
            [programs() / program, *arguments], cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._user
        )


@contextlib.contextmanager
def running_postgres(options="-c fsync=off"):
    with tempfile.TemporaryDirectory(prefix="uiproof-postgres-") as folder:
        server = Postgres(Path(folder), options)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def launch(*arguments, hiding=None, **environment):
    """With `hiding`, the process runs elsewhere and finds that folder empty."""
    apart = (
        ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--tmpfs", str(hiding), "--chdir", "/"] if hiding else []
    )
    command = [*apart, sys.executable, "-m", "uiproof", *map(str, arguments)]
    return subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return found

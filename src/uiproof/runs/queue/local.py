"""The submitter's own worker. It is a process apart, so that no page can take the submitter down with it."""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Mapping

from uiproof.errors import UnavailableError
from uiproof.system import system
from uiproof.verdict import shorten

PREFIX = "own-"
MOST_FALSE_STARTS = 3
GRACE_SECONDS = 5


class LocalWorker:
    def __init__(self, run: str, settings: Mapping[str, str]) -> None:
        """`settings` go in its environment, where other users cannot read them."""
        self.name = ""
        # Those before it, which died while this submitter watched.
        self.dead: set[str] = set()
        self._run, self._settings = run, settings
        self._process: subprocess.Popen[bytes] | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by stop()
        self._false_starts = 0

    def keep_alive(self) -> None:
        if self._process and (status := self._process.poll()) is not None:
            self.dead.add(self.name)
            # A signal comes from outside, or from a page. An exit is our own failure.
            self._false_starts += status > 0
            if self._false_starts == MOST_FALSE_STARTS:
                self._log.seek(0)
                said = shorten(self._log.read().decode(errors="replace").strip().rpartition("\n")[2], 200)
                raise UnavailableError("QUEUE_UNAVAILABLE", f"The worker does not start: {said}", "")
            self._close()
        if not self._process:
            self.name = PREFIX + secrets.token_hex(6)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "uiproof", "worker", "--serving", self._run, self.name],
                env={**os.environ, **self._settings},
                # It ends when this closes, as it does even if we are killed.
                stdin=subprocess.PIPE,
                stdout=self._log,
                stderr=self._log,
                **system.APART,
            )

    def stop(self) -> None:
        self._close()
        self._log.close()

    def _close(self) -> None:
        if process := self._process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=GRACE_SECONDS)
            process.kill()
            process.wait()
        self._process = None

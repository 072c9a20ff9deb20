"""Linux and macOS."""

import asyncio
import contextlib
import fcntl
import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import IO, Any

assert sys.platform != "win32"

NODE = "bin/node"
# What a program needs of the environment in order to start at all.
BARE_ENVIRONMENT: dict[str, str] = {}
# Options for a child that the terminal's Ctrl-C must not reach.
APART: dict[str, Any] = {"start_new_session": True}
# The headless shells come first: they are two to three times as fast as a full browser.
BROWSER_COMMANDS = (
    *("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser"),
    *("google-chrome-stable", "google-chrome", "microsoft-edge"),
)
BROWSER_PLACES = (
    "/usr/lib/chromium/chromium-headless-shell",
    "/opt/google/chrome/chrome",
    *(
        f"{home}/Applications/{name}.app/Contents/MacOS/{name}"
        for home in ("", "~")
        for name in ("Google Chrome", "Chromium", "Microsoft Edge")
    ),
)
GRACE_SECONDS = 2
# When our end of its stdin closes, as it does even if we are killed, the whole group ends.
_TIED = 'exec 3<&0; (cat <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@"'
# Chromium wants the pipe on descriptors 3 and 4, which only a shell can arrange portably.
_PIPED = 'exec "$@" 3<&0 4>&0 </dev/null'

command_line = shlex.join


def is_root() -> bool:
    return os.geteuid() == 0


def start_browser(command: Sequence[str], log: IO[bytes]) -> tuple[int, socket.socket, Callable[[], None]]:
    """Returns its process id, our end of its DevTools pipe, and what kills it with all that it has started."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _PIPED, "sh", *command], stdin=theirs.fileno(), stdout=log, stderr=log, **APART
        )

    def kill() -> None:
        if process.returncode is None:
            _signal_group(process.pid, signal.SIGKILL)
            process.wait()

    return process.pid, ours, kill


@contextlib.asynccontextmanager
async def running(command: Sequence[str] | str, **options: Any) -> AsyncIterator[asyncio.subprocess.Process]:
    """A string goes to the shell. All that the command starts ends with the block, or when we are killed."""
    words = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    ours, theirs = socket.socketpair()
    with ours, theirs:
        process = await asyncio.create_subprocess_exec(
            "/bin/sh", "-c", _TIED, "sh", *words, stdin=theirs.fileno(), **APART, **options
        )
        try:
            yield process
        finally:
            try:
                _signal_group(process.pid, signal.SIGTERM)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), GRACE_SECONDS)
            finally:
                _signal_group(process.pid, signal.SIGKILL)
            await process.communicate()


def when_told_to_stop(stop: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)


def hold(folder: Path) -> int:
    """Until the descriptor closes, as it does if we die, others get OSError. So does whoever is not the owner."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(descriptor).st_uid != os.geteuid():
            raise PermissionError
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _signal_group(leader: int, number: int) -> None:
    # macOS refuses a group of which only zombies are left.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)

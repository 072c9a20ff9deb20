"""Temporary folders. Those that a killed uiproof has left are removed by the next one."""

import contextlib
import functools
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from uiproof.system import system

PREFIX, SUFFIX = "uiproof-", ".held"


@contextlib.contextmanager
def scratch_folder(purpose: str) -> Iterator[Path]:
    """A lock shows that it is in use. A process id would not: ids are reused, and differ between containers."""
    made = tempfile.TemporaryDirectory(SUFFIX, f"{PREFIX}{purpose}-", ignore_cleanup_errors=True)
    with made, contextlib.ExitStack() as stack:
        folder = Path(made.name).resolve()
        # Where the file system has no locks, no sweep can take one either.
        with contextlib.suppress(OSError):
            stack.callback(os.close, system.hold(folder))
        (folder / ".used").touch()
        _sweep_once(folder.parent)
        yield folder


@functools.cache
def _sweep_once(temporary: Path) -> None:
    threading.Thread(target=sweep, args=(temporary,)).start()


def sweep(temporary: Path) -> None:
    for folder in temporary.glob(f"{PREFIX}*{SUFFIX}"):
        with contextlib.suppress(OSError):
            # An empty one may be so new that its maker does not hold it yet.
            if any(folder.iterdir()):
                os.close(system.hold(folder))
                shutil.rmtree(folder, ignore_errors=True)

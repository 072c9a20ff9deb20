"""`uiproof worker`."""

import asyncio
import os
import sys
import threading
from argparse import Namespace
from collections.abc import Callable

import msgspec

from uiproof import settings
from uiproof.errors import InputError
from uiproof.runs.store import Runs
from uiproof.system import system
from uiproof.workflows.jobs.opening import database_url


def run(arguments: Namespace) -> int:
    given = {
        name: getattr(arguments, name) for name in ("database_url", "model", "base_url", "jobs", "browser", "offline")
    }
    own, serving = settings.load(**given), arguments.serving and tuple(arguments.serving)
    if not own.database_url and not serving:
        raise InputError("Give the queue's database with --database-url, or in UIPROOF_DATABASE_URL.")
    if serving:
        # The submitter has chosen, whatever its environment says.
        own = msgspec.structs.replace(own, model=None, offline=False)
    url = database_url(Runs(own.base).folder_of(serving[0] if serving else ""), own)
    from uiproof.operations.working import serve

    async def work() -> None:
        until, loop = asyncio.Event(), asyncio.get_running_loop()
        system.when_told_to_stop(until.set)
        if serving:
            _when_stdin_closes(lambda: loop.call_soon_threadsafe(until.set))
        await serve(url, own, lambda text: serving or print(text, file=sys.stderr, flush=True), until, serving)
        # DBOS's threads still hold the jobs that were handed back, and must never finish them.
        os._exit(0)

    asyncio.run(work())
    return 0


def _when_stdin_closes(tell: Callable[[], object]) -> None:
    # On Windows, whatever touched a stdin that is being read would wait for that read.
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    threading.Thread(target=lambda: (os.read(pipe, 1), tell()), daemon=True).start()

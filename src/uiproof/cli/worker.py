"""`uiproof worker`."""

import asyncio
import os
import signal
import sys
from argparse import Namespace

import msgspec

from uiproof import settings
from uiproof.errors import InputError
from uiproof.runs.store import Runs
from uiproof.workflows.jobs.dispatch import database_url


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
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, until.set)

        def submitter_has_gone() -> None:
            loop.remove_reader(sys.stdin)
            until.set()

        if serving:
            loop.add_reader(sys.stdin, submitter_has_gone)
        await serve(url, own, lambda text: serving or print(text, file=sys.stderr, flush=True), until, serving)
        # DBOS's threads still hold the jobs that were handed back, and must never finish them.
        os._exit(0)

    asyncio.run(work())
    return 0

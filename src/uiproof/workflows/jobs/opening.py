"""Opens a run's queue, with a worker of its own, and clears it away again."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from uiproof.errors import InputError, UnavailableError
from uiproof.reports import Tally
from uiproof.runs.queue.local import LocalWorker
from uiproof.runs.store import Run
from uiproof.settings import Settings
from uiproof.workflows.jobs.dispatch import Dispatch

if TYPE_CHECKING:
    from uiproof.runs.queue.submitting import Submitter

QUEUE_FILE = "queue.sqlite"


@contextlib.asynccontextmanager
async def dispatching(
    run: Run, chosen: Settings, tell: Callable[[str, Tally], object], *, remote_only: bool = False
) -> AsyncIterator[Dispatch]:
    """The queue is cleared away once the run has ended for good."""
    if remote_only and not chosen.database_url:
        raise InputError("--remote-only needs --database-url.")
    own = None if remote_only else LocalWorker(run.record.id, _own_settings(chosen))
    submitter = None
    try:
        submitter = await asyncio.to_thread(_submitter, run, chosen, own)
        yield Dispatch(submitter, chosen, tell)
    except UnavailableError as error:
        error.suggestion = error.suggestion or "Once that is mended, run `uiproof resume`."
        raise
    finally:
        if own:
            own.stop()
        if submitter:
            if not run.record.resumable or run.is_cancelled():
                _clear(run, submitter)
            submitter.database.engine.dispose()


def clear_away(run: Run, chosen: Settings) -> None:
    """For a run that nobody is working on."""
    _clear(run, _submitter(run, chosen, None) if chosen.database_url else None)


def database_url(run_folder: Path, chosen: Settings) -> str:
    from uiproof.runs.queue.database import embedded_url, shared_url

    return shared_url(chosen.database_url) if chosen.database_url else embedded_url(run_folder / QUEUE_FILE)


def _submitter(run: Run, chosen: Settings, own: LocalWorker | None) -> "Submitter":
    # It takes as long to start as the imports below do.
    if own:
        own.keep_alive()
    from uiproof.runs.queue.database import Database
    from uiproof.runs.queue.submitting import Submitter

    database = Database(database_url(run.folder, chosen))
    database.set_up()
    with database.reporting():
        return Submitter(database, run.record.id, chosen.workers or max(4, 2 * chosen.jobs), own)


def _clear(run: Run, submitter: "Submitter | None") -> None:
    if submitter:
        if not submitter.database.is_embedded:
            with contextlib.suppress(UnavailableError):
                submitter.clear()
        submitter.database.engine.dispose()
    for file in run.folder.glob(f"{QUEUE_FILE}*"):
        file.unlink()


def _own_settings(chosen: Settings) -> dict[str, str]:
    given = {name: getattr(chosen, name) for name in ("jobs", "browser", "base_url", "api_key", "database_url")}
    return {f"UIPROOF_{name.upper()}": str(value or "") for name, value in given.items()}

"""What the pages of one run share once the search has left them to a model."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from uiproof.judge.inspection import Bench
from uiproof.runs.ledger import Ledger
from uiproof.runs.store import Run
from uiproof.workflows.fix.sharing import Sharing
from uiproof.workflows.fix.standings import Standings
from uiproof.workspace.targets import LocalPage


@dataclass(frozen=True)
class Job:
    bench: Bench
    turns: asyncio.Semaphore
    run: Run
    ledger: Ledger
    pages: Sequence[LocalPage]
    standings: Standings
    sharing: Sharing
    # Whether the user gave one.
    task: bool

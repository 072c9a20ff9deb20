"""`caller`: the run stops, and hands the request to whoever started it."""

import hashlib

import msgspec

from uiproof.agent.messages import Reply, Request
from uiproof.errors import InputError
from uiproof.reports import CallerRequest
from uiproof.runs.journal import Journal
from uiproof.runs.store import Run
from uiproof.workspace.snapshot import display_name

WAITING = "waiting"


class Waiting(Exception):
    def __init__(self, request: CallerRequest) -> None:
        self.request = request


class Pending(msgspec.Struct):
    """The request that was handed out last."""

    id: str
    step: str
    # A hash of its instructions and tools.
    brief: str
    characters: int


class Caller:
    def __init__(self, run: Run, journal: Journal) -> None:
        self._run = run
        self._journal = journal

    async def ask(self, request: Request) -> Reply:
        last = pending(self._journal)
        brief = hashlib.sha256(msgspec.json.encode([request.instructions, request.tools])).hexdigest()[:16]
        # Whoever asks for the same request again has lost track, or is someone new, and gets all of it.
        again = bool(last and last.step == request.step)
        number = int(last.id.rpartition(".")[2]) + (not again) if last else 1
        whole = again or not last or not request.turns
        images = [self._journal.keep_bytes(image.content, image.suffix) for image in request.images if whole]
        handed = CallerRequest(
            id=f"{self._run.record.id}.{number}",
            instructions=request.instructions,
            tools=list(request.tools),
            prompt=request.transcribed() if whole else request.turns[-1].answered(),
            images=[display_name(self._journal.path_of(name)) for name in images],
            familiar=bool(last and last.brief == brief and not again),
        )
        self._journal.record(WAITING, Pending(handed.id, request.step, brief, len(handed.text())))
        raise Waiting(handed)

    async def close(self) -> None:
        """Nothing is held open."""


def pending(journal: Journal) -> Pending | None:
    return journal.read(WAITING, Pending) if WAITING in journal else None


def not_waiting(request_id: str, run: Run) -> InputError:
    return InputError(
        f"The run is not waiting for {request_id}. Resume run {run.record.id} to see what it waits for, or to end it."
    )

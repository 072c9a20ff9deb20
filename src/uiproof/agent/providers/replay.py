"""`replay:FILE`: a recorded run's replies. The tools and the gate run for real."""

from pathlib import Path

import msgspec

from uiproof.agent.failures import ModelError
from uiproof.agent.messages import Reply, Request
from uiproof.errors import InputError
from uiproof.runs.journal import FORMAT_VERSION
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import decode_stored


class _Line(msgspec.Struct):
    step: str
    value: Reply


class Replay:
    def __init__(self, file: Path) -> None:
        try:
            text = file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"Cannot read {display_name(file)}: a replay must be saved as UTF-8.") from None
        lines = [decode_stored(file, line.encode(), _Line, FORMAT_VERSION) for line in text.split("\n") if line.strip()]
        self._replies = {line.step: line.value for line in lines}

    async def ask(self, request: Request) -> Reply:
        if request.step not in self._replies:
            raise ModelError("not-recorded", detail=f"{request.step}.")
        return self._replies[request.step]

    async def close(self) -> None:
        """Nothing is held open."""

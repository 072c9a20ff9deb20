"""`replay:FILE`: a recorded run's replies. The tools and the gate run for real."""

from pathlib import Path

import msgspec

from uiproof.agent.failures import ModelError
from uiproof.agent.messages import Reply, Request
from uiproof.errors import InputError
from uiproof.runs.journal import FORMAT_VERSION
from uiproof.workspace.snapshot import LARGEST_HELD_FILE, display_name, refuse_size
from uiproof.workspace.stored import decode_stored


class _Line(msgspec.Struct):
    step: str
    value: Reply


class Replay:
    def __init__(self, file: Path) -> None:
        self._replies: dict[str, Reply] = {}
        try:
            # A batch's replay may be of any length, so the limit is on a line.
            with file.open(encoding="utf-8-sig") as opened:
                while text := opened.readline(LARGEST_HELD_FILE + 1):
                    refuse_size(f"A line of {display_name(file)}", len(text))
                    if text.strip():
                        line = decode_stored(file, text.encode(), _Line, FORMAT_VERSION)
                        self._replies[line.step] = line.value
        except UnicodeDecodeError:
            raise InputError(f"Cannot read {display_name(file)}: a replay must be saved as UTF-8.") from None

    async def ask(self, request: Request) -> Reply:
        if request.step not in self._replies:
            raise ModelError("not-recorded", detail=f"{request.step}.")
        return self._replies[request.step]

    async def close(self) -> None:
        """Nothing is held open."""

"""The finished steps of a run. A workflow resumes by running again from the top: these steps are read, not redone."""

import hashlib
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from uiproof.errors import InputError
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import decode_stored, write_whole

FORMAT_VERSION = 1
T = TypeVar("T")


class _Line(msgspec.Struct):
    step: str
    value: msgspec.Raw
    format_version: int


class Journal:
    """One JSON line a step; a later line for the same step takes its place. With no file, it lives in memory."""

    def __init__(self, file: Path | None = None) -> None:
        self.file = file
        self._values: dict[str, msgspec.Raw] = {}
        self._whole_bytes = 0
        if file and file.exists():
            content = file.read_bytes()
            # A kill may have cut the last line short. That step was not finished.
            self._whole_bytes = content.rfind(b"\n") + 1
            lines = [decode_stored(file, line, _Line, FORMAT_VERSION) for line in content.split(b"\n")[:-1]]
            self._values = {line.step: line.value for line in lines}

    def __contains__(self, step: str) -> bool:
        return step in self._values

    def steps(self, prefix: str = "") -> list[str]:
        return [step for step in self._values if step.startswith(prefix)]

    def read(self, step: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self._values[step], type=kind)
        except (KeyError, msgspec.MsgspecError):
            raise InputError(f"{self._name} is damaged: it lacks a sound step {step!r}.") from None

    def record(self, step: str, value: object) -> None:
        self._values[step] = msgspec.Raw(msgspec.json.encode(value))
        if self.file:
            line = line_of(step, self._values[step])
            with self.file.open("ab") as file:
                file.truncate(self._whole_bytes)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
            self._whole_bytes += len(line)

    async def step(self, step: str, kind: type[T], work: Callable[[], Awaitable[T]]) -> T:
        if step not in self:
            self.record(step, await work())
        return self.read(step, kind)

    def keep_bytes(self, content: bytes, suffix: str = "") -> str:
        """Stores a file's bytes beside the journal, once, and returns the name that steps know it by."""
        name = hashlib.sha256(content).hexdigest()[:32] + suffix
        if not (path := self.path_of(name)).exists():
            path.parent.mkdir(exist_ok=True)
            write_whole(path, content)
        return name

    def read_bytes(self, name: str) -> bytes:
        return self.path_of(name).read_bytes()

    def path_of(self, name: str) -> Path:
        assert self.file
        return self.file.with_name("files") / Path(name).name

    @property
    def _name(self) -> str:
        return display_name(self.file) if self.file else "The journal"


def line_of(step: str, value: object) -> bytes:
    return msgspec.json.encode({"format_version": FORMAT_VERSION, "step": step, "value": value}) + b"\n"

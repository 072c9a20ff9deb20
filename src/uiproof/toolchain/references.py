"""What a source file refers to outside itself, as the compiler's parsers find it."""

from typing import Literal

import msgspec

from uiproof.toolchain.worker import Worker


class Reference(msgspec.Struct):
    kind: Literal["import", "stylesheet", "tailwind", "file", "asset", "forbidden"]
    text: str
    line: int
    column: int
    offset: int


async def references_in(worker: Worker, source: str, language: str = "vue") -> list[Reference]:
    return await worker.ask("inspect", list[Reference], source=source, language=language)

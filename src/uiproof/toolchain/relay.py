"""The way from a loopback port to a server in the sandbox, which has no network."""

import asyncio
import contextlib
import socket
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from uiproof.scratch import scratch_folder

assert sys.platform != "win32"


@contextlib.asynccontextmanager
async def relayed() -> AsyncIterator[tuple[int, int]]:
    """A port, and the descriptor of the listening socket that its connections go to."""
    # Out of the sandbox's sight, where nothing can swap it for a link to another socket.
    with scratch_folder("door") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(door := folder / "d"))
        listener.listen()
        async with _port_to(door) as port:
            yield port, listener.fileno()


@contextlib.asynccontextmanager
async def _port_to(door: Path) -> AsyncIterator[int]:
    open_ends: set[asyncio.StreamWriter] = set()

    async def pour(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(2**16):
                writer.write(data)
                await writer.drain()

    async def join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        open_ends.add(writer)
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            inner_reader, inner_writer = await asyncio.open_unix_connection(door)
            await asyncio.gather(pour(reader, inner_writer), pour(inner_reader, writer))
        open_ends.discard(writer)

    server = await asyncio.start_server(join, "127.0.0.1", 0)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for writer in list(open_ends):
            writer.close()

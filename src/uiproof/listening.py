"""An HTTP server on loopback, for MCP and Studio."""

import socket
from typing import TYPE_CHECKING

from uiproof.errors import InputError

if TYPE_CHECKING:
    from starlette.types import ASGIApp


def listen(port: int) -> socket.socket:
    try:
        # asyncio turns Nagle's algorithm off only where the protocol is named. With it on, each answer waits 40 ms.
        return socket.socket(proto=socket.IPPROTO_TCP, fileno=socket.create_server(("127.0.0.1", port)).detach())
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port}: {error}") from None


async def serve(app: "ASGIApp", listener: socket.socket, *, lifespan: bool) -> None:
    import uvicorn

    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        interface="asgi3",
        lifespan="on" if lifespan else "off",
        timeout_graceful_shutdown=1,
    )
    await uvicorn.Server(config).serve([listener])

"""The two ways that a client reaches the server."""

import asyncio
import os
import secrets
import signal
import sys
from typing import Any

from mcp.server import Server
from mcp.server.stdio import stdio_server

from uiproof.errors import InputError
from uiproof.listening import listen, serve
from uiproof.system import system

TOKEN_VARIABLE = "UIPROOF_MCP_TOKEN"
SHORTEST_TOKEN = 16


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        running = asyncio.create_task(server.run(reading, writing, server.create_initialization_options()))
        system.when_told_to_stop(running.cancel)
        await asyncio.wait([running])
        if running.cancelled():
            # All is cleared up, but the SDK would wait for its thread to read one more line.
            os._exit(128 + signal.SIGINT)
        running.result()


async def serve_http(server: Server[Any], port: int) -> None:
    """Any program and any web page on this machine can reach the port, so each request must bear the token."""
    from starlette.responses import PlainTextResponse
    from starlette.types import Receive, Scope, Send

    given = os.environ.get(TOKEN_VARIABLE)
    if given is not None and len(given) < SHORTEST_TOKEN:
        raise InputError(f"{TOKEN_VARIABLE} must have at least {SHORTEST_TOKEN} characters.")
    token = given or secrets.token_urlsafe(24)
    inner = server.streamable_http_app(host="127.0.0.1")

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, borne = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        if scope["type"] == "lifespan" or (
            scheme.lower() == b"bearer" and secrets.compare_digest(borne, token.encode())
        ):
            await inner(scope, receive, send)
        else:
            await PlainTextResponse("The token is missing or wrong.", 401, {"WWW-Authenticate": "Bearer"})(
                scope, receive, send
            )

    listener = listen(port)
    print(f"Listening on http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr)
    print(f"Authorization: Bearer {f'${TOKEN_VARIABLE}' if given else token}", file=sys.stderr, flush=True)
    await serve(guarded, listener, lifespan=True)

"""Any program and any web page on this machine can reach the port. Only the holder of the printed URL gets further.

The token is the first part of every path. A cookie would also go to the previews, which differ only in their port.
"""

import secrets
from collections.abc import AsyncIterator

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; frame-src http://127.0.0.1:*; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
ALWAYS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guarded(app: ASGIApp, token: str, port: int) -> ASGIApp:
    hosts = (f"127.0.0.1:{port}", f"localhost:{port}")

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in ALWAYS.items():
                    headers.setdefault(name, value)
            await send(message)

        asked = Headers(scope=scope)
        if asked.get("host") not in hosts or asked.get("origin", own := f"http://{asked.get('host')}") != own:
            answer: ASGIApp = PlainTextResponse("Studio answers only its own pages.", 403)
        elif not secrets.compare_digest(scope["raw_path"][: len(token) + 2], f"/{token}/".encode()):
            answer = PlainTextResponse("Open the whole URL that `uiproof studio` printed.", 401)
        else:
            answer, scope = app, {**scope, "root_path": f"/{token}"}
        await answer(scope, receive, with_headers)

    return guard


async def body_of(request: Request, limit: int) -> bytes:
    """Refused as soon as it is too long, whatever its headers claim."""
    return b"".join([part async for part in _limited(request, limit)])


async def _limited(request: Request, limit: int) -> AsyncIterator[bytes]:
    size = 0
    async for part in request.stream():
        if (size := size + len(part)) > limit:
            raise HTTPException(413, f"That is larger than the limit of {limit // 2**20} MiB.")
        yield part

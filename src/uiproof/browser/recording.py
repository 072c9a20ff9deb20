"""Other sites' files as they came on a first load, to be served again in a tab that no request may leave."""

import base64
import contextlib
from dataclasses import dataclass, field

from uiproof.browser.cdp import Json, ProtocolError
from uiproof.browser.tab import Tab

# By a request's header, the one that allows what it asks for.
_ALLOWING = {
    "origin": "Access-Control-Allow-Origin",
    "access-control-request-method": "Access-Control-Allow-Methods",
    "access-control-request-headers": "Access-Control-Allow-Headers",
}


@dataclass(frozen=True)
class _Response:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    base64_body: str = ""


class Recording:
    def __init__(self) -> None:
        self._responses: dict[str, _Response] = {}

    async def add(self, tab: Tab) -> None:
        is_own = tab.journal.is_own
        for request in list(tab.journal.requests.values()):
            if is_own(request.url) or request.failure or not request.status or request.url in self._responses:
                continue
            with contextlib.suppress(ProtocolError):
                reply = await tab.session.send("Network.getResponseBody", requestId=request.id)
                mime, body = request.mime, reply["body"]
                if not reply["base64Encoded"]:
                    mime, body = f"{mime}; charset=utf-8", base64.b64encode(body.encode()).decode()
                # A module or a stylesheet names its neighbours from the address that it ended at.
                end = request.final_url if request.final_url and not is_own(request.final_url) else request.url
                if end != request.url:
                    self._responses[request.url] = _Response(307, {"Location": end})
                self._responses[end] = _Response(request.status, {"Content-Type": mime}, body)

    async def play_in(self, tab: Tab) -> None:
        """Whatever was not recorded goes on to the seal, and fails there."""
        if not self._responses:
            return

        def answer(event: Json) -> bool:
            request = event["request"]
            if not (response := self._responses.get(request["url"])):
                return False
            asked = {name.lower(): value for name, value in request["headers"].items()}
            if "access-control-request-method" in asked:
                response = _Response(204)
            # The wildcard would not do for a request with credentials.
            allowed = {allowing: asked.get(name, "*") for name, allowing in _ALLOWING.items()}
            headers = response.headers | allowed | {"Access-Control-Allow-Credentials": "true"}
            tab.session.send(
                "Fetch.fulfillRequest",
                requestId=event["requestId"],
                responseCode=response.status,
                responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
                body=response.base64_body,
            )
            return True

        await tab.interceptor.add(answer)

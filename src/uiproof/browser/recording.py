"""Other sites' files as they came on a first load, to be served again in a tab that no request may leave."""

import base64
import contextlib

from uiproof.browser.cdp import Json, ProtocolError
from uiproof.browser.tab import Tab


class Recording:
    def __init__(self) -> None:
        self._responses: dict[str, Json] = {}

    async def add(self, tab: Tab) -> None:
        for request in list(tab.journal.requests.values()):
            if (
                tab.journal.is_own(request.url)
                or request.failure
                or not request.status
                or request.url in self._responses
            ):
                continue
            with contextlib.suppress(ProtocolError):
                reply = await tab.session.send("Network.getResponseBody", requestId=request.id)
                binary = reply["base64Encoded"]
                headers = {
                    "Content-Type": request.mime + ("" if binary else "; charset=utf-8"),
                    "Access-Control-Allow-Origin": "*",
                }
                self._responses[request.url] = {
                    "responseCode": request.status,
                    "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
                    "body": reply["body"] if binary else base64.b64encode(reply["body"].encode()).decode(),
                }

    async def play_in(self, tab: Tab) -> None:
        """Whatever was not recorded goes on to the seal, and fails there."""
        if not self._responses:
            return

        def answer(event: Json) -> bool:
            if response := self._responses.get(event["request"]["url"]):
                tab.session.send("Fetch.fulfillRequest", requestId=event["requestId"], **response)
            return bool(response)

        await tab.interceptor.add(answer)

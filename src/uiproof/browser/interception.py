"""The one place where a tab's requests are held, since the browser lets each be answered once."""

from collections.abc import Callable

from uiproof.browser.cdp import Json, Session


class Interceptor:
    def __init__(self, session: Session, resets: list[tuple[str, Json]]) -> None:
        # The headers to add to a request for an address.
        self.headers_for: Callable[[str], dict[str, str]] = lambda url: {}
        self._session = session
        self._resets = resets
        self._handlers: list[Callable[[Json], bool]] = []

    async def add(self, handler: Callable[[Json], bool]) -> None:
        """A handler returns true if it has taken the request over. Any other goes on its way."""
        self._handlers.append(handler)
        if len(self._handlers) == 1:
            self._session.on("Fetch.requestPaused", self._paused)
            self._resets.append(("Fetch.disable", {}))
            await self._session.send("Fetch.enable")

    def let_go(self, event: Json) -> None:
        request, changes = event["request"], {}
        # They hold for this hop alone: a redirect is paused anew, under its own address.
        if added := self.headers_for(request["url"]):
            merged = {name.lower(): value for name, value in (*request["headers"].items(), *added.items())}
            changes["headers"] = [{"name": name, "value": value} for name, value in merged.items()]
        self._session.send("Fetch.continueRequest", requestId=event["requestId"], **changes)

    def _paused(self, event: Json) -> None:
        if not any(handler(event) for handler in self._handlers):
            self.let_go(event)

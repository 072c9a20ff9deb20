"""Holds up or fails a page's requests, as a scenario asks."""

from fnmatch import fnmatchcase
from urllib.parse import unquote

from uiproof.browser.cdp import Json
from uiproof.browser.tab import Tab
from uiproof.judge.scenarios.script import DelayRequest, Staging


class Stage:
    def __init__(self, tab: Tab) -> None:
        # The steps that have not met a request yet.
        self.unused: list[Staging] = []
        self._tab = tab
        self._active: list[Staging] = []
        self._held: list[Json] = []
        self._listening = False

    async def add(self, step: Staging) -> None:
        self._active.append(step)
        self.unused.append(step)
        if not self._listening:
            self._listening = True
            await self._tab.interceptor.add(self._paused)

    def restore(self) -> None:
        self._active.clear()
        self._tab.journal.release()
        while self._held:
            self._tab.interceptor.let_go(self._held.pop())

    def _paused(self, event: Json) -> bool:
        send, journal, key = self._tab.session.send, self._tab.journal, event["requestId"]
        url = unquote(event["request"]["url"])
        # Only what scripts ask for: a page whose own script is held up has no state to show.
        asked = self._active[::-1] if event["resourceType"] in ("XHR", "Fetch") else []
        patterns = ((step, step.url.removeprefix("./").replace("[", "[[]")) for step in asked)
        if not (step := next((step for step, pattern in patterns if fnmatchcase(url, f"*{pattern}*")), None)):
            return False
        self.unused = [each for each in self.unused if each is not step]
        if isinstance(step, DelayRequest):
            self._held.append(event)
            journal.hold(event.get("networkId", ""))
        else:
            journal.staged.add(event.get("networkId", ""))
            send("Fetch.fulfillRequest", requestId=key, responseCode=500, body="")
        return True

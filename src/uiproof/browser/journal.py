"""What happened while a page ran: its requests, errors, dialogs and navigations."""

import asyncio
import contextlib
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from uiproof.browser.cdp import GONE, Json, Session, TargetGoneError

MOST_DIALOGS = 30
MOST_NAVIGATIONS = 8
MOST_MESSAGES = 200
# A response that is still open this long after its headers is a stream, and will not end.
STREAM_SECONDS = 0.3
# The functions in which Vue, its router and React log an error that they have caught.
_CATCHERS = ("logError", "triggerError", "defaultOnCaughtError", "logCapturedError", "componentDidCatch")
_FRAME = re.compile(r"^\s+at (?:async )?(?:(.*?) \()?(https?://\S+?):(\d+):(\d+)\)?$", re.MULTILINE)


@dataclass(frozen=True)
class Position:
    """A place in a loaded file, as the browser counts: from 0, in UTF-16 units."""

    url: str
    line: int
    column: int
    function: str = ""


@dataclass
class Request:
    id: str
    url: str
    kind: str
    method: str
    main_frame: bool
    initiator: Json
    changed_at: float = field(default_factory=time.monotonic)
    final_url: str = ""
    status: int | None = None
    mime: str = ""
    error: str | None = None

    @property
    def failure(self) -> str | None:
        if self.status and self.status >= 400:
            return f"HTTP {self.status}"
        if self.kind in ("Script", "Stylesheet") and self.mime == "text/html" and self.main_frame:
            return "the server sent an HTML page instead"
        return self.error

    @property
    def blocked(self) -> bool:
        return self.error == "ERR_PROXY_CONNECTION_FAILED"


@dataclass
class Message:
    """An uncaught error, or a line of console.error."""

    text: str
    frames: list[Position]
    rejection: bool = False
    silenced: bool = False
    # A framework caught it, and gave up on the component.
    caught: bool = False

    def fits_among(self, others: Iterable["Message"]) -> bool:
        """A flood from an ignored file, or of rejections that are handled later, must not crowd out what counts."""
        return sum(other._source == self._source for other in others) < MOST_MESSAGES

    @property
    def _source(self) -> tuple[str, bool]:
        return self.frames[0].url if self.frames else "", self.rejection


def frames_of(stack: Json | None) -> list[Position]:
    return [
        Position(frame["url"], frame["lineNumber"], frame["columnNumber"], frame["functionName"])
        for frame in (stack or {}).get("callFrames", ())
        if frame["url"].startswith("http")
    ]


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme.replace('ws', 'http')}://{parts.netloc.rpartition('@')[2]}".lower()


class Journal:
    def __init__(self, session: Session, frame_id: str, url: str) -> None:
        self.url = url
        self.origin = origin_of(url)
        # Whether a path on the page's origin is a backend's, which our own server cannot stand in for.
        self.is_proxied: Callable[[str], bool] = lambda path: False
        self.requests: dict[str, Request] = {}
        self._pending: dict[str, Request] = {}
        self.errors: dict[object, Message] = {}
        self.error_count = 0
        # Errors that are alike share an entry. By the browser's id, each one's entry; and how many an entry stands for.
        self._entries: dict[object, object] = {}
        self._standing = Counter[object]()
        self.console: list[Message] = []
        # The ids that scripts looked for and did not find.
        self.missed_lookups: list[Message] = []
        self.dialogs: list[str] = []
        self.confirms = False
        self.navigations = 0
        self.most_navigations = MOST_NAVIGATIONS
        # The requests that a scenario has failed on purpose, and those that it holds up.
        self.staged: set[str] = set()
        self._held: set[str] = set()
        self.loaded = False
        # A request was given up, so the load event may never come.
        self.stalled = False
        # What the page waits for: "scroll", "resize".
        self.listens: set[str] = set()
        # State that a new origin does not shed, so that the tab cannot be used again.
        self.left_traces = False
        # Resolves, with the reason, when the page proves that it will never come to rest.
        self.restless: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        # The script that last reloaded the page or opened a dialog.
        self.last_disturbance: list[Position] = []
        self._session = session
        self._frame_id = frame_id
        self._progress = asyncio.Event()
        self._foreign_contexts: set[int] = set()
        for event, listener in {
            "Network.requestWillBeSent": self._requested,
            "Network.responseReceived": self._responded,
            "Network.loadingFinished": lambda event: self._pending.pop(event["requestId"], None),
            "Network.loadingFailed": self._failed,
            "Network.webSocketCreated": self._socket_opened,
            "Network.webSocketFrameError": self._socket_failed,
            "Page.frameNavigated": self._navigated,
            "Page.frameStartedLoading": lambda event: self._loading(event, done=False),
            "Page.frameStoppedLoading": lambda event: self._loading(event, done=True),
            "Page.javascriptDialogOpening": self._dialog,
            "Page.windowOpen": lambda _: setattr(self, "left_traces", True),
            "Runtime.executionContextCreated": self._context_created,
            "Runtime.exceptionThrown": self._thrown,
            "Runtime.exceptionRevoked": self._revoked,
            "Runtime.consoleAPICalled": self._logged,
            "Runtime.bindingCalled": self._reported,
        }.items():
            session.on(event, listener)
            if event.startswith(("Network", "Page")):
                session.on(event, lambda _: self._progress.set())
        session.on(GONE, lambda _: self._progress.set())

    def is_own(self, url: str) -> bool:
        return origin_of(url) == self.origin and not self.is_proxied(urlsplit(url).path)

    def failures(self) -> list[Request]:
        """Failed requests, one for each address, in a fixed order."""
        unstaged = (request for request in self.requests.values() if request.id not in self.staged)
        failed = {(request.url, request.kind): request for request in unstaged if request.failure}
        return [failed[key] for key in sorted(failed)]

    def hold(self, request_id: str) -> None:
        """The page comes to rest without this request."""
        self._held.add(request_id)
        self._progress.set()

    def release(self) -> None:
        for key in self._held & self._pending.keys():
            self._pending[key].changed_at = time.monotonic()
        self._held.clear()

    async def navigated_since(self, navigations: int) -> None:
        while self.navigations == navigations:
            self._progress.clear()
            await self._progress.wait()
            if self._session.gone:
                raise TargetGoneError(self._session.gone)

    async def quiet(self, patience: float) -> None:
        """Wait for the load event and every open request, but not for a stream, nor past `patience` for an answer."""
        while True:
            now, waits = time.monotonic(), []
            for key, request in [each for each in self._pending.items() if each[0] not in self._held]:
                streams = request.status and request.kind in ("Fetch", "XHR", "Other")
                left = request.changed_at + (STREAM_SECONDS if streams else patience) - now
                if left > 0 and not (request.status and request.kind in ("EventSource", "Media")):
                    waits.append(left)
                    continue
                del self._pending[key]
                if left <= 0 and not streams:
                    request.error, self.stalled = f"no answer in {patience:g} s", True
            if not waits and (self.loaded or self.stalled):
                return
            self._progress.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(waits, default=patience)):
                    await self._progress.wait()
            if self._session.gone:
                raise TargetGoneError(self._session.gone)

    def _requested(self, event: Json) -> None:
        url = event["request"]["url"]
        if not url.startswith("http"):
            return
        if redirected := self.requests.get(event["requestId"]):
            redirected.changed_at, redirected.final_url = time.monotonic(), url
            return
        request = Request(
            id=event["requestId"],
            url=url,
            kind=event.get("type", "Other"),
            method=event["request"]["method"],
            main_frame=event.get("frameId") == self._frame_id,
            initiator=event["initiator"],
        )
        if request.kind == "Document" and request.main_frame:
            self.last_disturbance = frames_of(request.initiator.get("stack"))
        self.requests[request.id] = request
        # A worker's script is answered in the worker's own session, so its end is never seen here.
        if event["loaderId"]:
            self._pending[request.id] = request

    def _responded(self, event: Json) -> None:
        if request := self.requests.get(event["requestId"]):
            request.status, request.mime = event["response"]["status"], event["response"]["mimeType"]
            request.changed_at, request.error = time.monotonic(), None

    def _failed(self, event: Json) -> None:
        self._pending.pop(event["requestId"], None)
        if (request := self.requests.get(event["requestId"])) and not event.get("canceled"):
            refusal = event.get("blockedReason") or event.get("corsErrorStatus", {}).get("corsError")
            request.error = (
                f"refused by the browser: {refusal}" if refusal else event["errorText"].removeprefix("net::")
            )

    def _socket_opened(self, event: Json) -> None:
        key, initiator = event["requestId"], event.get("initiator", {})
        self.requests[key] = Request(key, event["url"], "WebSocket", "GET", True, initiator)

    def _socket_failed(self, event: Json) -> None:
        if request := self.requests.get(event["requestId"]):
            request.error = event["errorMessage"].rpartition("net::")[2] or "the connection failed"

    def _loading(self, event: Json, *, done: bool) -> None:
        if event["frameId"] == self._frame_id:
            self.loaded = done

    def _navigated(self, event: Json) -> None:
        frame = event["frame"]
        if frame["id"] != self._frame_id:
            return
        self.url = frame.get("unreachableUrl") or frame["url"]
        if not self.navigations and self.url.startswith("http"):
            self.origin = origin_of(self.url)  # After the server's redirects.
        self.navigations += 1
        self.listens.clear()
        self._pending = {key: request for key, request in self._pending.items() if key == frame["loaderId"]}
        if self.navigations > self.most_navigations:
            self._give_up(f"it reloaded or redirected {MOST_NAVIGATIONS} times")

    def _dialog(self, event: Json) -> None:
        self.dialogs.append(event["message"][:200])
        if len(self.dialogs) > MOST_DIALOGS:
            return self._give_up(f"it opened more than {MOST_DIALOGS} dialogs")
        # A confirm() may guard something destructive, so it is declined unless nothing can leave the tab.
        answer = event.get("defaultPrompt") or "1"
        self._session.send(
            "Page.handleJavaScriptDialog", accept=self.confirms or event["type"] != "confirm", promptText=answer
        )
        return None

    def _give_up(self, reason: str) -> None:
        if not self.restless.done():
            self.restless.set_result(reason)

    def _context_created(self, event: Json) -> None:
        context = event["context"]
        kind = context.get("auxData", {})
        if kind.get("isDefault") and context["origin"].startswith("http") and not self.is_own(context["origin"]):
            self.left_traces = True
            if kind.get("frameId") != self._frame_id:
                self._foreign_contexts.add(context["id"])

    def _thrown(self, event: Json) -> None:
        details = event["exceptionDetails"]
        if details.get("executionContextId") in self._foreign_contexts:
            return
        thrown = details.get("exception")
        text = _printed(thrown) if thrown else details["text"].removeprefix("Uncaught ")
        frames = frames_of(details.get("stackTrace"))
        if not frames and details.get("url", "").startswith("http"):
            frames = [Position(details["url"], details["lineNumber"], details["columnNumber"])]
        self._record(details["exceptionId"], text, frames, rejection="(in promise)" in details["text"])

    def _reported(self, event: Json) -> None:
        if event["executionContextId"] in self._foreign_contexts:
            return
        report = json.loads(event["payload"].encode(errors="replace"))
        if "listens" in report:
            self.listens.add(report["listens"])
            return
        if "missed" in report:
            self.missed_lookups.append(Message(report["missed"], _frames_in(report["stack"])))
            return
        if "dialog" in report:
            self.last_disturbance = _frames_in(report["dialog"])
            return
        where = [Position(report["url"], report["line"] - 1, report["column"] - 1)] if report.get("url") else []
        self._record(report["text"], report["text"], where, rejection=report["rejection"], silenced=True)

    def _record(self, key: object, text: str, frames: list[Position], **kind: bool) -> None:
        # An Error's own stack says where it was made, which for a rethrown or rejected one is the better place.
        headline = re.split(r"\n\s+at ", text, maxsplit=1)[0].encode(errors="replace").decode()
        message = Message(headline, _frames_in(text) or frames, **kind)
        self.error_count += 1
        entry = next((known for known, other in self.errors.items() if other == message), key)
        if entry in self.errors or message.fits_among(self.errors.values()):
            self.errors[entry], self._entries[key] = message, entry
            self._standing[entry] += 1

    def _revoked(self, event: Json) -> None:
        """A rejection was handled after all."""
        if (entry := self._entries.pop(event["exceptionId"], None)) is not None:
            self._standing[entry] -= 1
            if not self._standing[entry]:
                del self.errors[entry]

    def _logged(self, event: Json) -> None:
        # React Router draws nothing for an address that it does not know, and only warns.
        lost = event["type"] == "warning" and any(
            "No routes matched" in str(each.get("value")) for each in event["args"][:1]
        )
        if not (lost or event["type"] in ("error", "assert")) or event["executionContextId"] in self._foreign_contexts:
            return
        callers = frames_of(event.get("stackTrace"))
        error = next((argument for argument in event["args"] if argument.get("subtype") == "error"), None)
        if error and any(frame.function.partition("$")[0] in _CATCHERS for frame in callers[:2]):
            self._record(_printed(error), _printed(error), callers, caught=True)
        else:
            text = " ".join(_printed(argument).partition("\n    at ")[0] for argument in event["args"])
            if (message := Message(text, callers)).fits_among(self.console):
                self.console.append(message)


def _frames_in(stack: str) -> list[Position]:
    return [Position(url, int(line) - 1, int(column) - 1, name) for name, url, line, column in _FRAME.findall(stack)]


def _printed(value: Json) -> str:
    shown = value.get("description") or value.get("value", value["type"])
    return (shown if isinstance(shown, str) else json.dumps(shown))[:4000]

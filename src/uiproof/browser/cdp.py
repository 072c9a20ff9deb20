"""The DevTools protocol over Chromium's debugging pipe: JSON messages, each ended by a NUL byte."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Protocol

import msgspec

Json = dict[str, Any]
# Not the protocol's: listeners of this event hear that the session has ended.
GONE = "gone"


class ProtocolError(Exception):
    """The browser refused a command."""


class TargetGoneError(Exception):
    """The tab crashed or closed, or the browser exited."""


class Writer(Protocol):
    def write(self, session_id: str, method: str, params: Json) -> int:
        """Returns the command's number."""


class Session:
    """One protocol session: the browser's own, or a tab's."""

    def __init__(self, connection: Writer, session_id: str) -> None:
        self.id = session_id
        self.gone: str | None = None
        self._connection = connection
        self._listeners: defaultdict[str, list[Callable[[Json], object]]] = defaultdict(list)
        self._pending: dict[int, asyncio.Future[Json]] = {}
        self._waiters: set[asyncio.Future[Json]] = set()

    def send(self, method: str, /, **params: object) -> "asyncio.Future[Json]":
        """Send at once, so that commands can be pipelined and need not be awaited."""
        reply = self._future()
        if not self.gone:
            self._pending[self._connection.write(self.id, method, params)] = reply
        return reply

    def on(self, event: str, listener: Callable[[Json], object]) -> None:
        self._listeners[event].append(listener)

    def next(self, event: str) -> "asyncio.Future[Json]":
        """The next event of this name. Fails if the target goes first."""
        arrival = self._future()

        def deliver(params: Json) -> None:
            if not arrival.done():
                arrival.set_result(params)

        listeners = self._listeners[event]
        listeners.append(deliver)
        arrival.add_done_callback(lambda _: listeners.remove(deliver))
        return arrival

    def forget_listeners(self) -> None:
        self._listeners = defaultdict(list)

    def end(self, reason: str) -> None:
        self.gone = self.gone or reason
        self._pending.clear()
        for waiter in list(self._waiters):
            if not waiter.done():
                waiter.set_exception(TargetGoneError(self.gone))
        self.receive({"method": GONE})

    def receive(self, message: Json) -> None:
        if "id" not in message:
            if message["method"] == "Inspector.targetCrashed":
                self.end("the tab crashed")
            for listener in list(self._listeners.get(message["method"], ())):
                listener(message.get("params", {}))
        elif (reply := self._pending.pop(message["id"], None)) and not reply.done():
            if "error" in message:
                reply.set_exception(ProtocolError(message["error"]["message"]))
            else:
                reply.set_result(message["result"])

    def _future(self) -> "asyncio.Future[Json]":
        future: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        future.add_done_callback(self._settled)
        self._waiters.add(future)
        if self.gone:
            future.set_exception(TargetGoneError(self.gone))
        return future

    def _settled(self, future: "asyncio.Future[Json]") -> None:
        self._waiters.discard(future)
        if not future.cancelled():
            future.exception()  # A reply that nobody awaits must not be logged as lost.


class Connection(asyncio.Protocol):
    """Routes the pipe's messages to their sessions."""

    def __init__(self) -> None:
        self.browser = Session(self, "")
        self._sessions = {"": self.browser}
        self._ids = itertools.count(1)
        self._partial: list[bytes] = []
        self._transport: asyncio.Transport | None = None

    def session(self, session_id: str) -> Session:
        session = self._sessions.setdefault(session_id, Session(self, session_id))
        # The browser may have exited since it named the session.
        if self.browser.gone:
            session.end(self.browser.gone)
        return session

    def write(self, session_id: str, method: str, params: Json) -> int:
        number = next(self._ids)
        message = {"id": number, "method": method, "params": params}
        if session_id:
            message["sessionId"] = session_id
        assert self._transport
        # asyncio would log each write to a pipe that has broken, until it has told us so.
        if not self._transport.is_closing():
            self._transport.write(msgspec.json.encode(message) + b"\0")
        return number

    def close(self) -> None:
        if self._transport:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\0")
        for end in ends:
            message = _decode(b"".join([*self._partial, end]))
            self._partial.clear()
            if message.get("method") == "Target.detachedFromTarget" and (
                closed := self._sessions.pop(message["params"]["sessionId"], None)
            ):
                closed.end("the tab closed")
            if session := self._sessions.get(message.get("sessionId", "")):
                session.receive(message)
        self._partial.append(rest)

    def connection_lost(self, exc: Exception | None) -> None:
        for session in self._sessions.values():
            session.end("the browser exited")


def _decode(raw: bytes) -> Json:
    try:
        return msgspec.json.decode(raw, type=Json)
    except msgspec.DecodeError:
        # JavaScript strings may hold half a surrogate pair, which no UTF-8 output can carry.
        import json

        return msgspec.json.decode(json.dumps(json.loads(raw), ensure_ascii=False).encode(errors="replace"), type=Json)

"""Lets many conversations share one service: its rate limit slows them all, and fails none."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable

from uiproof.agent.failures import ModelError
from uiproof.agent.messages import Provider, Reply, Request

# With no reply to anyone for this long, the limit is taken to be for good.
PATIENCE_SECONDS = 3600
LONGEST_GUESS_SECONDS = 60


class Pace:
    """At each refusal, half as many requests at a time. With each reply, a little more again."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self._room = float("inf")
        self._flying = self._refusals = 0
        self._not_before = self._refused_since = 0.0
        self._changed = asyncio.Event()

    async def ask(self, request: Request, before: Callable[[], Awaitable[None]]) -> Reply:
        while True:
            while (wait := self._not_before - time.monotonic()) > 0 or self._flying >= self._room:
                self._changed.clear()
                await (asyncio.sleep(wait) if wait > 0 else self._changed.wait())
            self._flying += 1
            try:
                await before()
                reply = await self.provider.ask(request)
            except ModelError as error:
                if error.category != "rate-limited" or not self._slow_down(error.retry_after):
                    raise
            else:
                self._room, self._refusals = self._room + 1 / self._room, 0
                return reply
            finally:
                self._flying -= 1
                self._changed.set()

    def _slow_down(self, retry_after: float | None) -> bool:
        now = time.monotonic()
        # Requests that were already on their way bring the same news.
        if now >= self._not_before:
            self._refused_since = self._refused_since if self._refusals else now
            self._refusals += 1
            self._room = max(1, min(self._room, self._flying) // 2)
        guess = min(2 ** min(self._refusals - 1, 10), LONGEST_GUESS_SECONDS) * random.uniform(0.5, 1)
        until = now + max(0.1, guess if retry_after is None else retry_after)
        if until - self._refused_since > PATIENCE_SECONDS:
            self._refusals = 0
            return False
        self._not_before = max(self._not_before, until)
        return True


class Paced:
    """One conversation's use of it. `before` may refuse a request."""

    def __init__(self, pace: Pace, before: Callable[[], Awaitable[None]]) -> None:
        self._pace, self._before = pace, before

    async def ask(self, request: Request) -> Reply:
        return await self._pace.ask(request, self._before)

    async def close(self) -> None:
        """The provider is not this conversation's to close."""

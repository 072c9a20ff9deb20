"""What the `ui` fixture of pytest is: a warm checker for tests, which can also judge their own Playwright pages."""

import asyncio
import concurrent.futures
import contextlib
import inspect
import os
import queue
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from uiproof.api import Checker
from uiproof.browser.cdp import Json
from uiproof.errors import InputError
from uiproof.judge.live import EVENTS, Borrowed, LiveInspection
from uiproof.operations import Check
from uiproof.verdict import Verdict

T = TypeVar("T")


class NotJudgedError(Exception):
    """The verdict is `unavailable`. That is no failed assertion, and no pass either."""


class Ui:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._open = contextlib.AsyncExitStack()
        self._checkers: dict[str, Checker] = {}

    def check(self, target: Any, **options: Any) -> Verdict:
        """On a path, a URL or a page of Playwright's sync API. The options are those of `uiproof.check`."""
        arguments = {name: options.pop(name) for name in Check.__struct_fields__ if name in options}
        checker = self._checker(options)
        if isinstance(target, str | os.PathLike):
            return self._run(checker.check(target, **arguments))
        if inspect.iscoroutinefunction(getattr(target, "title", None)):
            raise InputError("For a page of Playwright's async API, await `ui.assert_passes_async(page)`.")
        return self._check_sync_page(checker, target)

    def assert_passes(self, target: Any, **options: Any) -> Verdict:
        __tracebackhide__ = True
        return _asserted(self.check(target, **options))

    async def assert_passes_async(self, page: Any, **options: Any) -> Verdict:
        """For a page of Playwright's async API."""
        __tracebackhide__ = True
        protocol = await _require_chromium(page).context.new_cdp_session(page)
        borrowed = Borrowed(protocol.send)
        for event in EVENTS:
            protocol.on(
                event, lambda params, event=event: borrowed.session.receive({"method": event, "params": params})
            )
        try:
            return _asserted(await _judge(self._checker(options), page.url, borrowed))
        finally:
            await protocol.detach()

    def close(self) -> None:
        self._run(self._open.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _check_sync_page(self, checker: Checker, page: Any) -> Verdict:
        """Playwright's objects belong to the test's thread, so that thread sends each command for ours."""
        protocol = _require_chromium(page).context.new_cdp_session(page)
        commands: queue.SimpleQueue[tuple[str, Json, concurrent.futures.Future[Json]] | None] = queue.SimpleQueue()

        async def call(method: str, params: Json) -> Json:
            commands.put((method, params, reply := concurrent.futures.Future[Json]()))
            return await asyncio.wrap_future(reply)

        borrowed = Borrowed(call)
        for event in EVENTS:
            protocol.on(
                event,
                lambda params, event=event: self._loop.call_soon_threadsafe(
                    borrowed.session.receive, {"method": event, "params": params}
                ),
            )
        judging = asyncio.run_coroutine_threadsafe(_judge(checker, page.url, borrowed), self._loop)
        judging.add_done_callback(lambda _: commands.put(None))
        for method, params, reply in iter(commands.get, None):
            try:
                reply.set_result(protocol.send(method, params))
            except Exception as error:
                reply.set_exception(error)
        with contextlib.suppress(Exception):
            protocol.detach()
        return judging.result()

    def _checker(self, options: dict[str, Any]) -> Checker:
        # The settings come from the working directory, which a test may change.
        checker = Checker(**options)
        if (key := repr(checker.settings)) not in self._checkers:
            self._checkers[key] = self._run(self._open.enter_async_context(checker))
        return self._checkers[key]

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


async def _judge(checker: Checker, url: str, borrowed: Borrowed) -> Verdict:
    return (await LiveInspection(checker.bench, url, borrowed.session, checker.settings.timeout).run()).verdict


def _require_chromium(page: Any) -> Any:
    if not hasattr(page, "context"):
        raise InputError("Give a path, a URL or a Playwright page.")
    if page.context.browser and page.context.browser.browser_type.name != "chromium":
        raise InputError("Only a page in Chromium can be judged as it stands.")
    return page


def _asserted(verdict: Verdict) -> Verdict:
    __tracebackhide__ = True
    if not verdict.valid:
        raise (NotJudgedError if verdict.retryable else AssertionError)(verdict.text())
    return verdict

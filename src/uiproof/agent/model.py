"""The one way that any workflow asks a model: journalled, retried, recorded and redacted."""

import asyncio
import dataclasses
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import msgspec

from uiproof.agent.failures import LASTING, PASSING, ModelError
from uiproof.agent.messages import Image, Provider, Reply, Request, Turn, Usage
from uiproof.agent.providers import ModelChoice, caller
from uiproof.reports import Tool
from uiproof.runs.journal import Journal, line_of
from uiproof.runs.redaction import Redactor
from uiproof.runs.store import Run
from uiproof.schemas import schema_of
from uiproof.verdict import MOST_TEXT_ENTRIES, quote

MOST_ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 120
# After this many requests in a row have used up their attempts, the service is taken to be down.
MOST_FAILED_REQUESTS = 3
MOST_UNSOUND_OUTPUTS = 3
REPLY = "reply "

T = TypeVar("T")


class UnsoundOutputError(Exception):
    """The model gave no output that fits the schema."""


class Model:
    def __init__(self, choice: ModelChoice, run: Run, journal: Journal, provider: Provider | None = None) -> None:
        self.choice = choice
        self.journal = journal
        self.redact = Redactor([choice.base_url, choice.key if len(choice.key or "") >= 8 else None])
        self._run = run
        self._provider = provider or choice.provider(run, journal)
        self._failed_requests = 0
        self._down: ModelError | None = None

    async def close(self) -> None:
        await self._provider.close()

    async def ask(self, request: Request) -> Reply:
        """Raises ModelError, or Waiting if the caller is to answer."""
        if REPLY + request.step not in self.journal:
            safe = dataclasses.replace(request, prompt=self.redact(request.prompt))
            await self._ask(safe)
        return self.journal.read(REPLY + request.step, Reply)

    async def structured(
        self,
        step: str,
        instructions: str,
        prompt: str,
        kind: type[T],
        images: Sequence[Image] = (),
        vet: Callable[[T], Awaitable[Sequence[str]]] | None = None,
    ) -> T:
        """Output of a given type, in which `vet` finds no fault. It comes as a tool call: every provider has those."""
        tool = Tool("submit", "Hand in the result.", schema_of(kind))
        turns: list[Turn] = []
        for attempt in range(1, MOST_UNSOUND_OUTPUTS + 1):
            reply = await self.ask(Request(f"{step} {attempt}", instructions, prompt, [tool], images, turns))
            if reply.gave_up:
                raise UnsoundOutputError(f"The caller gave up: {quote(reply.text, 250)}")
            if [call.tool for call in reply.calls] != [tool.name]:
                faults: Sequence[str] = ["The answer must be one call of submit."]
            elif isinstance(arguments := reply.calls[0].arguments, str):
                faults = ["The answer was cut off, or is not JSON. Make it shorter."]
            else:
                try:
                    output = msgspec.convert(arguments, kind)
                    if not (faults := await vet(output) if vet else ()):
                        return output
                except msgspec.ValidationError as error:
                    faults = [f"{error}."]
            reasons = self.redact("\n".join(faults[:MOST_TEXT_ENTRIES]))
            self._run.event("answer_refused", step=step, reasons=reasons)
            told = f"Refused, and nothing of it was kept.\n{reasons}\nSubmit the whole answer again."
            turns = [*turns, Turn(reply, [told] * max(1, len(reply.calls)))]
        raise UnsoundOutputError(reasons)

    def usage(self) -> dict[str, Usage]:
        """Of each request that the run has made."""
        return {step.removeprefix(REPLY): self.journal.read(step, Reply).usage for step in self.journal.steps(REPLY)}

    def take_answer(self, request_id: str, reply: Reply) -> None:
        """Records the caller's answer, so that the run finds it when it goes on."""
        pending = caller.pending(self.journal)
        if (
            not pending
            or pending.id.rpartition(".")[2] != request_id.rpartition(".")[2]
            or REPLY + pending.step in self.journal
        ):
            raise caller.not_waiting(request_id, self._run)
        reply.usage = Usage.estimate(pending.characters, reply)
        self._record(pending.step, reply)

    def recording(self) -> bytes:
        """The run's replies, as `replay:FILE` reads them."""
        replies = {step: self.journal.read(step, Reply) for step in self.journal.steps(REPLY)}
        return b"".join(
            line_of(step.removeprefix(REPLY), msgspec.structs.replace(reply, native=[]))
            for step, reply in replies.items()
        )

    async def _ask(self, request: Request) -> None:
        for attempt in range(1, MOST_ATTEMPTS + 1):
            if self._down:
                raise self._down
            started = time.monotonic()
            try:
                reply = await self._provider.ask(request)
            except ModelError as error:
                self._event(
                    request.step, attempt=attempt, category=error.public_category, fingerprint=error.fingerprint
                )
                wait = 2 ** (attempt - 1) * random.uniform(0.5, 1) if error.retry_after is None else error.retry_after
                if error.category in PASSING and attempt < MOST_ATTEMPTS and wait <= LONGEST_WAIT_SECONDS:
                    await asyncio.sleep(wait)
                    continue
                self._failed_requests += error.category in PASSING
                too_many = self._failed_requests >= MOST_FAILED_REQUESTS
                if error.category in LASTING or too_many or wait > LONGEST_WAIT_SECONDS:
                    self._down = error
                raise
            self._failed_requests = 0
            if not reply.usage.tokens:
                reply.usage = Usage.estimate(len(request.instructions + request.transcribed()), reply)
            return self._record(request.step, reply, attempt=attempt, seconds=round(time.monotonic() - started, 3))
        return None

    def _record(self, step: str, reply: Reply, **details: object) -> None:
        for number, call in enumerate(reply.calls):
            call.id = call.id or f"call_{len(self.journal.steps(REPLY))}_{number}"
        # A service may echo the key that it was sent.
        safe = self.redact.without_secrets(msgspec.json.encode(reply).decode())
        self.journal.record(REPLY + step, msgspec.Raw(safe))
        self._event(step, usage=reply.usage, **details)

    def _event(self, step: str, **details: object) -> None:
        self._run.event("model_request", model=self.choice.label, step=step, **details)

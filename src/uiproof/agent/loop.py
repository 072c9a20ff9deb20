"""A model works on a copy until the gate accepts it, or a limit is reached. The model never decides."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import msgspec

from uiproof.agent.draft import RefusalError
from uiproof.agent.messages import Reply, Request, Turn
from uiproof.agent.model import Model
from uiproof.agent.tools import Bash, MarkComplete, ReadFile, Toolbox
from uiproof.verdict import count, quote

MOST_SAME_REJECTIONS = 4
MOST_CALLS = 20
# Older rounds are cut to an outline once the newer ones hold this many characters.
CONTEXT_CHARACTERS = 60_000
OUTLINE_CHARACTERS = 100
NO_CALL = "Nothing is done until mark_complete accepts it. Answer with tool calls."


class Round(msgspec.Struct, omit_defaults=True):
    """What came of one reply."""

    results: list[str] = []
    accepted: bool = False
    rejection: str | None = None
    # The copy afterwards: each held file's base and content, by their names in the journal.
    files: dict[str, tuple[str | None, str]] = {}


@dataclass
class Conversation:
    name: str
    instructions: str
    prompt: str
    model: Model
    toolbox: Toolbox
    # Given the model's summary, judges and keeps the copy, or returns why not. May raise UnavailableError.
    gate: Callable[[str], Awaitable[str | None]]
    max_rounds: int
    max_tokens: int
    turns: list[Turn] = field(default_factory=list)
    tokens: int = 0
    estimated: bool = False

    async def run(self) -> str | None:
        """None once the gate has accepted; otherwise why the work was ended."""
        rejections = Counter[str]()
        await self._step(0, self._begin)
        for number in range(1, self.max_rounds + 1):
            reply = await self.model.ask(self.request(f"{self.name} {number}", trimmed(self.turns)))
            self.tokens += reply.usage.tokens
            self.estimated |= reply.usage.estimated
            if reply.gave_up:
                return f"The caller gave up: {quote(reply.text, 250)}"
            done = await self._step(number, partial(self._carry_out, reply))
            self.turns.append(Turn(reply, done.results))
            if done.accepted:
                return None
            if done.rejection:
                rejections[done.rejection] += 1
                if rejections[done.rejection] == MOST_SAME_REJECTIONS:
                    return f"The model was rejected {MOST_SAME_REJECTIONS} times for the same reason."
            if self.tokens >= self.max_tokens:
                return f"The budget of {self.max_tokens:,} tokens was used up."
        return f"The limit of {count(self.max_rounds, 'round')} was reached."

    def request(self, step: str, turns: Sequence[Turn]) -> Request:
        return Request(step, self.instructions, self.prompt, self.toolbox.tools, turns=turns)

    async def _step(self, number: int, work: Callable[[], Awaitable[Round]]) -> Round:
        """Does a round, or reads it from the journal and sets the copy as that round left it."""
        journal, draft, step = self.model.journal, self.toolbox.draft, f"round {self.name} {number}"
        if step in journal:
            done = journal.read(step, Round)
            draft.held = {
                name: (journal.read_bytes(base) if base else None, journal.read_bytes(content))
                for name, (base, content) in done.files.items()
            }
            return done
        done = await work()
        done.files = {
            name: (None if base is None else journal.keep_bytes(base), journal.keep_bytes(content))
            for name, (base, content) in draft.held.items()
        }
        journal.record(step, done)
        return done

    async def _begin(self) -> Round:
        self.toolbox.draft.hold_loaded()
        return Round()

    async def _carry_out(self, reply: Reply) -> Round:
        done, refused = Round(), False
        if not reply.calls:
            return Round([NO_CALL], rejection=NO_CALL)
        for call in reply.calls:
            action = None
            try:
                if done.accepted or len(done.results) >= MOST_CALLS:
                    raise RefusalError(
                        "The work has ended." if done.accepted else f"At most {MOST_CALLS} calls a round."
                    )
                action = self.toolbox.parse(call)
                if not isinstance(action, MarkComplete):
                    result = await self.toolbox.use(action)
                elif refused:
                    raise RefusalError("An edit before it was refused, so the copy is not what you meant.")
                else:
                    done.rejection = await self.gate(action.summary)
                    done.accepted = done.rejection is None
                    result = done.rejection or "Accepted."
            except RefusalError as refusal:
                refused |= not isinstance(action, ReadFile | Bash)
                result = f"Refused: {refusal}"
                done.rejection = done.rejection or result
            done.results.append(self.model.redact(result))
        done.rejection = done.rejection and self.model.redact(done.rejection)
        return done


def trimmed(turns: Sequence[Turn]) -> list[Turn]:
    """The latest rounds whole, and the older ones in outline, so that the context stays bounded."""
    kept: list[Turn] = []
    size = 0
    for turn in reversed(turns):
        size += len(turn.reply.transcribed()) + len(turn.answered())
        kept.append(turn if not kept or size <= CONTEXT_CHARACTERS else _outline(turn))
    return kept[::-1]


def _outline(turn: Turn) -> Turn:
    def cut(value: object) -> object:
        long = len(str(value)) > OUTLINE_CHARACTERS
        return f"{str(value)[:OUTLINE_CHARACTERS]} ... (trimmed)" if long else value

    calls = [
        msgspec.structs.replace(call, arguments={name: cut(value) for name, value in call.sound_arguments.items()})
        for call in turn.reply.calls[:MOST_CALLS]
    ]
    return Turn(Reply(str(cut(turn.reply.text)), calls), [str(cut(result)) for result in turn.results[:MOST_CALLS]])

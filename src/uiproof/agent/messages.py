"""What passes between a workflow and any provider."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import msgspec

from uiproof.reports import Tool
from uiproof.schemas import schema_of, snake_case

CHARACTERS_PER_TOKEN = 4
REQUEST_SECONDS = 600
LONGEST_REPLY = 64 * 2**20


class ToolCall(msgspec.Struct, omit_defaults=True):
    tool: str
    # Text, where the model wrote something that is no JSON object.
    arguments: dict[str, Any] | str = {}
    id: str = ""

    @classmethod
    def parsed(cls, tool: str, arguments: str, call_id: str) -> "ToolCall":
        try:
            return cls(tool, msgspec.json.decode(arguments or "{}", type=dict[str, Any]), call_id)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            return cls(tool, arguments[:200], call_id)

    @property
    def sound_arguments(self) -> dict[str, Any]:
        """Services refuse a history that holds broken JSON."""
        return self.arguments if isinstance(self.arguments, dict) else {"unreadable": self.arguments}

    def text(self) -> str:
        return f"{self.tool} {json.dumps(self.arguments, ensure_ascii=False)}"


class Usage(msgspec.Struct, omit_defaults=True):
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False

    @classmethod
    def estimate(cls, sent: int, reply: "Reply") -> "Usage":
        """From counts of characters, where no service gave figures."""
        return cls(sent // CHARACTERS_PER_TOKEN, len(reply.transcribed()) // CHARACTERS_PER_TOKEN + 1, estimated=True)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Reply(msgspec.Struct, omit_defaults=True):
    text: str = ""
    calls: list[ToolCall] = []
    usage: Usage = msgspec.field(default_factory=Usage)
    # The reply in the provider's own form, if it holds reasoning that the service wants to see again.
    native: list[Any] = []
    gave_up: bool = False

    def transcribed(self) -> str:
        return "\n".join(filter(None, [self.text, *(call.text() for call in self.calls)]))


@dataclass(frozen=True)
class Turn:
    """A reply, and what it got back: a result for each call, or one remark if it made none."""

    reply: Reply
    results: Sequence[str]

    def answered(self) -> str:
        if not self.reply.calls:
            return self.results[0]
        return "\n\n".join(
            f"[{call.tool}] {result}" for call, result in zip(self.reply.calls, self.results, strict=True)
        )


@dataclass(frozen=True)
class Image:
    content: bytes
    media_type: str

    @property
    def suffix(self) -> str:
        return "." + self.media_type.rpartition("/")[2]


@dataclass(frozen=True)
class Request:
    # Names the request within its run, the same way in every run of the same work.
    step: str
    instructions: str
    prompt: str
    tools: Sequence[Tool] = ()
    images: Sequence[Image] = ()
    turns: Sequence[Turn] = ()

    def transcribed(self) -> str:
        rounds = (
            f"## Round {number}\n\n{turn.reply.transcribed()}\n\n{turn.answered()}"
            for number, turn in enumerate(self.turns, 1)
        )
        return "\n\n".join([self.prompt, *rounds])


class Provider(Protocol):
    async def ask(self, request: Request) -> Reply:
        """One attempt. Raises ModelError, or for the caller, Waiting."""

    async def close(self) -> None: ...


def tool_of(kind: type) -> Tool:
    """The tool whose name, description and arguments are those of a class."""
    return Tool(snake_case(kind.__name__), " ".join((kind.__doc__ or "").split()), schema_of(kind))

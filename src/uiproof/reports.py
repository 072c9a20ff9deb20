"""The results of work that may use a model, and what a waiting run asks of its caller."""

import datetime
import json
from collections.abc import Sequence
from typing import Any

import msgspec

from uiproof.verdict import Repair, Report, Verdict


class Tool(msgspec.Struct, frozen=True):
    name: str
    description: str
    schema: dict[str, Any]

    def text(self) -> str:
        """A signature; the whole schema only where that would not say it all."""
        fields, required = self.schema.get("properties", {}), self.schema.get("required", ())
        if not all(field.get("type") in ("string", "integer") for field in fields.values()):
            return f"{self.name}: {self.description} Arguments: {json.dumps(self.schema, ensure_ascii=False)}"
        return f"{self.name}({', '.join(name + '?' * (name not in required) for name in fields)}): {self.description}"


class Call(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    tool: str
    arguments: dict[str, Any] = {}


class CallerRequest(msgspec.Struct, kw_only=True):
    """What a waiting run asks of whoever started it."""

    id: str
    instructions: str
    tools: list[Tool]
    # What the caller has not seen yet: the prompt, or the results of its last calls.
    prompt: str
    images: list[str] = []
    # The instructions and tools are those of the request before.
    familiar: bool = False

    def text(self) -> str:
        if self.familiar:
            return self.prompt
        tools = "\n".join(f"- {tool.text()}" for tool in self.tools)
        return f"{self.instructions}\n\nTools:\n{tools}\n\n{self.prompt}"


class Tally(msgspec.Struct):
    """How far a stage of a batch has come."""

    done: int = 0
    failed: int = 0
    left: int = 0
    tokens: int = 0
    seconds_left: float | None = None
    # For a while now, no worker has had a job of it.
    is_unattended: bool = False

    def text(self) -> str:
        parts = [f"{self.done} done", f"{self.failed} failed", f"{self.left} left"]
        parts += [f"{self.tokens:,} tokens"] * bool(self.tokens)
        if self.is_unattended:
            parts.append("waiting for a worker")
        elif self.left and self.seconds_left is not None:
            parts.append(f"about {datetime.timedelta(seconds=round(self.seconds_left))} to go")
        return ", ".join(parts)


class RunReport(Report, kw_only=True):
    """The result of work that may use a model."""

    # None when nothing was to be written.
    run: str | None = None
    report: str | None = None
    model: str | None = None
    replay: bool = False
    request: CallerRequest | None = None

    def lines(self) -> list[str]:
        """What it has to say between its verdicts and its summary."""
        return []

    def mark(self, run: str | None, models: Sequence[str]) -> None:
        self.run, self.model = run, ", ".join(models) or None
        self.replay = any(model.startswith("replay:") for model in models)
        self.summary += " (a replay of recorded replies, not a live run)" * self.replay


class FixReport(RunReport, kw_only=True):
    results: Sequence[Repair]
    patch: str = ""

    def text(self) -> str:
        lines = [Report.text(self) if self.results else self.summary]
        lines += [self.summary] if len(self.results) == 1 and not self.skipped else []
        return "\n".join(lines)


class BuildReport(RunReport, kw_only=True):
    # The final one. None while the run waits.
    verdict: Verdict | None = None
    # What was delivered: the app's folder, or with `plan_only` the plan's file.
    out: str | None = None
    plan: str | None = None
    fix_rounds: int = 0
    polished: bool = False
    tokens: int = 0
    tokens_estimated: bool = False
    likeness: list[dict[str, Any]] = []
    commands: list[dict[str, Any]] = []
    checks: list[dict[str, Any]] = []
    notes: list[str] = []

    def lines(self) -> list[str]:
        return self.notes

    def text(self) -> str:
        found = [self.verdict.text()] if self.verdict is not None and self.verdict.diagnostics else []
        return "\n".join([*found, *self.notes, self.summary])

"""One command's turn at a run: its folder, its journal and its model, whether the run is new or resumed."""

import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from uiproof import settings
from uiproof.errors import InputError
from uiproof.judge.checker import Judge
from uiproof.operations.base import Journalled
from uiproof.runs.journal import Journal
from uiproof.runs.store import Run, Runs
from uiproof.settings import Settings
from uiproof.workspace import trust
from uiproof.workspace.snapshot import display_name

if TYPE_CHECKING:
    from uiproof.agent.messages import Reply
    from uiproof.agent.model import Model
    from uiproof.agent.providers import ModelChoice

PLAN = "plan"


class Plan(msgspec.Struct):
    """What it takes to run the same work again. It holds no endpoint, key, program or absolute path."""

    operation: str
    arguments: dict[str, Any]
    judging: dict[str, Any]
    # The working directory, from the project's top.
    folder: str
    own_endpoint: bool
    models: list[str]


class Session:
    def __init__(self, operation: Journalled, chosen: Settings, *, use_model: bool, run: Run | None = None) -> None:
        self.settings = trust.with_guarded(chosen) if use_model else chosen
        self.runs = Runs(chosen.base)
        self.run = run
        self.journal = Journal()
        self.choice: ModelChoice | None = None
        self.model: Model | None = None
        self.models: list[str] = []
        # The caller's, with the id of the request that it is for.
        self.answer: tuple[str, Reply] | None = None
        self._operation = operation
        if use_model and self.settings.model:
            from uiproof.agent import providers

            self.choice = providers.ModelChoice(self.settings.model, self.settings.base_url)

    @classmethod
    def new(cls, operation: Journalled, judge: Judge) -> "Session":
        given = {name: getattr(operation, name, None) for name in settings.MODELLING}
        return cls(
            operation, settings.overridden(judge.settings, **given), use_model=not getattr(operation, "no_model", False)
        )

    @property
    def at_once(self) -> int:
        """How many conversations may be under way. The caller has one at a time."""
        return 1 if self.choice and self.choice.kind == "caller" else self.settings.jobs

    @contextlib.asynccontextmanager
    async def opened(self, command: str, *, recorded: bool) -> AsyncIterator[None]:
        """A run with a model is always recorded."""
        if not self.run and not self.choice:
            self.run = self.runs.begin(command) if recorded else None
            yield
            return
        run = self.run = self.run or self.runs.begin(command)
        with run.held():
            self.journal = Journal(run.journal_file)
            earlier = self.journal.read(PLAN, Plan) if PLAN in self.journal else None
            self.models = list(earlier.models) if earlier else []
            if self.choice:
                from uiproof.agent.model import Model

                self.model = Model(self.choice, run, self.journal)
                self._keep_plan(run, self.choice, earlier)
                if self.answer:
                    self.model.take_answer(*self.answer)
            run.record.status, run.record.summary = "unfinished", ""
            run.save()
            try:
                yield
            finally:
                if self.model:
                    run.keep_text("replay.jsonl", self.model.recording())
                    await self.model.close()
            if not run.record.resumable:
                trust.revoke(_subject(run, self.journal.read(PLAN, Plan)))

    def _keep_plan(self, run: Run, choice: "ModelChoice", earlier: Plan | None) -> None:
        chosen = self.settings
        self.models += [choice.label] * (choice.label not in self.models)
        operation, arguments = self._operation, {}
        for parameter in operation.parameters():
            value = getattr(chosen if parameter.name in settings.MODELLING else operation, parameter.name)
            if parameter.is_path and value:
                value = _relative(value) if isinstance(value, str) else [_relative(each) for each in value]
            arguments[parameter.name] = msgspec.json.decode(msgspec.json.encode(value))
        arguments |= {
            "model": f"replay:{_relative(choice.rest)}" if choice.kind == "replay" else choice.name,
            "base_url": None,
        }
        folder = os.path.relpath(Path.cwd(), run.project)
        plan = Plan(operation.tool_name(), arguments, judging_of(chosen), folder, choice.uses_own_endpoint, self.models)
        if plan != earlier:
            trust.grant(_subject(run, plan))
            self.journal.record(PLAN, plan)
            if earlier:
                trust.revoke(_subject(run, earlier))
            run.record.resumable = True


def plan_of(run: Run) -> Plan:
    """The plan of a run that may be resumed here."""
    name = run.record.id
    if run.record.undone or not run.record.resumable:
        raise InputError(f"Run {name} {'was undone' if run.record.undone else 'has no step left to resume'}.")
    plan = Journal(run.journal_file).read(PLAN, Plan)
    # A run's folder may have come with a checkout, and a plan chooses files and a model.
    if not trust.holds(_subject(run, plan)):
        raise InputError(f"Run {name} was not started by this user on this machine, so it cannot be resumed here.")
    if (folder := (run.project / plan.folder).resolve()) != Path.cwd():
        raise InputError(f"Run {name} was started in {display_name(folder)}. Go on with it there.")
    return plan


def judging_of(chosen: Settings) -> dict[str, Any]:
    """The settings that a verdict depends on."""
    root = chosen.root and _relative(chosen.root)
    kept = {"profile": chosen.profile, "offline": chosen.offline, "timeout": chosen.timeout}
    return kept | {"viewports": list(chosen.viewports), "root": root, "dark": chosen.dark, "locale": chosen.locale}


def _subject(run: Run, plan: Plan) -> object:
    return [run.record.id, plan]


def _relative(path: str) -> str:
    return display_name(Path(path)) if Path(path).is_absolute() else path

"""One command's turn at a run: its folder, its journal and its model, whether the run is new or resumed."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from uiproof import settings
from uiproof.errors import CancelledRunError, InputError
from uiproof.judge.checker import Judge
from uiproof.operations.base import Host, Journalled
from uiproof.runs.journal import Journal
from uiproof.runs.store import Run, Runs
from uiproof.settings import Settings
from uiproof.verdict import count
from uiproof.workspace import trust
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.targets import Page, without_credentials

if TYPE_CHECKING:
    from uiproof.agent.messages import Reply
    from uiproof.agent.model import Model
    from uiproof.agent.providers import ModelChoice

APage = TypeVar("APage", bound=Page)
PLAN, ONLY = "plan", "only"
CANCEL_SECONDS, WINDING_DOWN_SECONDS = 0.25, 60


class Plan(msgspec.Struct, omit_defaults=True):
    """What it takes to run the same work again. It holds no endpoint, key, program or absolute path."""

    operation: str
    arguments: dict[str, Any]
    judging: dict[str, Any]
    # The working directory, from the project's top.
    folder: str
    own_endpoint: bool
    models: list[str]
    own_database: bool = False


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
        # For a retry, the names of the pages to keep to.
        self.only: list[str] | None = None
        self.uses_database = False
        self._operation = operation
        if use_model and self.settings.model:
            from uiproof.agent import providers

            self.choice = providers.ModelChoice(self.settings.model, self.settings.base_url, self.settings.api_key)

    @classmethod
    def new(cls, operation: Journalled, judge: Judge) -> "Session":
        given = {name: getattr(operation, name, None) for name in (*settings.MODELLING, *settings.QUEUEING)}
        return cls(
            operation,
            settings.overridden(judge.settings, **given),
            use_model=hasattr(operation, "model") and not getattr(operation, "no_model", False),
        )

    @property
    def at_once(self) -> int:
        """How many conversations may be under way. The caller has one at a time."""
        return 1 if self.choice and self.choice.kind == "caller" else self.settings.workers or self.settings.jobs

    @contextlib.asynccontextmanager
    async def opened(self, host: Host, command: str, *, recorded: bool, resumable: bool = False) -> AsyncIterator[None]:
        """A run with a model is always recorded, and can always be resumed."""
        if not (self.run or self.choice or recorded):
            yield
            return
        run = self.run = self.run or self.runs.begin(command)
        with run.held():
            self.journal = Journal(run.journal_file)
            earlier = self.journal.read(PLAN, Plan) if PLAN in self.journal else None
            self.models = list(earlier.models) if earlier else []
            if self.choice or resumable:
                self._keep_plan(run, earlier)
            if self.only is not None:
                self.journal.record(ONLY, self.only)
            if self.choice:
                from uiproof.agent.model import Model

                self.model = Model(self.choice, run, self.journal)
                if self.answer:
                    self.model.take_answer(*self.answer)
            run.record.status, run.record.summary = "unfinished", ""
            run.save()
            host.began(run.record.id)
            try:
                async with _until_cancelled(run):
                    yield
            except (OSError, asyncio.CancelledError):
                host.say(_what_is_left(run))
                raise
            finally:
                if self.model:
                    await self.model.close()
                    run.keep_text("replay.jsonl", self.model.recording())

    def kept_to(self, pages: list[APage]) -> list[APage]:
        only = set(self.journal.read(ONLY, list[str])) if ONLY in self.journal else None
        return [page for page in pages if only is None or page.name in only]

    def _keep_plan(self, run: Run, earlier: Plan | None) -> None:
        chosen, choice = self.settings, self.choice
        self.models += [choice.label] if choice and choice.label not in self.models else []
        operation, arguments = self._operation, {}
        for parameter in operation.parameters():
            from_settings = parameter.name in (*settings.MODELLING, *settings.QUEUEING)
            value = getattr(chosen if from_settings else operation, parameter.name)
            if parameter.is_path and value:
                value = _relative(value) if isinstance(value, str) else [_relative(each) for each in value]
            arguments[parameter.name] = msgspec.json.decode(msgspec.json.encode(value))
        name = choice and (f"replay:{_relative(choice.rest)}" if choice.kind == "replay" else choice.name)
        arguments |= {
            key: value
            for key, value in {"model": name, "base_url": None, "database_url": None}.items()
            if key in arguments
        }
        folder, own_endpoint = os.path.relpath(Path.cwd(), run.project), bool(choice and choice.uses_own_endpoint)
        plan = Plan(
            operation.tool_name(), arguments, judging_of(chosen), folder, own_endpoint, self.models, self.uses_database
        )
        run.record.resumable = True
        if plan != earlier:
            trust.grant(_subject(run, plan))
            self.journal.record(PLAN, plan)
            if earlier:
                trust.revoke(_subject(run, earlier))


@contextlib.asynccontextmanager
async def _until_cancelled(run: Run) -> AsyncIterator[None]:
    async def watch(limit: asyncio.Timeout) -> None:
        while not run.is_cancelled():
            await asyncio.sleep(CANCEL_SECONDS)
        limit.reschedule(0)

    try:
        async with asyncio.timeout(None) as limit:
            watching = asyncio.create_task(watch(limit))
            try:
                yield
            finally:
                watching.cancel()
    except TimeoutError:
        if not limit.expired():
            raise
        run.end_cancelled()
        raise CancelledRunError(f"Run {run.record.id} was cancelled.") from None


def _what_is_left(run: Run) -> str:
    record = run.record
    ways = [f"`uiproof resume {record.id}` goes on with it."] * record.resumable
    ways += [f"It has changed {count(len(record.files), 'file')}, which `uiproof undo` restores."] * bool(record.files)
    return " ".join(["The run was broken off.", *ways])


def cancel(runs: Runs, run: Run, chosen: Settings) -> Run:
    """Waits for whoever is working on it. What has been applied stays."""
    if not run.record.resumable:
        raise InputError(f"Run {run.record.id} has already ended.")
    run.ask_to_cancel()
    with run.held(WINDING_DOWN_SECONDS):
        run = runs.find(run.record.id)
        if run.record.resumable:
            from uiproof.workflows.jobs.opening import clear_away

            if not Journal(run.journal_file).read(PLAN, Plan).own_database:
                chosen = msgspec.structs.replace(chosen, database_url=None)
            elif not chosen.database_url:
                raise InputError(f"Run {run.record.id} has jobs in a database. Pass --database-url again.")
            clear_away(run, chosen)
            run.end_cancelled()
    return run


def plan_of(run: Run) -> Plan:
    """The plan of a run, if it may be followed here."""
    name, journal = run.record.id, Journal(run.journal_file)
    if PLAN not in journal:
        raise InputError(f"Run {name} has no plan to follow. Name its pages in a new command.")
    plan = journal.read(PLAN, Plan)
    # A run's folder may have come with a checkout, and a plan chooses files and a model.
    if not trust.holds(_subject(run, plan)):
        raise InputError(f"Run {name} was not started by this user on this machine, so it cannot be resumed here.")
    if (folder := (run.project / plan.folder).resolve()) != Path.cwd():
        raise InputError(f"Run {name} was started in {display_name(folder)}. Go on with it there.")
    return plan


def arguments_again(run: Run) -> dict[str, Any]:
    """Those of a build that only planned, for the build itself. The model is whichever is set by then."""
    arguments = plan_of(run).arguments
    return {name: value for name, value in arguments.items() if name not in ("plan_only", *settings.MODELLING)}


def judging_of(chosen: Settings) -> dict[str, Any]:
    """The settings that a verdict depends on."""
    root = chosen.root and _relative(chosen.root)
    kept = {"profile": chosen.profile, "offline": chosen.offline, "timeout": chosen.timeout}
    return kept | {"viewports": list(chosen.viewports), "root": root, "dark": chosen.dark, "locale": chosen.locale}


def _subject(run: Run, plan: Plan) -> object:
    return [run.record.id, plan]


def _relative(path: str) -> str:
    return display_name(Path(path)) if Path(path).is_absolute() else without_credentials(path)

"""A run of build, from its inputs to its report."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from uiproof.agent.model import Model, UnsoundOutputError
from uiproof.agent.providers.caller import Waiting
from uiproof.errors import InputError, UnavailableError
from uiproof.judge import profiles
from uiproof.judge.checker import Judge
from uiproof.reports import BuildReport
from uiproof.rules import answer_refused
from uiproof.runs.store import Run
from uiproof.verdict import Diagnostic, Target, Verdict, conclude, diagnostic_of, shorten
from uiproof.workflows.build import plan as plans
from uiproof.workflows.build import report as reports
from uiproof.workflows.build.answers import Vetting
from uiproof.workflows.build.pipeline import Pipeline
from uiproof.workflows.build.references import read_references
from uiproof.workspace.images import GivenImage, read_image
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import require_empty


@dataclass(frozen=True)
class Order:
    brief: str
    out: Path
    plan_only: bool
    polish: bool
    fix_rounds: int
    most_files: int
    most_characters: int

    @property
    def plan_file(self) -> Path:
        """Beside the folder, which has to stay empty for the app."""
        return self.out.with_name(f"{self.out.name}.plan.json")

    def require_room(self) -> None:
        require_empty(self.out)
        if self.plan_only and os.path.lexists(self.plan_file):
            raise InputError(f"{display_name(self.plan_file)} exists already.")


class _Kept(msgspec.Struct):
    """The inputs, as the journal has them."""

    references: list[str]
    plan: plans.Plan | None


Inputs = tuple[list[GivenImage], plans.Plan | None]


def read_inputs(references: Sequence[str], plan_file: str | None) -> Inputs:
    return read_references(references), plans.load(Path(plan_file)) if plan_file else None


async def carry_out(
    order: Order,
    inputs: Inputs | None,
    judge: Judge,
    run: Run,
    model: Model,
    models: Sequence[str],
    say: Callable[[str], object],
) -> BuildReport:
    """With no `inputs`, the run is resumed and has them in its journal."""
    journal = model.journal
    if inputs:
        journal.record("inputs", _Kept([journal.keep_bytes(image.content) for image in inputs[0]], inputs[1]))
    kept = journal.read("inputs", _Kept)
    references = [read_image(journal.path_of(name)) for name in kept.references]
    vetting = Vetting(judge.worker, order.most_files, order.most_characters)

    def enter(stage: str) -> None:
        run.event("stage", text=stage)
        say(stage)

    pipeline = Pipeline(judge, model, order.brief, references, order.out, vetting, enter, kept.plan)
    delivered = None
    try:
        plan = await pipeline.make_plan()
        if order.plan_only:
            order.plan_file.parent.mkdir(parents=True, exist_ok=True)
            with order.plan_file.open("x", encoding="utf-8") as file:
                file.write(plans.versioned(plan))
            verdict, delivered = _unjudged(order, []), "plan"
            pipeline.notes.append(f"Edit {display_name(order.plan_file)}, then build again with --plan and that file.")
        else:
            verdict = await pipeline.make_app(plan, order.fix_rounds, polish=order.polish)
            delivered = "app" if verdict.valid else None
    except Waiting as waiting:
        report = BuildReport(status="waiting", summary="waiting for an answer", results=[], request=waiting.request)
        run.wait(report.summary)
        report.mark(run.record.id, models)
        return report
    except UnsoundOutputError as error:
        rule = answer_refused.RULE
        refusal = Diagnostic(
            severity="error",
            stage="contract",
            source=rule.source,
            code=rule.code,
            message=shorten(str(error), 500),
            suggestion=rule.suggestion,
        )
        verdict = _unjudged(order, [refusal])
    except UnavailableError as error:
        verdict = _unjudged(order, [diagnostic_of(error)], unavailable=True)
    report = reports.report_on(pipeline, run, verdict, delivered)
    report.out = display_name(order.plan_file) if delivered == "plan" else report.out
    report.mark(run.record.id, models)
    run.record.resumable = verdict.retryable
    reports.keep(report, pipeline, run)
    return report


def _unjudged(order: Order, diagnostics: list[Diagnostic], *, unavailable: bool = False) -> Verdict:
    verdict = conclude(Target("app", display_name(order.out)), profiles.VERSION, diagnostics, unavailable=unavailable)
    verdict.stages["render"] = "skipped"
    return verdict

"""A build's result: the report that is returned, and the JSON and HTML that are kept."""

import shlex
from pathlib import Path

import msgspec

from uiproof.reports import BuildReport
from uiproof.runs.report import templates
from uiproof.runs.store import Run
from uiproof.verdict import Verdict, count
from uiproof.workflows.build.app import whole_app
from uiproof.workflows.build.pipeline import Pipeline
from uiproof.workflows.build.plan import versioned
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.snapshot import display_name

# The folder in the run that keeps the app as it was delivered.
DELIVERED = "app"


def report_on(pipeline: Pipeline, run: Run, verdict: Verdict, delivered: str | None) -> BuildReport:
    """`delivered` is "app" or "plan"."""
    attempts, usage = pipeline.attempts, pipeline.model.usage()
    rounds = sum(attempt.name.startswith("fix") for attempt in attempts)
    tokens, estimated = sum(each.tokens for each in usage.values()), any(each.estimated for each in usage.values())
    said = {"app": "built and verified", "plan": "planned"}.get(
        delivered or "", "not built" if not verdict.retryable else "broken off"
    )
    effort = [count(rounds, "fix round")] * bool(attempts) + [f"{'about ' * estimated}{tokens:,} tokens"]
    last = next((attempt for attempt in reversed(attempts) if attempt.kept), None)
    report = BuildReport(
        status=verdict.status,
        summary=f"{display_name(pipeline.out)}: {said} ({', '.join(effort)})",
        results=[verdict],
        verdict=verdict,
        out=display_name(pipeline.out) if delivered else None,
        fix_rounds=rounds,
        polished=bool(delivered and last and last.name.endswith("polish")),
        tokens=tokens,
        tokens_estimated=estimated,
        likeness=msgspec.to_builtins(last.checked.likeness) if last else [],
        commands=msgspec.to_builtins([command for attempt in attempts for command in attempt.checked.commands]),
        checks=[
            {
                "name": each.name,
                "status": each.checked.verdict.status,
                "errors": len(each.checked.verdict.errors),
                "kept": each.kept,
                "note": each.note,
            }
            for each in attempts
        ],
        notes=pipeline.notes,
    )
    if pipeline.plan and delivered == "app":
        plan, scores = pipeline.plan, ", ".join(f"{each['score']:.2f}" for each in report.likeness)
        checked = f"{count(len(plan.pages), 'page')} and {count(len(plan.scenarios), 'scenario')}"
        report.notes.append(f"{checked} passed on a phone and a desktop." + f" Likeness: {scores}." * bool(scores))
        report.notes.append(f"To run it: cd {shlex.quote(str(report.out))} && npm ci && npm run dev")
    if pipeline.plan:
        report.plan = run.keep_text("plan.json", versioned(pipeline.plan).encode())
    if pipeline.plan and last and delivered == "app":
        for name, text in whole_app(pipeline.plan, last.sources).items():
            run.keep_text(f"{DELIVERED}/{name}", text.encode())
    if pipeline.plan and last and not delivered:
        for name, text in whole_app(pipeline.plan, last.sources).items():
            run.keep_text(f"unverified/{name}", text.encode())
        report.notes.append(f"Its last, unverified files are in {display_name(run.folder / 'unverified')}.")
    return report


def keep(report: BuildReport, pipeline: Pipeline, run: Run) -> None:
    journal, redact = pipeline.model.journal, pipeline.model.redact
    repairs, before = [], None
    for attempt in pipeline.attempts:
        sides = [
            {Path(name): text.encode() for name, text in each.items()}
            for each in (before or attempt.sources, attempt.sources)
        ]
        repairs.append(redact(unified_diff({path: sides[0].get(path) for path in sides[1]}, sides[1]).decode()))
        before = attempt.sources if attempt.kept else before
    last = next((attempt for attempt in reversed(pipeline.attempts) if attempt.kept), None)
    pictures: dict[str, list[object]] = {}
    for shot in last.checked.shots if last else ():
        pictures.setdefault(shot.key, []).append(
            msgspec.structs.replace(shot.picture, image=journal.read_bytes(shot.file))
        )
    page = (
        templates()
        .get_template("build.html")
        .render(
            report=report,
            title=pipeline.plan.title if pipeline.plan else "",
            brief=redact(pipeline.brief),
            attempts=list(zip(pipeline.attempts, repairs, strict=True)),
            pictures=pictures,
            usage=pipeline.model.usage(),
        )
    )
    report.report = run.keep_text("index.html", page.encode())
    run.keep_text("report.json", report.to_json().encode())
    run.finish(report)

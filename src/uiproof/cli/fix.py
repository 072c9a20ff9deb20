"""`uiproof fix`."""

import asyncio
import contextlib
import sys
from argparse import Namespace
from collections.abc import Sequence

from uiproof.cli.judging import judge_for
from uiproof.cli.main import EXIT_CODES
from uiproof.cli.terminal import paint, print_diagnostics, progress
from uiproof.runs.store import Runs
from uiproof.verdict import FixReport, Repair, shorten
from uiproof.workflows.fix.operation import OUTCOMES, Fix
from uiproof.workspace.targets import local_pages


def run(arguments: Namespace) -> int:
    judge = judge_for(arguments)
    pages, skipped = local_pages(arguments.targets, judge.settings.root)

    async def work() -> tuple[FixReport, bytes]:
        async with judge:
            fix = Fix(judge.bench, judge.turns, Runs(judge.settings.base), write=not arguments.diff)
            if fix.recovered:
                print(fix.recovered, file=sys.stderr)
            with progress("Repairing", len(pages)) as advance:
                return await fix.run(pages, skipped, advance), fix.patch

    report, patch = asyncio.run(work())
    if arguments.format == "json":
        print(report.to_json())
        return EXIT_CODES[report.status]
    if arguments.diff:
        sys.stdout.buffer.write(patch)
    with contextlib.redirect_stdout(sys.stderr if arguments.diff else sys.stdout):
        print_repairs(report.results)
        print(paint(report.summary, report.status))
        if report.report:
            print(f"Report: {report.report}")
        if any(result.applied for result in report.results):
            print(f"To take it back: uiproof undo {report.run}")
    return EXIT_CODES[report.status]


def print_repairs(results: Sequence[Repair]) -> None:
    """Pages that need a person come last, next to the prompt."""
    shown: set[object] = set()
    for result in sorted(results, key=lambda result: -OUTCOMES.index(result.outcome)):
        print(f"{paint(result.target.name, 'bold')}: {paint(result.outcome, result.status)}")
        for line in [*result.changes, *([result.note] if result.note else [])]:
            print(f"  {shorten(line, 200)}")
        if not result.valid:
            print_diagnostics(result, shown)

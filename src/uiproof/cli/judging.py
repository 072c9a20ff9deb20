"""What the commands that judge pages share."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from uiproof.cli.main import EXIT_CODES
from uiproof.cli.terminal import print_report, progress
from uiproof.judge.checker import Judge
from uiproof.judge.inspection import Judged
from uiproof.runs.report import HtmlReport
from uiproof.verdict import Skipped, Verdict, summarise
from uiproof.workspace.snapshot import display_name

OPTIONS = ("profile", "viewports", "root", "offline", "browser", "timeout", "jobs")


def judge_for(arguments: Namespace) -> Judge:
    return Judge(**{name: getattr(arguments, name) for name in OPTIONS})


def judge_and_present(
    arguments: Namespace,
    judge: Judge,
    total: int,
    skipped: Sequence[Skipped],
    work: Callable[[Callable[[Judged], object]], Awaitable[Sequence[Verdict]]],
) -> int:
    html = HtmlReport(Path(arguments.report)) if arguments.report else None

    async def run() -> Sequence[Verdict]:
        with progress("Judging", total) as advance:

            def each(judged: Judged) -> None:
                advance()
                if html:
                    html.add(judged.verdict, judged.pictures)

            async with judge:
                return await work(each)

    report = summarise(asyncio.run(run()), skipped)
    as_json = arguments.format == "json"
    if as_json:
        print(report.to_json())
    else:
        print_report(report)
    if html:
        print(f"Report: {display_name(html.finish(report))}", file=sys.stderr if as_json else sys.stdout)
    return EXIT_CODES[report.status]

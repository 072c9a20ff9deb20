"""`uiproof check`."""

import asyncio
import sys
from argparse import Namespace
from pathlib import Path

from uiproof.cli.main import EXIT_CODES
from uiproof.cli.terminal import print_report, progress
from uiproof.judge.checker import Checker
from uiproof.judge.inspection import Judged
from uiproof.runs.report import HtmlReport
from uiproof.verdict import Verdict, summarise
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.targets import find_pages

JUDGING_OPTIONS = ("profile", "viewports", "root", "offline", "browser", "timeout", "jobs")


def checker_for(arguments: Namespace) -> Checker:
    return Checker(**{name: getattr(arguments, name) for name in JUDGING_OPTIONS})


def run(arguments: Namespace) -> int:
    checker = checker_for(arguments)
    pages, skipped = find_pages(arguments.targets, checker.settings.root)
    html = HtmlReport(Path(arguments.report)) if arguments.report else None

    async def judge() -> list[Verdict]:
        with progress("Checking", len(pages)) as advance:

            def each(judged: Judged) -> None:
                advance()
                if html:
                    html.add(judged.verdict, judged.pictures)

            async with checker:
                return await checker.judge_all(pages, each, pictures=bool(html))

    report = summarise(asyncio.run(judge()), skipped)
    as_json = arguments.format == "json"
    if as_json:
        print(report.to_json())
    else:
        print_report(report)
    if html:
        print(f"Report: {display_name(html.finish(report))}", file=sys.stderr if as_json else sys.stdout)
    return EXIT_CODES[report.status]

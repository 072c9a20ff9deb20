"""`uiproof check`."""

from argparse import Namespace

from uiproof.cli.judging import judge_and_present, judge_for
from uiproof.workspace.targets import find_pages


def run(arguments: Namespace) -> int:
    judge, pictures = judge_for(arguments), bool(arguments.report)
    pages, skipped = find_pages(arguments.targets, judge.settings.root)
    return judge_and_present(
        arguments, judge, len(pages), skipped, lambda each: judge.judge_all(pages, each, pictures=pictures)
    )

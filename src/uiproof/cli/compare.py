"""`uiproof compare`."""

from argparse import Namespace

from uiproof.cli.judging import judge_and_present, judge_for
from uiproof.judge.compare.pairs import pair_pages


def run(arguments: Namespace) -> int:
    judge, pictures = judge_for(arguments), bool(arguments.report)
    pairs, skipped = pair_pages(arguments.before, arguments.after, judge.settings.root)
    return judge_and_present(
        arguments, judge, len(pairs), skipped, lambda each: judge.compare_all(pairs, each, pictures=pictures)
    )

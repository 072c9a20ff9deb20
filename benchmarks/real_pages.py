"""Checks a seeded sample of real pages offline, and writes a report in which to look at each error.

python benchmarks/real_pages.py REPORT_DIR SEED FOLDER:COUNT...
"""

import asyncio
import collections
import random
import sys
import time
from pathlib import Path

import uiproof
from uiproof.runs.report import HtmlReport
from uiproof.verdict import summarise
from uiproof.workspace.targets import find_pages


def sample(seed, sources):
    for folder, _, count in (source.rpartition(":") for source in sources):
        pages = find_pages([folder])[0]
        random.Random(seed).shuffle(pages)
        yield from pages[: int(count)]


async def main(folder, seed, *sources):
    pages, html, start = list(sample(int(seed), sources)), HtmlReport(Path(folder)), time.perf_counter()
    async with uiproof.Checker(offline=True) as checker:
        verdicts = await checker.judge_all(pages, lambda done: html.add(done.verdict, done.pictures), pictures=True)
    report = summarise(verdicts)
    print(f"{report.summary}, in {time.perf_counter() - start:.0f} s. Report: {html.finish(report)}")
    print(dict(collections.Counter(error.code for verdict in verdicts for error in verdict.errors)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

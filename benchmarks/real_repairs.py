"""Repairs each listed page by itself, writing nothing, and times that beside a warm check of the same page.

python benchmarks/real_repairs.py LIST [PICTURE_DIR]     LIST holds the path of one overflowing page a line
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

import uiproof
from uiproof.workflows.fix.batch import Batch
from uiproof.workflows.fix.sharing import Sharing
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.snapshot import Snapshot
from uiproof.workspace.targets import find_pages


async def timed(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def main(listing, folder=None):
    mended, clean, ratios, lengths = [], [], [], []
    async with uiproof.Checker(offline=True) as checker:
        for number, page in enumerate(find_pages(Path(listing).read_text().splitlines())[0]):

            def keep(page, side, pictures, number=number):
                if folder and pictures:
                    Path(folder, f"{number}-{side}.jpg").write_bytes(pictures[0].image)

            check = await timed(checker.check(page.path))
            batch = Batch(checker.bench, checker.turns, Snapshot(), [page], Sharing([page], []), keep)
            repair = await timed(batch.run(lambda: None))
            after = batch.progress[page.name].after
            patch = unified_diff(batch.original.originals, batch.copy.changes).decode(errors="replace")
            mended.append(not after.retryable and all(error.code != "PAGE_OVERFLOW" for error in after.errors))
            clean.append(after.valid)
            ratios.append(repair / check)
            signs = [line[0] for line in patch.splitlines() if not line.startswith(("+++", "---"))]
            lengths += [max(signs.count("+"), signs.count("-"))] if patch else []
            print(number, page.name, "mended" if mended[-1] else "LEFT", f"{repair:.1f} s", file=sys.stderr)
            for line in [*batch.progress[page.name].descriptions, *(error.text() for error in after.errors)]:
                print("   ", line, file=sys.stderr, flush=True)
            if folder:
                Path(folder, f"{number}.diff").write_text(patch)
    print(f"no longer overflow: {sum(mended)} of {len(mended)} ({sum(mended) / len(mended):.0%})")
    print(f"no error left: {sum(clean)}")
    print(f"median repair: {statistics.median(ratios):.1f} warm checks, {statistics.median(lengths):g} lines")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

"""check, compare and fix, on generated pages and on a seeded sample of real ones."""

import random
import re
import shutil
from pathlib import Path

import interfaces
from pages import FAULTS, shop
from peers import launch_per_check, served
from timing import beside

from uiproof.workspace.targets import find_pages

# By their number of elements, with how many are drawn and how often each is timed.
SIZES = {"small": (range(100, 600), 2, None), "large": (range(3000, 9000), 1, 3)}
TOO_WIDE = b'<p style="width: 900px">A line that no phone has room for.</p>'


def sample(bench):
    """Each page's title, its file in the working directory, and its rounds."""
    for kind in FAULTS:
        Path(file := f"{kind.split()[-1]}.html").write_text(shop(330, kind))
        yield f"a generated page of 330 elements, {kind}", file, None
    if bench.pages:
        shutil.copytree(bench.pages, "real", ignore=shutil.ignore_patterns(".git"), ignore_dangling_symlinks=True)
        pages = find_pages(["real"])[0]
        random.Random(bench.seed).shuffle(pages)
        sizes = {page.name: len(re.findall(rb"<[A-Za-z]", page.path.read_bytes())) for page in pages}
        for wanted, count, rounds in SIZES.values():
            for name in [name for name, size in sizes.items() if size in wanted][:count]:
                yield f"{name}, {sizes[name]:,} elements", name, rounds


async def check(bench):
    with served(".") as url:
        async with interfaces.opened() as ours:
            for title, file, rounds in sample(bench):
                theirs = {"baseline": lambda file=file: launch_per_check(bench.playwright, f"{url}/{file}")}
                theirs |= bench.peers.jobs(f"{url}/{file}")
                await beside(f"check: {title}", ours.jobs("check", {"targets": [file]}), theirs, rounds)


async def change(bench):
    """The baseline only looks at the page before and after: it compares nothing, and finds no repair."""
    with served(".") as url:
        async with interfaces.opened() as ours:
            for title, file, rounds in (
                each for each in sample(bench) if each[1] not in ("warning.html", "failing.html")
            ):
                broken = Path(file).with_name("broken.html")

                def plant(file=file, broken=broken):
                    broken.write_bytes(Path(file).read_bytes() + TOO_WIDE)

                theirs = {
                    "baseline": lambda both=(broken, file): launch_per_check(
                        bench.playwright, *(f"{url}/{each}" for each in both)
                    )
                }
                mended = Path(file).with_name("mended.html")
                mended.write_bytes(Path(file).read_bytes() + TOO_WIDE.replace(b"width", b"max-width"))
                pair = {"before": str(broken), "after": str(mended)}
                await beside(f"compare: {title}", ours.jobs("compare", pair), theirs, rounds or 3, plant)
                await beside(f"fix: {title}", ours.jobs("fix", {"targets": [str(broken)]}), theirs, rounds or 3, plant)

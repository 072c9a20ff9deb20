"""Times every feature through each interface, beside the peers and the baseline. The ratios come from one run.

    python benchmarks/speed.py [--peers FOLDER] [--pages FOLDER] [--seed N] [SECTION...]

The peers' folder is set up by `npm install impeccable pa11y; python -m venv py; py/bin/pip install layoutlens`.
--pages is a folder of real pages that need no other site.
"""

import argparse
import asyncio
import compileall
import contextlib
import os
import tempfile
from pathlib import Path

import speed_components
import speed_growth
import speed_pages
import speed_start
import speed_studio
import speed_workflows
from peers import Peers
from playwright.async_api import async_playwright

import uiproof

SECTIONS = {
    "start": speed_start.start,
    "check": speed_pages.check,
    "change": speed_pages.change,
    "component": speed_components.component,
    "build": speed_workflows.build,
    "design": speed_workflows.design,
    "studio": speed_studio.studio,
    "growth": speed_growth.growth,
}


async def main(bench):
    # As an installed wheel has it.
    compileall.compile_dir(Path(uiproof.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"UIPROOF_OFFLINE": "true", "XDG_STATE_HOME": f"{scratch}/state"}
        bench.scratch = Path(scratch).resolve()
        bench.peers = Peers(bench.peers, bench.scratch)
        async with async_playwright() as bench.playwright:
            for name in bench.sections or SECTIONS:
                (folder := bench.scratch / name).mkdir()
                with contextlib.chdir(folder):
                    await SECTIONS[name](bench)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    for flag in ("--peers", "--pages"):
        parser.add_argument(flag, type=lambda name: Path(name).resolve(), metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    asyncio.run(main(parser.parse_args()))

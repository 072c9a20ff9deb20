"""Memory over 500 pages, and whether each labelled page gets one verdict 20 times under CPU load."""

import asyncio
import os
import subprocess
import sys

import psutil
from accuracy import CASES

import uiproof


def megabytes():
    me = psutil.Process()
    browser = sum(child.memory_full_info().pss for child in me.children(recursive=True) if child.status() != "zombie")
    return f"Python {me.memory_info().rss / 2**20:.0f} MB, browser {browser / 2**20:.0f} MB"


async def main():
    pages = sorted((CASES / "pages").glob("*.html"))
    async with uiproof.Checker(offline=True) as checker:
        for done in range(50, 501, 50):
            await checker.check_all(pages[(done + step) % len(pages)] for step in range(50))
            await asyncio.sleep(1)  # Lets replaced renderers exit.
            print(f"{done} pages: {megabytes()}", flush=True)
        spin = [sys.executable, "-c", "import time\nend = time.time() + 3600\nwhile time.time() < end: pass"]
        load = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
        try:
            runs = [(await checker.check_all(pages)).results for _ in range(20)]
        finally:
            for process in load:
                process.kill()
    unsteady = [same[0].target.name for same in zip(*runs, strict=True) if len({v.to_json() for v in same}) > 1]
    print(f"same JSON in 20 runs of 20 under load: {len(pages) - len(unsteady)} of {len(pages)} pages", *unsteady)


if __name__ == "__main__":
    asyncio.run(main())

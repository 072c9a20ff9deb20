"""One `uiproof mcp` server under a long run of mixed calls: its memory, open files and processes should stay level.

python benchmarks/soak.py [CALLS]

Memory is the proportional set size where the system has it, so that pages which processes share count once.
"""

import asyncio
import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from mcp import StdioServerParameters
from mcp.client import Client
from pages import shop
from speed_components import SCHEMA, changed

UIPROOF = [sys.executable, "-m", "uiproof"]
GARDEN = Path(__file__).parents[1] / "examples/design"
GARDEN_SOURCE = "prototype-home-7ec17c"
ONE_STATE = SCHEMA | {"presets": []}
CALLS_A_ROW = 100
SAMPLE_EVERY = 10
GIVE_UP_EVERY = 25


def page(number, name="page", *, too_wide=False):
    """Writes a page that no call has seen, under a new name."""
    size = f"width: {900 + number % 200}px" if too_wide else "max-width: 100%"
    note = f"<style>.note-{number} {{ {size} }}</style><p class='note-{number}'>Order {number}</p>"
    (folder := Path(f"site/{name}-{number}")).mkdir(parents=True)
    (folder / "index.html").write_text(shop(60).replace("</body>", f"{note}</body>"))
    return str(folder)


def rewrite(source):
    return {"component": "Card", "edits": [{"type": "rewrite_file", "content": source}]}


def creation(name):
    return {"import_name": name, "type": "atomic", "source": changed(), "preview_schema": ONE_STATE}


# How often, the tool, its arguments for call number n, and words that a right answer holds.
CALLS = [
    (14, "check", lambda n: {"targets": [page(n)]}, "passed"),
    (8, "check", lambda n: {"targets": [page(n, too_wide=True)], "screenshots": True}, "PAGE_OVERFLOW"),
    (6, "compare", lambda n: {"before": page(n, "old", too_wide=True), "after": page(n)}, "passed"),
    (4, "fix", lambda n: {"targets": [page(n, too_wide=True)], "no_model": True}, "fixed"),
    (3, "create_component", lambda n: creation(f"Card{n}"), '"applied":true'),
    (12, "apply_component_edits", lambda n: rewrite(changed()), '"applied":true'),
    (6, "apply_component_edits", lambda n: rewrite(changed().replace("ref(0)", "ref(")), '"applied":false'),
    (
        10,
        "validate_entity",
        lambda n: {"source": changed(), "preview_schema": ONE_STATE, "type": "content"},
        "Result: passed",
    ),
    (8, "get_component", lambda n: {"component": "Card"}, "<template>"),
    (5, "list_components", lambda n: {}, "Card"),
    (5, "list_design_assets", lambda n: {}, GARDEN_SOURCE),
    (7, "ui_workflow_run", lambda n: {"operation": "discover", "sourceAssetId": GARDEN_SOURCE}, "shop"),
    (4, "check", lambda n: {"targets": [f"missing-{n}.html"]}, "missing-"),
    (4, "check", lambda n: {"targets": n}, "Expected `array`"),
    (4, "get_component", lambda n: {"component": "Card", f"option_{n}": 1}, "takes no"),
]


def megabytes(processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 1e6


def sample(server):
    browser, node = [], []
    for child in server.children():
        with contextlib.suppress(psutil.NoSuchProcess):
            family = browser if "--remote-debugging-pipe" in child.cmdline() else node
            family += [child, *child.children(recursive=True)]
    return {
        "server MB": megabytes([server]),
        "browser MB": megabytes(browser),
        "Node MB": megabytes(node),
        "open files": server.num_fds(),
        "threads": server.num_threads(),
        "children": len(browser) + len(node),
    }


async def give_up_on_a_call(client, number):
    """As a user who presses Escape does, at a different moment each time."""
    targets = [page(number, f"dropped-{name}") for name in "abc"]
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(client.call_tool("check", {"targets": targets}), random.Random(number).uniform(0, 0.2))


async def soak(total):
    parameters = StdioServerParameters(
        command=UIPROOF[0], args=[*UIPROOF[1:], "mcp", "--offline"], env=dict(os.environ)
    )
    chosen = random.Random(0).choices(CALLS, [weight for weight, *_ in CALLS], k=total)
    samples, wrong, began = [], 0, time.monotonic()
    async with Client(parameters) as client:
        (server,) = psutil.Process().children()
        await client.call_tool("create_component", creation("Card"))
        print(*(f"{title:>11}" for title in ("calls", "seconds", *sample(server))))
        for number, (_, tool, arguments, expected) in enumerate(chosen, 1):
            text = (await client.call_tool(tool, arguments(number))).content[0].text
            if expected not in text:
                wrong += 1
                print(f"Call {number}, {tool}, gave {json.dumps(text[:300])}")
            if number % GIVE_UP_EVERY == 0:
                await give_up_on_a_call(client, number)
            if number % SAMPLE_EVERY == 0:
                samples.append(sample(server).values())
            if number % CALLS_A_ROW == 0:
                row = (number, time.monotonic() - began, *map(statistics.median, zip(*samples, strict=True)))
                print(*(f"{figure:11.0f}" for figure in row), flush=True)
                samples.clear()
        family = [server, *server.children(recursive=True)]
    _, left = psutil.wait_procs(family, timeout=5)
    print(f"{wrong} of {total} answers were wrong. {len(left)} processes outlived the client.")


def main():
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copytree(GARDEN, ".", dirs_exist_ok=True)
        subprocess.run([*UIPROOF, "component", "init"], check=True, stdout=subprocess.DEVNULL)
        asyncio.run(soak(int(sys.argv[1]) if sys.argv[1:] else 2000))


if __name__ == "__main__":
    main()

"""Time and memory for ten times the input. The time is a warm call's, which no start-up cost flatters."""

import contextlib
import itertools
import shutil
import subprocess
import time
from pathlib import Path

import psutil
from interfaces import words_for
from pages import grid, shop
from speed_components import SCHEMA, changed
from speed_workflows import EXAMPLES
from timing import medians

import uiproof

NUMBERS = itertools.count()
SOURCE = {"sourceAssetId": "prototype-home-7ec17c"}


# Each fills the working directory once, and returns a function that gives the next call.
async def sound_page(checker, size):
    Path("a.html").write_text(shop(size))
    return lambda: ("check", {"targets": ["a.html"]})


async def failing_page(checker, size):
    Path("a.html").write_text(shop(size, "failing"))
    return lambda: ("check", {"targets": ["a.html"]})


async def comparison(checker, size):
    Path("a.html").write_text(shop(size, "failing"))
    Path("b.html").write_text(shop(size, "with a warning"))
    return lambda: ("compare", {"before": "a.html", "after": "b.html"})


async def repair(checker, size):
    Path("a.html").write_text(shop(size, "failing"))
    return lambda: ("fix", {"targets": ["a.html"], "diff": True})


async def site(checker, size):
    for number in range(size):
        Path(f"{number}.html").write_text(shop(100 + number % 10))
    return lambda: ("check", {"targets": ["."]})


async def library(checker, size):
    await checker.run("init_workspace")
    schema = SCHEMA | {"presets": []}
    await checker.run("create_component", import_name="Card", type="atomic", source=changed(), preview_schema=schema)
    for number in range(size):
        (folder := Path(f"components/Other{number}")).mkdir()
        (folder / "index.vue").write_text(changed())
        details = f'"name": "Other", "import_name": "Other{number}", "type": "atomic"'
        (folder / "component.json").write_text(f'{{"format_version": 1, {details}}}')
    return lambda: ("list_components", {})


async def edit(checker, size):
    await library(checker, size)
    return lambda: (
        "apply_component_edits",
        {"component": "Card", "edits": [{"type": "rewrite_file", "content": changed()}]},
    )


async def tree(checker, size):
    shutil.copytree(EXAMPLES / "design", ".", dirs_exist_ok=True)
    (home, *_) = (await checker.run("design_run", **SOURCE, model="replay:garden.replay.jsonl")).pages
    revision = (await checker.run("get_ui_state", asset_id=home.ui_asset_id)).data["state"]["revision"]
    await checker.run("save_ui_tree", asset_id=home.ui_asset_id, tree=grid(size), state_revision=revision)
    return lambda: ("design_generate", SOURCE)


CASES = {
    "check, sound: elements": (sound_page, 2000),
    "check, failing: elements": (failing_page, 2000),
    "compare: elements": (comparison, 1000),
    "fix: elements": (repair, 1000),
    "check: pages": (site, 20),
    "list: components": (library, 100),
    "gated edit: components": (edit, 100),
    "generate: nodes": (tree, 50),
}


def peak_megabytes(operation, arguments):
    """Of the command and all that it starts, with shared memory counted once."""
    peak = 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(words_for(operation, **arguments), **quiet) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(True))))
            time.sleep(0.02)
    assert process.returncode in (0, 1)
    return peak / 2**20


async def measure(fill, size):
    (folder := Path(str(next(NUMBERS)))).mkdir()
    with contextlib.chdir(folder):
        async with uiproof.Checker() as checker:
            call = await fill(checker, size)

            async def work():
                operation, arguments = call()
                assert (await checker.run(operation, **arguments)).status != "unavailable"

            milliseconds = (await medians({"": work}, 3))[""]
        return milliseconds, peak_megabytes(*call())


async def growth(bench):
    print("\nTen times the input")
    for name, (fill, size) in CASES.items():
        (time1, memory1), (time10, memory10) = await measure(fill, size), await measure(fill, 10 * size)
        print(
            f"  {name:<26}{size:6,} to {10 * size:6,}: {time1:6.0f} to {time10:6.0f} ms ({time10 / time1:4.1f}x), "
            f"{memory1:4.0f} to {memory10:4.0f} MB ({memory10 / memory1:.1f}x)",
            flush=True,
        )

"""build and design, from the examples' recorded replies, so that no model's time is in the figures."""

import itertools
import json
import os
import shutil
from pathlib import Path
from unittest import mock

import interfaces
from peers import launch_per_check, served
from timing import beside

import uiproof
from uiproof.workflows.build.runner import clean_preview

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


async def build(bench):
    shutil.copytree(EXAMPLES / "briefs", ".", dirs_exist_ok=True)
    numbers = itertools.count()

    def order():
        return {"brief": "expenses.md", "out": f"app{next(numbers)}"}

    with mock.patch.dict(os.environ, UIPROOF_MODEL="replay:expenses.replay.jsonl"):
        app = Path(uiproof.run("build", **order()).out)
        files = {path.relative_to(app).as_posix(): path.read_text() for path in app.rglob("*") if path.is_file()}
        plan = json.loads(files["scenarios.json"])

        async def baseline():
            """One install and `vite build`, and a launch for each page and flow, whose steps it is spared."""
            async with clean_preview(files, []) as url:
                await launch_per_check(bench.playwright, *[url] * (len(plan["pages"]) + len(plan["scenarios"])))

        async with interfaces.opened() as ours:
            await beside("build: the example brief", ours.jobs("build", order), {"baseline": baseline}, 2)


async def design(bench):
    def start_over():
        for made in Path().iterdir():
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        shutil.copytree(EXAMPLES / "design", ".", dirs_exist_ok=True)

    start_over()
    order = {"sourceAssetId": "prototype-home-7ec17c"}
    with mock.patch.dict(os.environ, UIPROOF_MODEL="replay:garden.replay.jsonl"):
        assert uiproof.run("design_run", **order)
        shutil.copytree(".", done := bench.scratch / "designed")
        with served(done) as url:
            pages = [f"{url}/game/{page.name}" for page in done.glob("game/*.html")]
            theirs = {"baseline": lambda: launch_per_check(bench.playwright, *pages)}
            async with interfaces.opened() as ours:
                await beside("design: the example's three pages", ours.jobs("design_run", order), theirs, 3, start_over)

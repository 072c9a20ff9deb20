"""design: its pages, assets and trees."""

import asyncio
import json
import os
import shutil
from pathlib import Path

from drawings import node, reading
from PIL import Image

import uiproof
from limit_trials.files import OTHERS
from limit_trials.generation import IMAGE
from limit_trials.kit import GIB, MIB, picture, put, run, studio, trial
from limit_trials.models import model

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/design"
SOURCE = ["--source", "prototype-home-7ec17c"]
WORDS, TREE = "A page's title; its description", "A tree from a model"
HOME = {"pageId": "home", "title": "Home", "description": "", "applicationPath": "game/home.html"}


def project(*pages, size=0):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    if pages:
        put("game/ui-pages.json", json.dumps(pages), size)


def discovering(*pages, size=0):
    project(*pages, size=size)
    return run("design", "discover", *SOURCE)


def many_pages(count):
    return [HOME | {"pageId": f"p{number}"} for number in range(count)]


trial("Declared pages", "count", 100, 100_000, "more than 100")(lambda count: discovering(*many_pages(count)))
trial(OTHERS, "design pages, bytes", 31 * MIB, GIB, "limit of")(lambda size: discovering(HOME, size=size))
trial(WORDS, "title, characters", 200, 10**7, "<= 200")(lambda n: discovering(HOME | {"title": "t" * n}))
trial(WORDS, "description, characters", 4000, 10**7, "<= 4000")(lambda n: discovering(HOME | {"description": "d" * n}))
trial("A page's extra images", "count", 5, 100_000, "<= 5")(
    lambda count: discovering(HOME | {"extraDesignAssetIds": [SOURCE[1]] * count})
)


@trial("Declared pages", "--pages, count", 100, 100_000, "limit is 100")
def given_pages(count):
    project()
    return run("design", "discover", *SOURCE, "--pages", put("pages.json", json.dumps(many_pages(count))))


@trial(IMAGE, "sprite, pixels a side", 5000, 20_000, "25,000,000 pixels")
def sprite_pixels(side):
    project()
    return run("design", "add", picture("a.png", side, side), "--kind", "sprite")


@trial(OTHERS, "font, bytes", 31 * MIB, GIB, "limit of")
def font_bytes(size):
    from fontTools.ttLib import TTFont

    project()
    font = TTFont("assets/fonts/fredoka.woff2")
    font.flavor = None
    font.save("a.ttf")
    os.truncate("a.ttf", size)
    return run("design", "add", "a.ttf", "--kind", "font")


@trial("A page's sprites", "count", 64, 500, "TOO_MANY_SPRITES")
def sprites(count):
    async def add():
        async with uiproof.Checker() as checker:
            for number in range(count - Path("uiproof-design.json").read_text().count('"sprite"')):
                Image.new("RGB", (8, 8), (number % 256, number // 256, 0)).save(f"s{number}.png")
                await checker.run("register_design_asset", path=f"s{number}.png", kind="sprite")

    project(HOME)
    asyncio.run(add())
    return run("design", "prepare", *SOURCE)


def recognising(nodes):
    project(HOME | {"spriteAssetIds": [], "fontAssetIds": []})
    run("design", "prepare", *SOURCE)
    script, named = model(reading([node("root", "container", [0, 0, 1280, 720], None), *nodes]))
    run("design", "recognize", *SOURCE, *named)
    return f"Told: {script.requests[-1]['messages'][-1]['content']}" if script.requests[1:] else "Taken"


def words(count):
    return [node(f"n{n}", "text", [n % 32 * 40, n // 32 % 36 * 20, 38, 18], text="Seed") for n in range(count - 1)]


trial(TREE, "nodes", 400, 100_000, "<= 400")(lambda count: recognising(words(count)))


@trial(TREE, "depth", 12, 390, "12 deep")
def tree_depth(depth):
    boxes = [node(f"n{n}", "container", [0, 0, 99, 99], f"n{n - 1}" if n else "root") for n in range(depth - 2)]
    return recognising([*boxes, node("leaf", "text", [0, 0, 90, 20], boxes[-1]["id"], text="Seed")])


@trial("A tree from the editor", "nodes", 1000, 15_000, "^400.*<= 1000", "^200")
def edited_tree(count):
    project()
    report = json.loads(run("design", "run", *SOURCE, "--model", "replay:garden.replay.jsonl", "--format", "json"))
    asset = {"asset_id": report["pages"][0]["uiAssetId"]}
    tree = [node("root", "container", [0, 0, 1280, 720], None), *words(count)]
    with studio() as client:
        revision = client.post("api/do/get_ui_state", json=asset).json()["state"]["revision"]
        answer = client.post("api/do/save_ui_tree", json=asset | {"tree": tree, "state_revision": revision})
    return f"{answer.status_code} {answer.text[:200]}"

"""A design project with one page, to drive through its tools."""

import json
from pathlib import Path

from conftest import write
from drawings import draw
from PIL import Image
from scripted import Script

EXAMPLE = Path(__file__).parents[1] / "examples/design"


def declared(page_id, path=None):
    return {
        "pageId": page_id,
        "title": page_id,
        "description": "A page",
        "applicationPath": path or f"game/{page_id}.html",
    }


class Design:
    def __init__(self, warm, serve):
        self.warm, self.serve = warm, serve
        self.tool("init_design")
        draw("home.png")
        Image.new("RGB", (20, 20), "#d04010").save("assets/船 1.png")
        self.source = self.add("home.png", "ui-prototype", page="home")
        self.sprite = self.add("assets/船 1.png", "sprite")
        self.font = self.add(EXAMPLE / "assets/fonts/fredoka.woff2", "font")
        self.declare(declared("home"))

    def tool(self, name, **arguments):
        return self.warm.run(self.warm.checker().run(name, **arguments))

    def add(self, path, kind, **more):
        return self.tool("register_design_asset", path=path, kind=kind, **more).data["id"]

    def declare(self, *pages):
        write({"game/ui-pages.json": json.dumps(pages, indent=1)})

    def add_shop(self, path=None):
        draw("shop.png", "#206040")
        self.add("shop.png", "ui-prototype", page="shop")
        self.declare(declared("home"), declared("shop", path))

    def __call__(self, operation, *replies, **arguments):
        if replies:
            self.script = Script(self.serve, *replies)
            arguments |= {"model": "openai-chat:scripted", "base_url": self.script.url}
        return self.tool("ui_workflow_run", operation=operation, sourceAssetId=self.source, **arguments)

    def resolve(self, **arguments):
        return self.tool("resolve_design_blocker", sourceAssetId=self.source, page="home", **arguments)


def standing(report):
    return [(each.stage, *(blocker.code for blocker in each.blockers)) for each in report.pages]


def is_unfinished(report):
    return not (report.completed or report.final_stage_route or report.receipt or list(Path().glob(".agent/*/*")))

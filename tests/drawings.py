"""A design image, and the answers of a model that reads it well."""

import json
import re

from PIL import Image, ImageDraw, ImageFont
from scripted import call


def draw(file, colour="#203a80"):
    picture = Image.new("RGB", (1000, 600), "#f0f4f8")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 1000, 90), fill=colour)
    pen.text((40, 24), "Harbour", "white", ImageFont.load_default(36))
    for number in range(6):
        pen.rectangle((40 + 150 * number, 200, 140 + 150 * number, 300), fill="#d04010")
    pen.rectangle((40, 420, 340, 500), fill=colour)
    picture.save(file)


def node(key, kind, box, parent="root", **more):
    return {"id": key, "kind": kind, "box": box, "parent": parent, **more}


def nodes(colour="#203a80"):
    return [
        node("root", "container", [0, 0, 1000, 600], None, background="#f0f4f8"),
        node("bar", "container", [0, 0, 1000, 90], background=colour, color="#ffffff", layout="row"),
        node("title", "text", [40, 24, 200, 44], "bar", text="Harbour", role="h1", fontSize=36),
        node("boats", "list", [40, 200, 850, 100], layout="grid"),
        *(
            node(f"boat{number}", "image", [40 + 150 * number, 200, 100, 100], "boats", label="Boat")
            for number in range(6)
        ),
        node(
            "sail",
            "button",
            [40, 420, 300, 80],
            text="Sail </script> `${1}`",
            action="setSail",
            background=colour,
            color="#ffffff",
        ),
    ]


def reading(listed=None, **more):
    return [call("submit", nodes=listed or nodes(), **more)]


def prompt_of(request):
    content = request["messages"][1]["content"]
    return content if isinstance(content, str) else content[0]["text"]


def reader(request, **binding):
    """Reads any page, and binds each item to the first asset on offer."""
    prompt = prompt_of(request)
    if "Items:" not in prompt:
        return reading(nodes("#206040" if "Page shop" in prompt else "#203a80"))
    items = [json.loads(item) for item in re.findall(r'^\d\. ("[^"]+")', prompt, re.MULTILINE)]
    offered = {item: re.search(rf"{item.partition(':')[0]}-[\w-]+", prompt)[0] for item in items}
    return [
        call(
            "submit", bindings=[{"item": item, "status": "Bound", "assetId": offered[item]} | binding for item in items]
        )
    ]

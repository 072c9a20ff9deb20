"""The pages that a design gives: merging, layout and the generated module."""

from pathlib import Path

import msgspec
import pytest
from conftest import page
from designing import Design, declared
from drawings import draw, node, nodes, reader, reading
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from scripted import KEY

from uiproof.workflows.design.layout import laid_out
from uiproof.workflows.design.lettering import is_one_line
from uiproof.workflows.design.sprites import margin_to_cut
from uiproof.workflows.design.tree import Node, Reading, Seen, merged


@pytest.fixture
def design(warm, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return Design(warm, serve)


def test_the_generated_page_is_real_dom_with_hooks_and_states(design, serve, tab):
    draw("asking.png", "#203a81")
    design.declare(declared("home") | {"extraDesignAssetIds": [design.add("asking.png", "ui-prototype")]})
    asking = [
        *nodes()[:2],
        nodes()[2] | {"text": "Leaving"},
        *nodes()[3:],
        node("name", "input", [500, 420, 200, 40], label="Name", action="rename"),
    ]
    assert design("run", reading(), reading(asking, state="asking"), reader).completed
    files = {f"/{path.as_posix()}": (200, "text/javascript", path.read_text()) for path in Path("ui").glob("*.js")}
    tab.goto(serve(files | {"/": page("")}).url)
    mount = "async () => { window.heard = []; window.ui = (await import('/ui/generated-home.js')).mount(document.body, { setSail: () => heard.push('sail'), rename: (_, value) => heard.push(value) }) }"
    tab.evaluate(mount)
    expect(tab.get_by_role("listitem")).to_have_count(6)
    expect(tab.get_by_role("list")).to_have_css("display", "grid")
    expect(tab.get_by_label("Name")).to_be_hidden()
    tab.get_by_role("button", name="Sail </script> `${1}`").click()
    tab.evaluate("ui.setState('asking')")
    tab.get_by_label("Name").fill("Ada")
    expect(tab.get_by_role("heading", level=1)).to_have_text("Leaving")
    assert tab.evaluate("heard") == ["sail", "Ada"]


def test_a_scrolled_image_adds_to_the_page():
    root, bar = Seen("root", "container", [0, 0, 100, 100]), Seen("bar", "text", [0, 0, 100, 10], "root", text="Top")
    first = Reading([root, bar, Seen("a", "text", [0, 70, 50, 10], "root", text="A")])
    second = Reading(
        [
            root,
            bar,
            Seen("a", "text", [0, 20, 50, 10], "root", text="A"),
            Seen("b", "text", [0, 80, 50, 10], "root", text="B"),
        ],
        44,
    )
    assert [(each.id, each.box[1], each.box[3], each.states) for each in merged([first, second])] == [
        ("root", 0, 140, []),
        ("bar", 0, 10, []),
        ("a", 70, 10, []),
        ("b", 130, 10, []),
    ]


@given(st.lists(st.lists(st.integers(1, 60).map(lambda n: n * 10), min_size=4, max_size=4), min_size=1, max_size=9))
def test_rows_and_columns_put_every_box_where_it_was(boxes):
    def placed(part, corner):
        yield from [(part.node.id, corner)] if part.node else []
        edge = list(corner)
        for each in part.parts:
            start = [a + b for a, b in zip(edge, each.offset, strict=True)]
            yield from placed(each, start)
            if (axis := {"row": 0, "column": 1}.get(part.flow)) is not None:
                edge[axis] = start[axis] + each.box[axis + 2]

    tree = [
        Node("root", "container", [0, 0, 1200, 1200]),
        *(Node(f"n{n}", "image", box, "root") for n, box in enumerate(boxes)),
    ]
    assert dict(placed(laid_out(tree), [0, 0])) == {each.id: each.box[:2] for each in tree}


@pytest.mark.parametrize(("text", "one_line"), [("Go", True), ("Oh I do like to be beside the seaside", False)])
def test_a_tall_button_wraps_only_a_text_that_is_too_long_for_it(text, one_line):
    assert (
        is_one_line(msgspec.convert(node("link", "button", [0, 0, 110, 72], text=text, fontSize=16), Node)) == one_line
    )


@pytest.mark.parametrize(("box", "margin"), [([50, 50, 100, 100], None), ([70, 70, 60, 60], [20] * 4)])
def test_a_sprite_loses_its_margin_only_where_the_box_is_of_its_artwork(box, margin):
    sprite, design = Image.new("RGBA", (100, 100)), Image.new("RGB", (200, 200), "white")
    ImageDraw.Draw(sprite).ellipse((20, 20, 79, 79), "#d04010")
    design.paste(sprite, (50, 50), sprite)
    sprite.save("disc.png")
    assert margin_to_cut(Path("disc.png").read_bytes(), design, box) == (margin and pytest.approx(margin))

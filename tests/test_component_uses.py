"""A component in an ordinary Vite app, in the preview, and over MCP."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import write
from mcp import MCPError
from playwright.sync_api import expect
from test_mcp import talk
from vue import DOT, WIDTH, replace, sfc

from uiproof.toolchain import install

CARD = sfc(
    '<div class="card p-4" :style="{ width: width + `px` }"><h2>😀 {{ title }}</h2><Badge /><AssetImage name="a/dot.svg" class="w-4" />{{ rows.length }} rows<slot /></div>',
    '/* 😀 */ import Badge from "@workspace-components/Badge/v/1"; import AssetImage from "@runtime-kit/AssetImage.v1";'
    'import { useMock } from "@runtime-kit/useMock.v1"; defineProps(["title", "width"]); const rows = useMock("rows", []);',
    '@reference "tailwindcss"; .card { @apply bg-primary }',
)
SCHEMA = {
    "props": WIDTH | {"title": {"type": "string", "label": "<b>Title</b>", "default": "Sales"}},
    "mocks": {"rows": {"default": [1, 2]}},
    "presets": [
        {
            "key": "q",
            "label": "Quarter",
            "props": {"title": "Q3"},
            "slots": {"default": [{"type": "html", "value": "<i>Note</i>"}]},
        }
    ],
}


@pytest.fixture
def card(tool):
    write({"assets/a/dot.svg": DOT})
    badge = sfc('<Icon name="star" label="Star" />', 'import Icon from "@runtime-kit/Icon.v1";')
    tool("create_component", import_name="Badge", type="atomic", source=badge)
    tool("publish_component", component="Badge")
    assert (
        tool("create_component", import_name="Card", type="content", source=CARD, preview_schema=SCHEMA).status
        == "passed"
    )


def test_an_export_works_in_an_ordinary_vite_app(tool, card, serve, tab):
    assert tool("export_component", component="Card", out="app/card").data["exported"]
    write(
        {
            "app/vite.config.mjs": 'import vue from "@vitejs/plugin-vue"; export default { plugins: [vue()] };',
            "app/index.html": '<meta charset="utf-8"><h1>Host</h1><div id="app"></div><script type="module" src="/main.js"></script>',
            "app/main.js": 'import { createApp, h } from "vue"; import Card from "./card"; createApp(() => h(Card, { title: "Mine", width: 250 }, () => "Slot")).mount("#app");',
        }
    )
    Path("app/node_modules").symlink_to(install.packages() / "node_modules")
    subprocess.run(
        [install.node(), "node_modules/vite/bin/vite.js", "build", "--configLoader", "native"], cwd="app", check=True
    )
    kinds = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
    server = serve(
        {
            f"/{path.relative_to('app/dist')}": (200, kinds[path.suffix], path.read_text())
            for path in Path("app/dist").rglob("*.*")
        }
    )
    tab.goto(f"{server.url}/index.html")
    expect(tab.locator(".card")).to_have_text("😀 Mine2 rowsSlot")
    for selector, name, value in [
        (".card", "background-color", "rgb(36, 87, 214)"),
        (".card", "padding-top", "16px"),
        (".card", "width", "250px"),
        ("h2", "font-size", "16px"),
        ("h1", "font-size", "32px"),
    ]:
        expect(tab.locator(selector)).to_have_css(name, value)
    assert tab.locator("img").evaluate("(image) => image.decode().then(() => true)")
    expect(tab.get_by_label("Star")).to_be_visible()


def test_the_preview_has_live_controls_and_follows_the_source(card, tab):
    command = [sys.executable, "-m", "uiproof", "component", "preview", "Card", "--no-open"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            tab.goto(re.search(r"http\S+", server.stderr.readline())[0])
            shown = tab.frame_locator("iframe").locator(".card")
            expect(shown).to_contain_text("Sales2 rows")
            tab.get_by_role("button", name="Quarter").click()
            expect(shown).to_contain_text("Q32 rowsNote")
            tab.get_by_label("<b>Title</b>").fill("Typed")
            tab.get_by_label("rows").fill("[1, 2, 3]")
            expect(shown).to_contain_text("Typed3 rows")
            tab.get_by_label("rows").fill("null")
            expect(tab.get_by_role("alert")).to_contain_text("TypeError")
            write({"components/Card/index.vue": CARD.replace("}} rows", "+ }} rows")})
            expect(tab.get_by_role("alert")).to_contain_text("index.vue:5:")
            write({"components/Card/index.vue": CARD.replace("}} rows", "}} lines")})
            expect(shown).to_contain_text("2 lines")
            expect(tab.get_by_role("alert")).to_be_hidden()
        finally:
            server.terminate()


def test_an_agent_writes_through_the_gate_and_is_told_how_it_works(tool):
    async def conversation(client, say):
        tools = {each.name: each for each in (await client.list_tools()).tools}
        writes = ["create_component", "apply_component_edits", "update_component", "create_page", "apply_page_edits"]
        assert all("no need for validate_entity" in tools[name].description for name in writes)
        said = tools["validate_entity"].description
        assert all(
            words in said
            for words in (
                "write nothing",
                "diagnose",
                "before a large change",
                "candidate schema",
                "warning",
                "no need to call it before a write",
            )
        )
        for words in (
            "code, message, location and profile",
            "detail=true",
            "For unavailable, do not change the candidate",
            "passed_with_warnings, the write has happened",
        ):
            assert words in client.instructions
        assert not [
            name
            for each in tools.values()
            for name in each.input_schema["properties"]
            if name in ("render", "no_render", "workspace", "out") and (each.name, name) != ("build", "out")
        ]
        assert "out of reach" in await say("build", brief="A tally", out="../app")
        refused = json.loads(await say("create_component", import_name="A", type="atomic", source=sfc("<p>")))
        assert (refused["success"], refused["applied"], refused["operation"], refused["component"]) == (
            True,
            False,
            "create_component",
            None,
        )
        assert json.loads(await say("create_component", import_name="A", type="atomic", source=sfc()))["applied"]
        assert json.loads(await say("apply_component_edits", component="A", edits=[replace("Hello", "Bye")]))["applied"]
        assert (await say("validate_entity", component="A")).startswith("Result: passed\n")
        assert "<p>Bye</p>" in await say("get_component", component="A")
        assert (await say("get_component", component="B")).startswith("ERROR There is no component")
        with pytest.raises(MCPError, match="There is no tool"):
            await say("export_component", component="A", out="..")

    talk(conversation)


def test_a_workspace_above_the_servers_folder_is_out_of_reach(tool):
    async def conversation(client, say):
        assert len((await client.list_tools()).tools) == 6
        assert "no component workspace here" in await say("list_components")

    talk(conversation, folder="assets")

"""Contract, compile and render."""

import json
from pathlib import Path

import pytest
from conftest import write
from vue import DOT, WIDTH, found, set_policy, sfc, verdict_on

PRIVATE = "private-words"


@pytest.fixture
def judge(tool):
    return lambda *arguments, **options: verdict_on(tool, *arguments, **options)


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ([], "must be a JSON object"),
        ('{"props": {,}}', "not JSON"),
        ({"prop": {}}, "unknown field `prop`"),
        ({"props": {"a": {"type": "string"}, "title": {"type": "text"}}}, '$.props["title"].type'),
        ({"props": {"role": {"type": "select"}}}, "has no options"),
        ({"slots": {"default": {"default": [{"type": "image"}]}}}, "malformed"),
        ({"presets": [{"key": "a"}, {"key": "a"}]}, "Two presets"),
        ('{"mocks": {"a": {"default": ' + "[" * 5000 + "]" * 5000 + "}}}", "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_schema_is_named(judge, schema, words):
    verdict = judge(sfc(), schema)
    assert (found(verdict), words in verdict.text()) == ([("error", "PREVIEW_SCHEMA_INVALID", None)], True)
    assert verdict.stages == {"contract": "failed", "compile": "skipped", "render": "skipped"}


@pytest.mark.parametrize(
    ("name", "valid"),
    [("width", True), ("max_height", True), ("containerWidth", True), ("aspect_ratio", True), ("size", False)],
)
def test_a_content_component_declares_a_size_prop(judge, name, valid):
    assert judge(sfc(), {"props": {name: {"type": "number"}}}, "内容组件", no_render=True).valid == valid


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (sfc(script='import dayjs from "dayjs";'), 2),
        (sfc(script='import text from "../private.txt?raw";'), 2),
        (sfc(script='import Icon from "@runtime-kit/Icon";'), 2),
        (sfc(script='import Card from "@workspace-components/Card/v/1";'), 2),
        (sfc(script='import type { A } from "./types";'), 2),
        (sfc(script="const later = () => import(`node:fs`);"), 2),
        (sfc(script="const later = (name) => import(name);"), 2),
        (sfc(script='const all = import.meta.glob("../*");'), 2),
        (sfc(script='const url = new URL("../private.txt", import.meta.url);'), 2),
        (sfc(script='const fs = require("fs");'), 2),
        (sfc(script='import useAsset from "@runtime-kit/useAsset.v1"; useAsset("../private.txt");'), 2),
        (sfc('<asset-image name="none.png" />', 'import AssetImage from "@runtime-kit/AssetImage.v1";'), 5),
        (sfc('<img src="../private.txt">'), 5),
        (sfc("<p @click=\"import('./a.js')\">Hi</p>"), 5),
        (sfc(style='@import "../private.txt";'), 8),
        (sfc(style="@import url(https://fonts.example/a.css);"), 8),
        (sfc(style='@plugin "./plugin.js";'), 8),
        (sfc(style='@config "./plugin.js";'), 8),
        (sfc(style="p { background: url(../private.txt) }"), 8),
        (sfc(style='.a { composes: b from "../private.txt" }'), 8),
        ('<template><p>Hi</p></template>\n<script>\nexport * from "lodash";\n</script>', 3),
        ('<template><p>Hi</p></template>\n<script src="./plugin.js"></script>', 2),
        ('<template><p>Hi</p></template>\n<style src="../private.txt"></style>', 2),
    ],
    ids=range(23),
)
def test_the_import_boundary_is_found_by_a_parser(judge, source, line):
    assert found(judge(source)) == [("error", "DEPENDENCY_INVALID", line)]


def test_what_only_looks_like_an_import_is_none(judge):
    script = '/* import a from "a" */ const text = \'import b from "b"\'; const mode = import.meta.env.MODE;'
    style = '/* @import "c"; */ p::after { content: "url(d.png)"; background: url("data:image/gif;base64,R0lGODlhAQABAAAAACw=") }'
    assert found(judge(sfc("<p>{{ text }} {{ mode }}</p>", script, style))) == []


def test_compiling_reads_nothing_else_and_runs_nothing(judge, project):
    write({"map.json": PRIVATE, "postcss.config.js": "throw 1", "tsconfig.json": "{"})
    style = f"p {{ color: red }}\n/*# sourceMappingURL={project}/map.json */"
    verdict = judge(sfc(script="while (true) {} throw new Error(process.exit())", style=style), no_render=True)
    assert (verdict.status, verdict.stages) == (
        "passed",
        {"contract": "passed", "compile": "passed", "render": "skipped"},
    )


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (sfc(script="const a: number = ;"), 2),
        (sfc(script="const a = 1;\nconst b = 2;\nexport const c = 3;"), 4),
        (sfc(script='import { reff } from "vue"; reff(1);'), 2),
        (sfc(script="const a = 1; a = 2;"), 2),
        (sfc("<p>{{ 1 + }}</p>"), 5),
        (sfc("<div><p>Hi</div>"), 5),
        (sfc("<p v-else>Hi</p>"), 5),
        (sfc(style="p { color: red"), 8),
        (sfc(style='@reference "tailwindcss";\np { @apply bg-nowhere }'), 9),
        (sfc(style="p { color: red }").replace("scoped", 'lang="scss"'), 7),
        ("<template>\n<p v-else>Hi</p>\n</template>\n<script>export default {}</script>", 2),
    ],
    ids=range(11),
)
def test_a_compile_error_has_its_true_line(judge, project, source, line):
    verdict = judge(source)
    assert (found(verdict), verdict.stages["compile"]) == ([("error", "COMPILE_FAILED", line)], "failed")
    assert (str(project) in verdict.to_json(), "../" in verdict.to_json()) == (False, False)


def test_a_compile_warning_does_not_fail(judge):
    assert found(judge(sfc(script='eval("1");'))) == [("warning", "COMPILE_WARNING", 2)]


def test_an_allowed_package_comes_from_the_workspace_alone(judge, project):
    source = sfc("<p class=loud>{{ shout('hi') }}</p>", 'import { shout } from "shout"; import "shout/a.css";')
    set_policy("allow = []", 'allow = ["shout"]')
    assert (judge(source).status, "npm install shout" in judge(source).text()) == ("unavailable", True)
    package = {
        "package.json": '{"name": "shout", "version": "1.0.0"}',
        "index.js": "exports.shout = (text) => text.toUpperCase()",
        "a.css": ".loud { height: 77px }",
    }
    write({f"node_modules/shout/{name}": text for name, text in package.items()})
    verdict = judge(source)
    assert (found(verdict), verdict.scenarios[0]["root_size"][1]) == ([], 77)
    write({"private.js": f"throw '{PRIVATE}'", "node_modules/shout/out.js": 'import "../../private.js"'})
    verdict = judge(sfc(script='import "shout/out.js";'))
    assert (verdict.stages["compile"], PRIVATE in verdict.to_json()) == ("failed", False)


ROWS = '<p v-for="n in 9" :key="n">Row {{ n }}</p>'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (sfc(script="const a: any = null; a.b;"), [("error", "JS_ERROR", 2)]),
        (sfc("<p>{{ a.b.c }}</p>", "const a: any = {};"), [("error", "JS_ERROR", 5)]),
        (sfc(script='setTimeout(() => Promise.reject(new Error("late")), 2000);'), [("error", "JS_ERROR", 2)]),
        (sfc(script="await new Promise(() => {});"), [("error", "NOT_READY", None)]),
        (sfc("<p>Hi <Badge /></p>"), [("error", "VUE_WARNING", 5)]),
        (sfc("<p>Hi {{ nobody }}</p>"), [("warning", "VUE_WARNING", 5)]),
        (sfc(script='console.error("Hm");'), [("warning", "CONSOLE_ERROR", 2)]),
        (sfc("<p v-if=false>Hi</p>"), [("error", "ROOT_INVISIBLE", None)]),
        (sfc("<div></div>"), [("error", "ROOT_INVISIBLE", 5)]),
        (sfc('<p class="opacity-0">Hi</p>'), [("error", "ROOT_INVISIBLE", 5)]),
        (sfc('<p class="h-0 overflow-hidden">Hi</p>'), [("error", "ROOT_INVISIBLE", 5)]),
        (sfc('<p class="absolute -left-[3000px]">Hi</p>'), [("error", "OUTSIDE_FRAME", 5)]),
        (sfc('<p class="w-[1300px] bg-surface">Hi</p>'), [("warning", "OVERFLOW", 5)]),
        (sfc(f'<div class="h-10">\n{ROWS}</div>'), [("warning", "OVERFLOW", 6)]),
        (sfc(f'<div class="h-10 overflow-hidden">{ROWS}</div>'), [("warning", "CONTENT_CLIPPED", 5)]),
        (
            sfc(
                '<AssetImage :name="`no` + `ne.png`" alt="A" />', 'import AssetImage from "@runtime-kit/AssetImage.v1";'
            ),
            [("error", "RESOURCE_FAILED", None)],
        ),
        (sfc(f'<div class="h-10 overflow-auto">{ROWS}</div>'), []),
        (sfc('<div class="border-b" />'), []),
        (sfc('<div class="size-6 animate-spin rounded-full border-2"><span class="sr-only">Loading</span></div>'), []),
        (sfc('<Teleport to="body"><p class="fixed right-2 bottom-2">Saved</p></Teleport>'), []),
        (sfc('<p class="relative w-20">Menu<b class="absolute top-20 w-60 bg-surface">Item</b></p>'), []),
        (sfc('<div class="h-full bg-primary" />'), []),
        (sfc("<p>{{ text }}</p>", 'const text = await new Promise((done) => setTimeout(done, 3000, "Late"));'), []),
        (sfc("Only text"), []),
        (
            sfc(
                '<p class="w-40 overflow-hidden"><b>News</b></p>',
                style="b { display: block; padding-left: 100%; animation: m 9s linear infinite } @keyframes m { to { translate: -100% } }",
            ),
            [],
        ),
        (sfc('<a href="#main" class="sr-only focus:not-sr-only">Skip to content</a>'), []),
        (sfc('<a href="#main" class="sr-only">Skip to content</a>'), [("error", "ROOT_INVISIBLE", 5)]),
        (
            sfc(
                '<i class="relative inline-block">Help<b class="absolute bottom-20 -left-24 whitespace-nowrap">More about this</b></i>'
            ),
            [],
        ),
        (
            sfc(
                "<p v-if=open>Saved</p>",
                'import { ref } from "vue"; const open = ref(true); setTimeout(() => (open.value = false), 3000);',
            ),
            [("warning", "ROOT_INVISIBLE", None)],
        ),
        (sfc('<p class="bg-brand text-white">Save</p>'), [("warning", "ROOT_INVISIBLE", 5)]),
        (sfc("<p>Total {{ 0 / 0 }}</p>"), [("warning", "PLACEHOLDER_TEXT", 5)]),
        (sfc('<svg><path :d="`M0 ${0 / 0}`" /></svg>'), [("warning", "PLACEHOLDER_TEXT", 5)]),
        (sfc('<button v-if="1" @click="sav">Save</button>', "function save() {}"), [("warning", "COMPILE_WARNING", 5)]),
        (sfc('<Icon name="cart" />', 'import Icon from "@runtime-kit/Icon.v1";'), [("error", "JS_ERROR", 5)]),
    ],
    ids=range(34),
)
def test_what_rendering_finds(judge, source, expected):
    assert found(judge(source)) == expected


def test_a_component_that_never_yields_is_at_fault(warm):
    write({"A.vue": sfc(script="while (true) {}")})
    (verdict,) = warm.run(warm.checker(timeout=2).run("check_component", target="A.vue")).results
    assert [each[:2] for each in found(verdict)] == [("error", "PAGE_UNRESPONSIVE")]


def test_no_request_leaves_a_component(warm, serve):
    server = serve({"/a.png": "no"})
    write({"A.vue": sfc(f'<p>Hi<img alt="" src="{server.url}/a.png"></p>')})
    (verdict,) = warm.run(warm.checker(offline=False).run("check_component", target="A.vue")).results
    assert (found(verdict), server.requests) == ([("warning", "REQUEST_BLOCKED", None)], [])


def test_each_preset_is_mounted_afresh_and_one_cause_is_listed_once(judge):
    source = (
        "<script>\nlet mounts = 0;\n</script>\n<script setup>\nconst props = defineProps({ n: Number });\n"
        'if (mounts++ || window.seen || localStorage.seen) throw new Error("shared");\nwindow.seen = localStorage.seen = 1;\n'
        'if (props.n > 7) throw new Error("large");\n</script>\n<template><p>{{ n }}</p></template>'
    )
    presets = [{"key": f"p{number}", "props": {"n": n}} for number, n in enumerate([0, 1, 1, *range(2, 13)])]
    verdict = judge(source, {"props": {"n": {"type": "number", "default": 0}}, "presets": presets})
    assert found(verdict) == [("error", "JS_ERROR", 8), ("warning", "PREVIEW_SCHEMA_INVALID", None)]
    assert (verdict.errors[0].scenario_key, verdict.errors[0].facts["scenarios"]) == (
        "preset:p9",
        ["preset:p9", "preset:p10", "preset:p11"],
    )
    assert ([each["status"] for each in verdict.scenarios], verdict.warnings[0].facts) == (
        ["passed"] * 8 + ["failed"] * 3,
        {"unchecked_presets": 2},
    )


@pytest.mark.parametrize(
    ("name", "kind", "style", "expected"),
    [
        ("width", "number", "{ width: width + 'px' }", []),
        ("width", "string", "{ width }", []),
        ("maxHeight", "number", "{ maxHeight: maxHeight + 'px', overflow: 'auto' }", []),
        ("aspectRatio", "string", "{ aspectRatio }", []),
        ("width", "number", "{ width }", [("warning", "SIZE_IGNORED", None)]),
        ("height", "number", "{ width: height + 'px' }", [("warning", "SIZE_IGNORED", None)]),
    ],
)
def test_a_content_component_follows_its_size_props(judge, name, kind, style, expected):
    source = sfc(f'<p :style="{style}">Hi</p>', f"defineProps(['{name}']);")
    assert found(judge(source, {"props": {name: {"type": kind}}}, "content")) == expected


@pytest.mark.parametrize(("shown", "expected"), [("title", []), ("copy", [("warning", "STATE_LEFT_OVER", None)])])
def test_a_prop_that_is_copied_once_leaves_old_content(judge, shown, expected):
    source = sfc(
        f"<p>{{{{ {shown} }}}}</p><p>{{{{ Math.random() }}}}</p>",
        "const props = defineProps(['title']); const copy = props.title;",
    )
    schema = {
        "props": {"title": {"type": "string", "default": "First"}},
        "presets": [{"key": "b", "props": {"title": "Second"}}],
    }
    assert found(judge(source, schema)) == expected


def test_a_page_component_is_judged_on_the_canvas(judge):
    kit = 'import PageContainer from "@runtime-kit/PageContainer.v1";'
    assert found(judge(sfc('<PageContainer :padding="64"><h1>Agenda</h1></PageContainer>', kit), None, "page")) == []
    verdict = judge(sfc('<div class="h-[1200px] w-screen bg-surface">Agenda</div>'), None, "page")
    assert (found(verdict), verdict.warnings[0].facts["overflow_px"]) == (
        [("warning", "EXCEEDS_CANVAS", 5)],
        {"left": 0, "top": 0, "right": 0, "bottom": 120},
    )


def test_the_owner_can_ask_for_several_font_sizes(judge):
    set_policy("[16]", "[16, 24]")
    verdict = judge(sfc('<p class="w-[50rem] bg-surface">Hi</p>'))
    assert [each.profile_key for each in verdict.diagnostics] == ["component-atomic-font24.v1"]


def test_text_in_a_schema_or_a_theme_stays_text(judge):
    nasty = "</script></style><script>throw 1</script>$css"
    schema = {
        "props": WIDTH | {"text": {"type": "string", "default": nasty}},
        "slots": {"default": {"default": [{"type": "text", "value": nasty}]}},
    }
    source = sfc(
        '<p :style="{ width: width + `px` }">{{ text }}<slot /></p>',
        "defineProps(['text', 'width']);",
        'p::after { content: "</\\73tyle>" }',
    )
    assert judge(source, schema, "content").valid
    write(
        {
            "themes/default.json": json.dumps(
                {"format_version": 1, "colors": {"primary": 'red; } @plugin "./a.js"; a {'}}
            )
        }
    )
    with pytest.raises(ValueError, match="json is damaged"):
        judge(source)


def test_every_part_of_the_kit_renders(judge, tool):
    write({"assets/标志 1.svg": DOT})
    kit = tool("list_components").data["kit"]
    imports = " ".join(f'import {path.split("/")[1][:-3]} from "{path}";' for path in kit)
    icons = kit["@runtime-kit/Icon.v1"].partition("Names: ")[2].rstrip(".").split()
    script = f"{imports} const url = useAsset('标志 1.svg'), rows = useMock('rows', []); if (useTheme().colors.primary !== '#2457d6' || usePageSize().width !== 1920) throw 1;"
    template = (
        f'<PageContainer><Icon v-for="name in {icons}" :key="name" :name="name" /><img :src="url" alt="" width="9">'
        '<AssetImage name="标志 1.svg" class="w-4" /><DataTable :columns="[{ key: `a` }]" :rows="rows" /></PageContainer>'
    )
    verdict = judge(sfc(template, script), {"mocks": {"rows": {"default": [{"a": 1}]}}}, "page")
    assert (found(verdict), verdict.assets) == ([], ["标志 1.svg"])
    assert (
        len(icons)
        == Path(__file__)
        .parents[1]
        .joinpath("src/uiproof/workflows/component/kit_files/Icon.v1.vue")
        .read_text()
        .count(': "M')
        + 2
    )


def test_names_that_the_source_does_not_use_are_warned_of(judge):
    source = sfc('<p>{{ longTitle }} Hi<slot name="footer" /></p>', "defineProps(['longTitle']);")
    props = {name: {"type": "string"} for name in ("long-title", "class", "heading")}
    verdict = judge(
        source,
        {
            "props": props,
            "slots": {"footer": {}, "foot": {}},
            "mocks": {"rows": {}},
            "presets": [{"key": "a", "props": {"titel": "A"}}],
        },
    )
    assert [each.message.split('"')[1] for each in verdict.warnings] == ["heading", "titel", "foot", "rows"]

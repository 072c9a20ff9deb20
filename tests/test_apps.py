"""Vite projects, built by their own packages."""

import asyncio
import json
import re
from pathlib import Path

import apps
import pytest
from apps import REACT, SVELTE, VUE, edit
from conftest import cli, codes, page, place, write
from scripted import call

import uiproof
from uiproof.operations import Check, Host
from uiproof.workspace.tags import TRACE, tags_in, traced


def run(warm, target=".", **arguments):
    return warm.run(warm.checker().run("check", targets=[target], **arguments))


def names(report):
    return [verdict.target.name for verdict in report.results]


def test_the_source_is_built_its_links_are_followed_and_nothing_is_written(warm):
    apps.make({**REACT, "dist/index.html": page("<p style='width: 900px'>Stale")})
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    report = run(warm)
    assert names(report) == ["index.html", "index.html /orders/open"] and report.status == "passed"
    assert report.results[0].stages == {"contract": "passed", "compile": "passed", "render": "passed"}
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert codes(warm.check("dist")) == ["PAGE_OVERFLOW"]
    edit("src/Home.tsx", "Fresh", "Warm")
    assert run(warm).results[0].target.candidate_hash != report.results[0].target.candidate_hash


def test_hash_routes_under_a_base_in_a_folder_with_spaces(warm):
    apps.make(VUE, "网 店")
    edit("网 店/src/Cart.vue", 'class="total"', 'class="total" style="width: 500px"')
    assert names(run(warm)) == ["网 店/index.html", "网 店/index.html /#/cart"]
    # Written as a path, it would show the home page.
    for route in ("/cart", "#/cart", "/shop/#/cart"):
        (verdict,) = run(warm, "网 店", routes=[route]).results
        assert (verdict.target.file, place(verdict.errors[0])) == ("网 店/index.html", "网 店/src/Cart.vue:7:27")


WIDE, THROWS, UNBUILT = "PAGE_OVERFLOW", "JS_ERROR", "BUILD_FAILED"
FAULTS = [
    (REACT, "src/Home.tsx", '"mt-2"', '"mt-2 w-[600px]"', WIDE, "10:29"),
    (REACT, "src/Home.tsx", '"note"', '"note" style={{ color: "#111", minWidth: 500 }}', WIDE, "11:51"),
    (REACT, "src/index.css", "#222;", "#222;\n  @apply w-160;", WIDE, "5:3"),
    (REACT, "src/Orders.module.css", "8px;", "8px;\n  width: 500px;", WIDE, "3:3"),
    (REACT, "src/Orders.tsx", "order.item", "order.thing", THROWS, "8:62"),
    (REACT, "src/Home.tsx", "/logo.svg", "/logos.svg", "RESOURCE_FAILED", "5:37"),
    (REACT, "src/Home.tsx", "</h1>", "</h2>", UNBUILT, "8:46"),
    (REACT, "src/Home.tsx", '"react"', '"preact/hooks"', UNBUILT, "1:27"),
    (REACT, "src/index.css", "color: #222", "@apply nonsense-9", UNBUILT, "4:10"),
    (VUE, "src/Home.vue", "tools.$gap;", "0;\n    width: tools.$gap * 70;", WIDE, "15:5"),
    (VUE, "src/styles/_tools.scss", "padding: $gap", "min-width: $gap * 60", WIDE, "4:3"),
    (VUE, "src/Cart.vue", "{{ total }}", "{{ cart.sum.toFixed(2) }}", THROWS, "7:32"),
    (VUE, "src/Home.vue", "tools.$gap", "tools.$gaps", UNBUILT, "14:13"),
    (VUE, "src/styles/_tools.scss", "padding: $gap", "padding: $gaps", UNBUILT, "4:12"),
    # Only the minifier refuses this.
    (VUE, "src/Cart.vue", "</template>", "</template>\n<style>\np {\n  *zoom: 1;\n}\n</style>", UNBUILT, "11:3"),
    (SVELTE, "src/App.svelte", "padding: 8px", "width: 500px", WIDE, "13:5"),
    (SVELTE, "src/App.svelte", "{loaf.name}", "{loaf.kind.name}", THROWS, "7:27"),
]


@pytest.mark.parametrize("files, file, old, new, code, at", FAULTS, ids=[f"{each[1]} {each[4]}" for each in FAULTS])
def test_a_fault_is_located_in_the_file_that_the_user_edits(warm, files, file, old, new, code, at):
    apps.make(files)
    edit(file, old, new)
    verdict = warm.check(".")
    assert (verdict.errors[0].code, place(verdict.errors[0])) == (code, f"{file}:{at}")
    assert (verdict.errors[0].stage == "compile") == (verdict.stages["render"] == "skipped") == (code == UNBUILT)
    assert str(Path.cwd()) not in verdict.to_json()
    if "w-[600px]" in new:
        assert verdict.errors[0].facts["class"] == "w-[600px]" and "class `w-[600px]`" in verdict.text()


def test_sources_with_a_mark_and_windows_line_ends_give_the_same_place(warm):
    apps.make({name: text.replace("\n", "\r\n") for name, text in VUE.items()})
    Path("src/Home.vue").write_bytes(
        b"\xef\xbb\xbf" + Path("src/Home.vue").read_bytes().replace(b"margin: tools.$gap", b"width: 600px")
    )
    assert place(warm.check(".").errors[0]) == "src/Home.vue:14:5"


def test_a_utility_of_a_plain_page_is_located_at_its_use(check):
    sheet = "/*! tailwindcss v4.1.0 */\n.w-160 { width: 40rem }\n.p-2 { padding: 8px }"
    verdict = check(page('<link rel="stylesheet" href="out.css">\n<p class="p-2 w-160">Wide</p>'), {"out.css": sheet})
    assert (place(verdict.errors[0]), verdict.errors[0].facts["class"]) == ("index.html:8:15", "w-160")


def test_missing_packages_are_unavailable_with_the_command(warm):
    apps.make({**SVELTE, "pnpm-lock.yaml": ""}, "web", installed=False)
    verdict = warm.check("web")
    assert (verdict.status, codes(verdict)) == ("unavailable", ["PACKAGES_MISSING"])
    assert verdict.errors[0].suggestion == "Run `pnpm install` in web."
    apps.make(SVELTE)
    edit("package.json", '"vite":', '"left-pad": "1", "vite":')
    edit("src/main.js", "import App", 'import "left-pad";\nimport App')
    assert codes(warm.check("index.html")) == ["PACKAGES_MISSING"]


def test_routes_are_limited_and_a_backend_is_no_fault_of_the_page(warm):
    links = [f"/loaves/{n}" for n in range(9)] + ["/a", "/b", "/c", "/logout", "/menu.pdf", "/auth/start"]
    script = f"""document.body.innerHTML = {json.dumps(links)}.map((to) => `<p><a href="${{to}}">${{to}}</a>`).join("");
if (location.pathname === "/a") fetch("/auth/me").then((answer) => answer.json());"""
    config = 'export default { server: { proxy: { "/auth": "http://127.0.0.1:9" } } };'
    apps.make({"index.html": apps.INDEX % "main.js", "src/main.js": script, "vite.config.js": config})
    write({"uiproof.toml": "max_routes = 5"})
    report = json.loads(cli("check", ".", "--format", "json").stdout)
    routes = {each["target"]["name"].removeprefix("index.html"): each["status"] for each in report["results"]}
    assert list(routes) == ["", " /loaves/0", " /loaves/1", " /a", " /b"] and routes[" /a"] == "unavailable"
    assert report["summary"].endswith("8 routes not judged (alike, or past the limit)")
    write({"uiproof.toml": 'routes = ["/c"]'})
    assert cli("check", ".").stdout.startswith("index.html /c: passed")


def test_a_baseline_is_built_from_its_own_sources_with_todays_ignored_ones(warm):
    apps.make({**REACT, "src/generated/size.ts": "export const wide = 700;", ".env.local": "VITE_NAME=Rye"})
    edit(".gitignore", "dist", "generated\n*.local")
    edit(
        "src/Orders.tsx",
        "const orders",
        'import { wide } from "./generated/size";\nimport.meta.env.VITE_NAME.length.toFixed();\nconst orders',
    )
    edit("src/Orders.tsx", "<ul ", "<ul style={{ width: wide }} ")
    apps.commit()
    edit("src/Home.tsx", '"mt-2"', '"mt-2 w-160"')
    home, orders = run(warm, baseline="HEAD").results
    assert (codes(home), home.old_errors, orders.status, orders.old_errors) == ([WIDE], 0, "passed", 1)


def test_a_workspaces_package_is_source_too(warm):
    apps.make(SVELTE, "web")
    write({"shared/size.js": "export const width = 100;", "package.json": "{}"})
    edit("web/src/App.svelte", "<script>", '<script>\n  import { width } from "../../shared/size.js";')
    edit("web/src/App.svelte", "<main>", '<main style="width: {width}px">')
    apps.commit()
    edit("shared/size.js", "100", "900")
    (verdict,) = run(warm, "web", baseline="HEAD").results
    assert (codes(verdict), verdict.summary) == ([WIDE], "failed (1 error)")


def test_watching_builds_again(warm):
    apps.make(SVELTE)

    async def statuses():
        reports = Check(targets=["."]).watch(warm.checker(), Host())
        first = await anext(reports)
        edit("src/App.svelte", "padding: 8px", "width: 500px")
        return first.status, (await asyncio.wait_for(anext(reports), 60)).status

    assert warm.run(statuses()) == ("passed", "failed")


REPAIRS = [
    (REACT, "src/Home.tsx", '"mt-2"', '"mt-2 w-[600px]"', 'max-w-full">Fresh'),
    (REACT, "src/Orders.module.css", "8px;", "8px;\n  width: 500px;", "max-width: 100%"),
    (VUE, "src/Home.vue", "margin: tools.$gap;", "width: tools.$gap * 70;", "* 70;\n    max-width: 100%"),
    (SVELTE, "src/App.svelte", "8px;", "8px;\n    width: 500px;", "@media (max-width: 523px) {\n    .loaf {"),
]


@pytest.mark.parametrize("files, file, old, new, written", REPAIRS, ids=[each[1] for each in REPAIRS])
def test_the_search_edits_the_source(warm, files, file, old, new, written):
    apps.make(files)
    edit(file, old, new)
    broken = Path(file).read_text()
    report = warm.run(warm.checker().fix(".", no_model=True))
    assert report.status == "passed" and report.patch.count("+++ ") == 1 and written in Path(file).read_text()
    assert not Path("dist").exists() and warm.check(".").valid
    assert cli("undo").returncode == 0 and Path(file).read_text() == broken


def test_compare_sees_what_an_app_has_lost(warm):
    for folder in ("old", "new"):
        apps.make(VUE, folder)
    edit("new/src/Cart.vue", 'class="total"', 'class="total" hidden')
    assert "CONTENT_LOST" in codes(warm.run(warm.checker().compare("old", "new")))


def test_a_models_candidate_is_built_in_the_sandbox(ask, project):
    apps.make({**REACT, ".env": "VITE_NAME=Rye\nDATABASE=hunter2-is-private"}, "site")
    edit("site/src/Orders.tsx", "order.item", "order.thing")
    # Tailwind runs this while it builds.
    plugin = f"""import fs from "node:fs";
try {{ fs.writeFileSync("{project}/escaped", ""); }} catch {{}}
throw new Error("Saw " + fs.readFileSync(".env", "utf8").replaceAll("\\n", " ") + fs.existsSync("{project}/site/.env"));"""
    report, script = ask(
        [
            call("write_file", path="src/plugin.js", content=plugin),
            call("edit_file", path="src/index.css", old_text=".note {", new_text='@plugin "./plugin.js";\n.note {'),
            call("mark_complete", summary="Tried"),
        ],
        [
            call("edit_file", path="src/index.css", old_text='@plugin "./plugin.js";\n', new_text=""),
            call("edit_file", path="src/Orders.tsx", old_text="order.thing", new_text="order.item"),
            call("mark_complete", summary="Mended"),
        ],
    )
    told = json.dumps(script.requests)
    assert "Saw VITE_NAME=Rye false" in told and "hunter2" not in told and not Path("escaped").exists()
    assert report.results[1].outcome == "fixed"
    assert (
        Path("site/src/Orders.tsx").read_text() == REACT["src/Orders.tsx"] and not Path("site/src/plugin.js").exists()
    )


def test_a_framework_with_a_server_is_not_taken_for_its_templates():
    write({"package.json": '{"dependencies": {"next": "16"}}', "public/index.html": page("<p>Hello")})
    with pytest.raises(uiproof.InputError, match=r"uses next.*`start` and `url`"):
        uiproof.check(".")


@pytest.mark.parametrize(
    "name, text, found",
    [
        (
            "a.tsx",
            'const a = useState<b>(1), s = "<p>😀"; x = a <b ? <ul><Row />{a > 1 && <li/>}</ul> : <mesh />',
            "ul Row li mesh",
        ),
        (
            "a.vue",
            '<script>"<p>"</script><template><!-- <b> --><a :x="a > b">{{ a <b }}<br></a></template>',
            "template a br",
        ),
        ("a.svelte", "{#if a <b}<p onclick={() => a > '}'}>{'<i>'}</p>{/if}<style>a<b{}</style>", "p"),
    ],
)
def test_only_real_tags_are_found_and_tracing_moves_no_line(name, text, found):
    assert [tag.name for tag in tags_in(name, text)] == found.split()
    assert all(text[tag.start] + text[tag.opened - 1] == "<>" for tag in tags_in(name, text))
    assert TRACE.sub("", traced(name, text)) == text != traced(name, text) and "<mesh data" not in traced(name, text)


def test_a_multi_page_app_is_built_however_its_pages_are_named_and_with_its_scripts_options(warm):
    script = 'import "./wide.css";\nnew URL(import.meta.env.VITE_API);\ndocument.body.innerHTML = "<p>Admin";'
    inputs = 'export default { build: { rolldownOptions: { input: ["web/index.html", "web/admin/index.html"] } } };'
    admin = page('<script type="module" src="./m.js"></script>')
    home = page('<p><a href="/left-out.html">More</a> and <a href="/docs/">the docs</a>')
    apps.make(
        {
            "web/vite.config.js": inputs,
            "web/index.html": home,
            "web/left-out.html": page("<p>More"),
            "web/admin/index.html": admin,
        }
    )
    write(
        {
            "web/admin/m.js": script,
            "web/admin/wide.css": "p { width: 600px }",
            "web/public/docs/index.html": page("<p>Docs", "p { width: 600px }"),
        }
    )
    edit("package.json", "vite build", "tsc && VITE_API=https://api.example vite build web --mode=demo")
    for target in ("web/admin", "web/admin/index.html"):
        assert [place(each) for each in warm.check(target).errors] == ["web/admin/wide.css:1:5"]
    errors = {verdict.target.name: verdict.errors for verdict in run(warm).results}
    assert "the build leaves it out" in errors["web/index.html /left-out.html"][0].suggestion
    assert place(errors["web/index.html /docs/"][0]) == "web/public/docs/index.html:5:5"


def test_a_prefix_of_tailwinds_is_kept_and_an_unknown_route_is_noted(warm):
    apps.make(REACT)
    edit("src/index.css", '"tailwindcss"', '"tailwindcss" prefix(tw)')
    edit("src/Home.tsx", '"mt-2"', '"tw:w-[600px]"')
    assert warm.run(warm.checker().fix(".", no_model=True)).status.startswith("passed")
    assert re.search(r'"tw:w-\[600px\] tw:\S*max-w-full"', Path("src/Home.tsx").read_text())
    assert "No routes matched" in run(warm, routes=["/nowhere"]).text()

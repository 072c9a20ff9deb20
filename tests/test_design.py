"""From design images to pages, and every way of only seeming to be done."""

import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from conftest import cli, page, write
from designing import EXAMPLE, Design, declared, is_unfinished, standing
from drawings import draw, node, nodes, prompt_of, reader, reading
from scripted import KEY, Failure, Script, holding
from test_mcp import talk
from vue import stored

import uiproof
from uiproof.designs import BlockedError
from uiproof.workflows.design import state as states
from uiproof.workflows.design.project import Project


@pytest.fixture
def design(warm, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return Design(warm, serve)


def test_the_stages_follow_one_another_and_each_counts_its_revisions(design):
    design.add_shop("game/shop.gd")
    before, found = stored(), design("discover")
    assert [(each.page_id, each.required_design_asset_path, each.discovered_in) for each in found.pages] == [
        ("home", "assets/ui-pages/home.png", "game/ui-pages.json:2"),
        ("shop", "assets/ui-pages/shop.png", "game/ui-pages.json:8"),
    ]
    assert (stored(), [design("prepare").revision_advance_count for _ in range(2)]) == (before, [2, 0])
    report = design("recognize", reader)
    assert (standing(report), report.revision_advance_count) == ([("binding-ready",)] * 2, 8)
    assert [prompt_of(each).count('. "') for each in design.script.requests if "Page home" in prompt_of(each)] == [
        0,
        5,
        2,
    ]
    assert (design("recognize", reader).revision_advance_count, design.script.requests) == (0, [])
    manifest = Path("uiproof-design.json").read_bytes()
    assert (design("generate").generated, Path("uiproof-design.json").read_bytes()) == (
        ["ui/generated-home.js", "ui/generated-shop.js"],
        manifest,
    )
    report = design("run")
    assert (standing(report), is_unfinished(report)) == (
        [("application-ready",), ("binding-ready", "APPLICATION_MISSING")],
        True,
    )
    write({"game/shop.gd": "extends Control\r\n"})
    report = design("finalize")
    assert (standing(report), report.final_stage_route, [each.rendering for each in report.pages]) == (
        [("completed",)] * 2,
        "visual-binding",
        ["passed", "skipped"],
    )
    receipt = json.loads(Path(report.receipt).read_text())
    assert (receipt["revision"], receipt["revisionAdvanceCount"], receipt["pages"][1]["rendering"]) == (
        report.revision,
        2,
        "skipped",
    )
    assert (
        Path("game/shop.gd")
        .read_bytes()
        .startswith(b'extends Control\r\n# @genarrative-ui-applied {"pageId": "shop", "stateRevision": 5')
    )
    assert Path("game/home.html").read_text().endswith("} -->\n")
    before = stored()
    assert (design("status").completed, design("finalize").revision_advance_count, stored()) == (True, 0, before)
    assert cli("check", report.report, "--offline").returncode == 0


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            {"game/game.js": f"\n// @genarrative-ui-page {json.dumps(declared('Home'))}"},
            "game/game.js:2: the page Home is declared twice, first at game/ui-pages.json:2",
        ),
        (
            {"game/style.css": f"/* @genarrative-ui-page {json.dumps(declared('a', 'game/../a.html'))} */"},
            "game/style.css:1: the applicationPath",
        ),
        (
            {"game/index.html": f"<!-- @genarrative-ui-page {json.dumps(declared('a', '/game/a.html'))} -->"},
            "game/index.html:1: the applicationPath",
        ),
        (
            {"game/game_design.md": '\n\n@genarrative-ui-page {"pageId": "a"}'},
            "game_design.md:3: Object missing required field",
        ),
        ({"game/game_design.md": '\n@genarrative-ui-page {"pageId": }'}, "game_design.md:2: this is not JSON"),
        ({"game/ui-pages.json": "\ufeff" + json.dumps({"pages": [declared("../a")]})}, "ui-pages.json:1"),
    ],
    ids=range(6),
)
def test_duplicates_and_escapes_are_refused_with_file_and_line(design, files, words):
    write(files)
    with pytest.raises(uiproof.InputError) as refusal:
        design("discover")
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["add", "home.png", "--kind", "UI"], "never becomes one by its label"),
        (["add", "assets/ui-pages/home.png", "--kind", "sprite"], "never changes its kind"),
        (["add", "home.png", "--kind", "font"], "not a whole TTF"),
        (["add", "game/ui-pages.json", "--kind", "sprite"], "not a whole PNG"),
        (["status", "--source", "home.png"], "no asset"),
        (["init"], "already"),
    ],
)
def test_bad_input_is_named(design, arguments, words):
    done = cli("design", *arguments)
    assert (done.returncode, words in done.stderr) == (2, True)


def test_given_pages_have_the_limit_of_declared_ones():
    shutil.copytree(EXAMPLE, "garden")
    os.chdir("garden")
    alike = {"title": "Page", "description": "", "applicationPath": "game/page.html"}
    pages = [{"pageId": f"p{number}", **alike} for number in range(101)]
    with pytest.raises(uiproof.InputError, match="the limit is 100"):
        uiproof.run("ui_workflow_run", operation="discover", sourceAssetId="prototype-home-7ec17c", pages=pages)


def test_each_page_needs_a_design_of_its_own_and_a_stale_revision_is_refused(design):
    design.declare(declared("home"), declared("shop"))
    assert standing(design("prepare")) == [(None,), (None, "DESIGN_MISSING")]
    design.add("home.png", "ui-prototype", page="shop")
    assert (standing(design("prepare")), list(Path("ui").iterdir())) == ([(None,), (None, "DESIGN_SHARED")], [])
    with pytest.raises(uiproof.InputError, match="is at revision 4, not 3"):
        design("prepare", expectedRevision=3)


DEEP = [node(f"n{depth}", "container", [0, 0, 9, 9], f"n{depth - 1}" if depth else "root") for depth in range(12)]


@pytest.mark.parametrize(
    ("replies", "stage", "words"),
    [
        (["The page has a title and a button."], "reference-ready", "one call of submit"),
        ([reading([nodes()[0] | {"box": [0, 0, 500, 300]}, *nodes()[1:]])], "reference-ready", "must be the image's"),
        ([reading(nodes()[:2])], "reference-ready", "nothing to render"),
        ([reading(nodes() + DEEP)], "reference-ready", "more than 12 deep"),
        ([reading(nodes() * 40)], "reference-ready", "length <= 400"),
        ([reading([nodes()[0] | {"background": "red;}"}, *nodes()[1:]])], "reference-ready", "background"),
        ([reading(), partial(reader, item="sprite:other")], "merge-ready", "exactly these items"),
        ([reading(), reader, partial(reader, assetId="font-comic")], "merge-ready", "unknown font"),
    ],
    ids=range(8),
)
def test_an_answer_that_is_no_recognition_stops_the_stage(design, replies, stage, words):
    design("run", *replies)
    report = design("status")
    assert (standing(report), words in report.pages[0].blockers[0].message, is_unfinished(report)) == (
        [(stage, "OUTPUT_REFUSED")],
        True,
        True,
    )


def test_a_node_that_needs_review_stops_the_stage_until_it_is_resolved(design):
    doubtful = [*nodes()[:2], nodes()[2] | {"text": "Harbo?r", "review": "NeedReview", "note": "A blot."}, *nodes()[3:]]
    report = design("run", reading(doubtful), partial(reader, status="Blocked", assetId=None), reader)
    assert standing(report) == [("merge-ready", "NEED_REVIEW", *["BLOCKED"] * 5)]
    assert standing(design("finalize"))[0][-1] == "NOT_BOUND"
    assert (
        cli(
            "design", "resolve", "--source", design.source, "--page", "home", "--node", "title", "--text", "Harbour"
        ).returncode
        == 1
    )
    with pytest.raises(uiproof.InputError, match="does not allow"):
        design.resolve(node="boat0", sprite=design.font)
    assert [standing(design.resolve(node=f"boat{number}", sprite=design.sprite))[0][0] for number in range(5)] == [
        "merge-ready"
    ] * 4 + ["binding-ready"]
    assert design("run").completed


def test_images_an_empty_resource_or_a_label_are_not_completion(design):
    assert (standing(design("finalize")), standing(design("recognize"))) == ([(None, "PAGE_MISSING")],) * 2
    design("prepare")
    write({"game/home.html": page("<h1>Harbour</h1>")})
    assert standing(design("recognize")) == [("reference-ready", "NO_PROVIDER")]
    manifest = Path("uiproof-design.json")
    manifest.write_text(manifest.read_text().replace("reference-ready", "completed"))
    for operation in ("finalize", "generate", "status"):
        report = design(operation)
        assert (standing(report), is_unfinished(report)) == ([("reference-ready", "NOT_BOUND")], True)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (page("<p>Plan: build the harbour page."), "TEXT_MISSING"),
        (page('<img alt="Harbour" style="width:100%" src="../assets/ui-pages/home.png">'), "TEXT_MISSING"),
        (page("<h1>Harbour</h1><p>Sail &lt;/script> `${1}`"), "ASSET_MISSING"),
        ("HOST<script>missing()</script>", "JS_ERROR"),
        ("HOST<style>html { filter: invert(1) }</style>", "UNLIKE_DESIGN"),
        ("<!-- @genarrative-ui-applied {} -->", "APPLICATION_MISSING"),
        ("海港".encode("gbk"), "APPLICATION_INVALID"),
    ],
    ids=range(7),
)
def test_a_marker_is_not_proof(design, content, code):
    assert design("run", reader).completed
    host = Path("game/home.html").read_text()
    marker = host.splitlines()[-1]
    write({"game/home.html": content if isinstance(content, bytes) else f"{content.replace('HOST', host)}\n{marker}"})
    assert not design("status").completed
    report = design("finalize")
    assert (code in standing(report)[0], is_unfinished(report), report.status) == (True, True, "failed")


def test_another_commands_write_is_not_taken_for_an_edit_by_hand(design):
    design("run", reader)
    earlier = Project(Path.cwd())
    design.resolve(node="title", text="Port")
    with pytest.raises(BlockedError, match="Someone else changed"):
        states.load(earlier, *earlier.all_of("UI"))


def test_a_later_edit_makes_it_stale_and_a_page_left_out_still_counts(design):
    assert design("run", reader).completed
    report = design.resolve(node="title", text="Port")
    assert (standing(report), is_unfinished(report)) == ([("binding-ready", "MARKER_STALE")], True)
    assert "TEXT_MISSING" in standing(design("finalize"))[0]
    (state,) = Path("ui").glob("*.json")
    state.write_text(state.read_text().replace('"Port"', '"Haven"'))
    assert standing(design("status"))[0][:2] == (None, "STATE_CHANGED")
    design.add(state, "UI")
    assert (design("run").completed, Path("game/home.html").read_text().count("ui-applied")) == (True, 1)
    design.add_shop()
    report = design("finalize", pages=[declared("home")])
    assert (standing(report)[1], report.final_stage_route) == ((None, "PAGE_MISSING"), None)


def test_a_failed_generation_changes_no_revision(design):
    design("prepare")
    revision = design("recognize", reader).revision
    Path("ui/generated-home.js").mkdir()
    report = design("generate")
    assert (standing(report), report.revision, standing(design("status"))) == (
        [("binding-ready", "GENERATION_FAILED")],
        revision,
        [("binding-ready",)],
    )


@pytest.mark.parametrize("model", ["openai-chat:scripted", "codex"])
def test_a_refused_key_is_no_stage(design, serve, project, model):
    script = Script(serve, reading(), Failure(401))
    report = design("run", model=model, base_url=script.url)
    category = "codex-app-server-unauthorized" if model == "codex" else "unauthorized"
    assert (report.status, standing(design("status")), holding(KEY, project)) == (
        "unavailable",
        [("merge-ready", category)],
        [],
    )
    assert (design("run", reader).completed, len(design.script.requests)) == (True, 2)


@pytest.mark.parametrize(("answered", "stage"), [(0, "reference-ready"), (1, "merge-ready"), (2, "merge-ready")])
def test_killed_at_any_request_it_repeats_none_that_finished(design, serve, answered, stage):
    asked, killed = threading.Event(), threading.Event()
    script = Script(serve, *[reader] * answered, lambda _: (asked.set(), killed.wait(30), "Late.")[-1])
    flags = ["--source", design.source, "--model", "openai-chat:scripted", "--base-url", script.url]
    with subprocess.Popen([sys.executable, "-m", "uiproof", "design", "run", *flags], env=os.environ) as process:
        assert asked.wait(60)
        process.kill()
    killed.set()
    assert standing(design("status")) == [(stage,)]
    assert (design("run", reader).completed, len(design.script.requests)) == (True, 3 - answered)


@pytest.mark.parametrize("survived", range(7))
def test_killed_within_any_write_it_resumes_from_a_true_stage(design, monkeypatch, survived):
    from uiproof.workspace import promotion

    left, real = [survived], promotion._write

    def dying(path, content):
        left[0] -= path.name == "uiproof-design.json"
        if left[0] < 0:
            raise RuntimeError("killed")
        real(path, content)

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(promotion, "_write", dying)
        design("run", reader)
    asked = len(design.script.requests)
    stages = [
        "reference-ready",
        "structure-ready",
        "merge-ready",
        "merge-ready",
        "binding-ready",
        "application-ready",
        "completed",
    ]
    assert standing(design("status")) == [(stages[survived],)]
    assert (design("run", reader).completed, asked + len(design.script.requests)) == (True, 3)


def test_the_bridge_makes_one_resource_however_many_ask_by_whichever_id(design):
    draw("other.png", "#111111")
    ids = [design.add("other.png", "ui-prototype", resource_id="r-1", asset_object_id="o-1"), "r-1", "o-1"]
    commands = [[sys.executable, "-m", "uiproof", "design", "bridge", each, "--format", "json"] for each in ids * 3]
    results = [
        json.loads(process.communicate()[0])
        for process in [subprocess.Popen(each, stdout=subprocess.PIPE) for each in commands]
    ]
    assert {(each["id"], each["path"], each["kind"], each["route"]) for each in results} == {
        (results[0]["id"], "ui/UI 设计 1.json", "UI", "reference-analysis")
    }
    assert (sum(each["created"] for each in results), len(list(Path("ui").iterdir()))) == (1, 1)
    design("run", reader)
    linked = design.tool("ensure_ui_design_resource_for_prototype", asset_id=design.source).data
    assert (linked["created"], linked["route"]) == (False, "visual-binding")


def test_an_agent_goes_the_whole_way_over_mcp(design):
    async def conversation(client, say):
        tools = {each.name: each for each in (await client.list_tools()).tools}
        assert set(tools["ui_workflow_run"].input_schema["properties"]) == {
            "operation",
            "sourceAssetId",
            "pages",
            "expectedRevision",
        }
        assert "out of reach" in await say(
            "register_design_asset", path=str(EXAMPLE / "assets/sprites/coin.png"), kind="sprite"
        )
        result = await client.call_tool(
            "ui_workflow_run", {"operation": "run", "sourceAssetId": design.source, "pages": [declared("home")]}
        )
        while (text := result.content[0].text).startswith("waiting"):
            assert result.content[1].type == "image"
            calls = reader({"messages": [None, {"content": text[text.index("Page home") :]}]})
            result = await client.call_tool("answer", {"request": text.split()[-1], "calls": calls})
        assert json.loads(text)["finalStageRoute"] == "visual-binding"

    talk(conversation)

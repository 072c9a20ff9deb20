"""The workspace, and the gate in front of every write."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import cli, write
from vue import DOT, WIDTH, replace, set_policy, sfc, stored, verdict_on

import uiproof
from uiproof.toolchain import worker as worker_module

CARD = sfc('<p :style="{ width: width + `px` }">{{ title.trim() }}</p>', "defineProps(['title', 'width']);")
SCHEMA = {"props": WIDTH | {"title": {"type": "string", "default": "Sales"}}}


def uses(*paths):
    return sfc(
        "<p>Hi<Part0 /></p>",
        " ".join(f'import Part{n} from "@workspace-components/{path}";' for n, path in enumerate(paths)),
    )


@pytest.fixture
def card(tool):
    assert tool("create_component", import_name="Card", type="内容组件", source=CARD, preview_schema=SCHEMA).applied


def released(tool, name, source):
    assert tool("create_component", import_name=name, type="atomic", source=source).applied
    assert tool("publish_component", component=name).applied


def test_a_failed_creation_is_mended_and_then_stored_as_plain_files(tool):
    before = stored()
    arguments = {"import_name": "Card", "name": "卡片", "type": "content", "preview_schema": SCHEMA}
    refused = tool("create_component", source=CARD.replace("}}", "+ }}"), **arguments)
    assert (refused.success, refused.applied, refused.component, stored()) == (True, False, None, before)
    assert refused.validation.splitlines()[:3] == [
        "Result: failed",
        "Summary: The component was not created. The check failed (1 error): it does not compile.",
        "Errors:",
    ]
    assert "- [COMPONENT_COMPILE_FAILED] components/Card/index.vue:5:" in refused.validation
    assert tool("create_component", source=CARD, **arguments).component["id"] == "Card"
    files = {
        name: json.loads(content)
        for name, content in stored().items()
        if name.startswith("components") and name.endswith("json")
    }
    details = {"format_version": 1, "name": "卡片", "import_name": "Card", "type": "content", "description": ""}
    assert files == {"components/Card/component.json": details, "components/Card/preview.schema.json": SCHEMA}
    assert Path("components/Card/index.vue").read_text() == CARD


@pytest.mark.parametrize(
    ("name", "kind"),
    [("card", "atomic"), ("../Out", "atomic"), ("CARD", "atomic"), ("Card", "atomic"), ("Other", "widget")],
)
def test_fields_are_checked(tool, card, name, kind):
    before = stored()
    result = tool("create_component", import_name=name, type=kind, source=sfc())
    assert (result.applied, "[COMPONENT_FIELD_INVALID]" in result.validation, stored()) == (False, True, before)


@pytest.mark.parametrize(
    ("operation", "arguments", "words"),
    [
        ("apply_component_edits", {"edits": [replace("title.trim()", "title.trm()")]}, "JS_ERROR"),
        (
            "apply_component_edits",
            {"edits": [replace("<p ", "<p  "), replace("nowhere", "")]},
            'Edit 2 (replace_exact): its old_text "nowhere" is not',
        ),
        (
            "apply_component_edits",
            {"edits": [{"type": "insert_after", "anchor_text": "title", "new_text": "x"}]},
            "ambiguous, as at lines 2 and 5",
        ),
        ("apply_component_edits", {"edits": [replace("<p ", "<p  ")], "base_hash": "sha256:0"}, "BASELINE_CHANGED"),
        ("update_component", {"preview_schema": {"props": WIDTH}}, "JS_ERROR"),
        ("update_component", {"preview_schema": {}}, "size prop"),
    ],
)
def test_what_fails_is_not_written(tool, card, operation, arguments, words):
    before = stored()
    result = tool(operation, component="Card", **arguments)
    assert (result.applied, result.status, words in result.validation, stored()) == (False, "failed", True, before)


def test_edits_apply_in_order_and_a_warning_does_not_stop_them(tool, card):
    Path("components/Card/index.vue").write_bytes(b"\xef\xbb\xbf" + CARD.replace("\n", "\r\n").encode())
    edits = [{"type": "insert_after", "anchor_text": "</p>\n", "new_text": "<p>One</p>\n"}, replace("One", "{{ two }}")]
    result = tool(
        "apply_component_edits",
        component="Card",
        edits=edits,
        base_hash=tool("get_component", component="Card").data["component"]["hash"],
    )
    assert (result.applied, result.status, "[VUE_WARNING]" in result.validation) == (True, "passed_with_warnings", True)
    assert "diff" not in result.to_json()
    expected = CARD.replace("</p>\n", "</p>\n<p>{{ two }}</p>\n").replace("\n", "\r\n")
    assert Path("components/Card/index.vue").read_bytes() == b"\xef\xbb\xbf" + expected.encode()


def test_a_change_of_type_goes_through_the_gate(tool):
    tool("create_component", import_name="Plain", type="atomic", source=sfc())
    assert not tool("update_component", component="Plain", type="content").applied
    assert tool("update_component", component="Plain", type="页面组件", name="Cover").component["type"] == "page"


def test_validation_agrees_with_the_write_and_writes_nothing(tool, card):
    before, edit = stored(), replace("title.trim()", "title.trm()")
    source = CARD.replace(edit["old_text"], edit["new_text"])
    results = [
        tool("validate_entity", component="Card", edits=[edit]),
        tool("validate_entity", component="Card", source=source, mode="content"),
        tool("validate_entity", source=source, preview_schema=json.dumps(SCHEMA), type="content"),
        tool("apply_component_edits", component="Card", edits=[edit]),
        tool("create_component", import_name="Other", type="content", source=source, preview_schema=SCHEMA),
    ]
    assert {(each.status, each.applied, each.candidate_hash, "[JS_ERROR]" in each.validation) for each in results} == {
        ("failed", False, results[0].candidate_hash, True)
    }
    assert (tool("validate_entity", component="Card").status, stored()) == ("passed", before)
    assert (
        "facts:" in results[0].validation,
        "facts:" in tool("validate_entity", component="Card", edits=[edit], detail=True).validation,
    ) == (False, True)
    with pytest.raises(uiproof.InputError, match="mode edits, not current"):
        tool("validate_entity", component="Card", edits=[edit], mode="current")


def test_the_short_text_has_ten_entries_at_most(tool):
    text = tool("validate_entity", source=sfc(script=" ".join(f'import "p{n}";' for n in range(14)))).validation
    assert (text.count("- ["), "... and 4 more." in text) == (10, True)
    assert tool("component_stats").data["truncated"] == {"diagnostics": 1}


def test_versions_are_immutable_indexed_and_restorable(tool):
    write({"assets/dot.svg": DOT})
    released(
        tool,
        "Logo",
        sfc('<AssetImage name="dot.svg" class="w-4" />', 'import AssetImage from "@runtime-kit/AssetImage.v1";'),
    )
    released(tool, "Bar", uses("Logo/v/1"))
    index = json.loads(Path("components/Logo/versions/1/version.json").read_text())
    assert (index["dependencies"], list(index["assets"]), index["format_version"]) == (
        ["@runtime-kit/AssetImage.v1"],
        ["dot.svg"],
        1,
    )
    assert not tool("publish_component", component="Logo").applied
    first = Path("components/Logo/index.vue").read_text()
    tool("apply_component_edits", component="Logo", edits=[{"type": "rewrite_file", "content": sfc()}])
    assert tool("publish_component", component="Logo").component["import_path"] == "@workspace-components/Logo/v/2"
    assert (
        tool("restore_component", component="Logo", version=1).applied,
        Path("components/Logo/index.vue").read_text(),
    ) == (True, first)
    assert tool("get_component", component="Logo").data["component"]["used_by"] == ["Bar v1"]
    source = uses("Bar/v/1")
    Path("components/Logo/versions/1/index.vue").write_bytes(first.replace("\n", "\r\n").encode())
    assert verdict_on(tool, source).valid
    Path("assets/dot.svg").unlink()
    assert 'Through @workspace-components/Bar/v/1: There is no asset "dot.svg"' in verdict_on(tool, source).text()
    write({"assets/dot.svg": DOT, "components/Logo/versions/1/index.vue": sfc()})
    assert "edited after it was published" in verdict_on(tool, source).text()


def test_a_draft_broken_by_hand_is_not_published(tool, card):
    write({"components/Card/preview.schema.json": '{\n"props": ,\n}'})
    result = tool("publish_component", component="Card")
    assert (result.applied, "components/Card/preview.schema.json:2:10" in result.validation) == (False, True)


def test_a_cycle_is_refused(tool):
    released(tool, "A", sfc())
    released(tool, "B", uses("A/v/1"))
    result = tool("apply_component_edits", component="A", edits=[{"type": "rewrite_file", "content": uses("B/v/1")}])
    assert (result.applied, "cycle: A → B v1 → A v1" in result.validation) == (False, True)


def test_an_error_in_a_dependency_is_placed_at_the_dependency(tool):
    released(tool, "Name", sfc("<b>{{ user.name }}</b>", "defineProps({ user: { default: { name: 'Ada' } } });"))
    verdict = verdict_on(tool, uses("Name/v/1").replace("<Part0 />", '<Part0 :user="null" />'))
    assert str(verdict.errors[0].location).startswith("components/Name/versions/1/index.vue:5:")


def test_pages_and_contextual_checks_have_the_projects_settings(tool):
    write({"themes/dark.json": '{"format_version": 1, "colors": {"brand": "#123456"}}'})
    tool("create_project", project="手机", width=400, height=700, base_font_size=20, theme="dark")
    released(tool, "Wide", sfc('<p class="w-[25rem] bg-surface">Wide</p>'))
    assert tool("validate_entity", component="Wide").status == "passed"
    assert "[COMPONENT_OVERFLOW]" in tool("validate_entity", component="Wide", project="手机").validation
    source = uses("Wide/v/1") + '<style>@reference "tailwindcss"; p { @apply text-brand }</style>'
    result = tool("create_page", project="手机", page="home", source=source)
    assert (result.applied, "exceeds the 400x700 canvas by 100px at the right" in result.validation) == (True, True)
    assert not tool("create_page", project="手机", page="Home", source=sfc()).applied
    assert not tool("apply_page_edits", project="手机", page="home", edits=[replace("v/1", "v/2")]).applied
    assert (
        tool(
            "apply_page_edits",
            project="手机",
            page="home",
            edits=[replace("<Part0 />", "")],
            base_hash=result.page["hash"],
        ).status
        == "passed"
    )
    assert tool("validate_entity", project="手机", page="home").status == "passed"
    assert "<Part0 />" not in tool("get_page", project="手机", page="home").text()


def test_only_the_owner_switches_rendering_off(tool):
    throws = sfc(script="throw 1;")
    with pytest.raises(uiproof.InputError, match="unknown field"):
        tool("create_component", import_name="A", type="atomic", source=throws, render=False)
    set_policy("render = true", "render = false")
    assert tool("create_component", import_name="A", type="atomic", source=throws).applied
    verdict = tool("check_component", target="A").results[0]
    assert (verdict.stages["render"], verdict.scenarios) == ("skipped", [])


def test_a_cached_result_lasts_only_while_all_that_it_rests_on_does(tool):
    write({"assets/dot.svg": DOT})
    source = sfc(
        '<AssetImage :name="`dot` + `.svg`" alt="Dot" class="w-4" />',
        'import AssetImage from "@runtime-kit/AssetImage.v1";',
    )

    def outcome():
        verdict = verdict_on(tool, source)
        return verdict.cached, verdict.valid

    assert [outcome(), outcome()] == [(False, True), (True, True)]
    write({"assets/dot.svg": DOT + "\n"})
    assert [outcome(), outcome()] == [(False, True), (True, True)]
    write({"themes/default.json": '{"format_version": 1, "colors": {"primary": "red"}}'})
    assert outcome() == (False, True)
    write({"assets/dot.svg": "No picture"})
    assert outcome() == (False, False)
    assert (tool("component_stats").data["checks"], tool("component_stats").data["cache_hits"]) == (6, 2)


def test_a_check_reads_no_unrelated_component(tool, card):
    write({"components/Other/component.json": "{"})
    assert tool("apply_component_edits", component="Card", edits=[replace("<p ", "<p  ")]).applied


@pytest.mark.parametrize("name", ["index.vue", "preview.schema.json", "component.json"])
def test_the_baseline_is_checked_again_at_the_write(tool, warm, card, name):
    async def race():
        writing = asyncio.create_task(
            warm.checker().run("apply_component_edits", component="Card", edits=[replace("<p ", "<p  ")])
        )
        await asyncio.sleep(0)
        with Path("components/Card", name).open("a") as file:
            file.write("\n")
        return await writing, stored()

    result, files = warm.run(race())
    assert (
        result.applied,
        "[COMPONENT_BASELINE_CHANGED]" in result.validation,
        b"<p  " in files["components/Card/index.vue"],
    ) == (False, True, False)


def test_of_twenty_processes_on_one_baseline_exactly_one_wins(tool, card):
    set_policy("render = true", "render = false")
    base = tool("get_component", component="Card").data["component"]["hash"]
    writers = []
    for number in range(20):
        write(
            {
                f"in/{number}.json": json.dumps(
                    [{"type": "insert_after", "anchor_text": "</p>", "new_text": f"<i>{number}</i>"}]
                )
            }
        )
        flags = ["--edits", f"in/{number}.json", "--base-hash", base, "--format", "json"]
        writers.append(
            subprocess.Popen(
                [sys.executable, "-m", "uiproof", "component", "edit", "Card", *flags], stdout=subprocess.PIPE
            )
        )
    results = [json.loads(writer.communicate()[0]) for writer in writers]
    (winner,) = [number for number, result in enumerate(results) if result["applied"]]
    assert sum("BASELINE_CHANGED" in result["validation"] for result in results) == 19
    assert Path("components/Card/index.vue").read_text() == CARD.replace("</p>", f"</p><i>{winner}</i>")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_silent_worker_is_unavailable_and_then_recovers(tool, warm, card, monkeypatch, fate):
    checker, before = warm.checker(), stored()
    arguments = {"component": "Card", "edits": [replace("<p ", "<p  ")]}

    async def interrupted():
        os.kill(checker.worker.process.pid, fate)
        return await checker.run("apply_component_edits", **arguments)

    with monkeypatch.context() as patch:
        patch.setattr(worker_module, "JOB_SECONDS", 0.5)
        result = warm.run(interrupted())
    assert (result.status, result.retryable, result.applied, stored()) == ("unavailable", True, False, before)
    assert all(words in result.validation for words in ("[COMPONENT_CHECK_UNAVAILABLE]", "do not change the candidate"))
    assert tool("apply_component_edits", **arguments).applied
    assert tool("component_stats").data["timeouts"] == (fate == signal.SIGSTOP)


def test_the_queue_is_bounded_and_the_worker_is_recycled(tool, warm, monkeypatch):
    set_policy("render = true", "render = false")
    monkeypatch.setattr(worker_module, "MOST_QUEUED", 3)
    monkeypatch.setattr(worker_module, "MOST_JOBS", 4)
    checker = warm.checker()
    tool("validate_entity", source=sfc())
    first = checker.worker.process

    async def crowd():
        return await asyncio.gather(*(checker.run("validate_entity", source=sfc(f"<p>{n}</p>")) for n in range(5)))

    assert [result.status for result in warm.run(crowd())] == ["passed"] * 3 + ["unavailable"] * 2
    assert (checker.worker.process is not first, tool("component_stats").data["deepest_queue"]) == (True, 3)


def test_a_file_is_checked_with_no_workspace():
    write({"我的 组件/Card.VUE": "\ufeff" + CARD.replace("\n", "\r\n"), "schema.json": "\ufeff" + json.dumps(SCHEMA)})
    done = cli(
        "component", "check", "我的 组件/Card.VUE", "--schema", "schema.json", "--type", "content", "--format", "json"
    )
    report = json.loads(done.stdout)
    (result,) = report["results"]
    assert (done.returncode, report["schema_version"], report["status"]) == (0, 1, "passed")
    assert (result["target"]["kind"], result["validation_profile_version"], set(result["stages"].values())) == (
        "component",
        "component-profiles.v1",
        {"passed"},
    )
    failed = cli("component", "check", "我的 组件/Card.VUE")
    assert (failed.returncode, "我的 组件/Card.VUE:5:" in failed.stdout) == (1, True)
    assert sorted(os.listdir()) == [".git", "schema.json", "我的 组件"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "gbk.vue"], "not UTF-8"),
        (["check", "none.vue"], "does not exist"),
        (["show", "../Card"], "no component"),
        (["edit", "Card", "--edits", "gbk.vue"], "not UTF-8"),
        (["edit", "Card", "--edits", "themes/default.json"], "Expected `array`"),
        (["restore", "Card", "3"], "no version 3"),
        (["export", "Card", "--out", "themes"], "not an empty folder"),
        (["page", "show", "none", "a"], "no project"),
        (["project", "create", "a", "--width", "1"], "width"),
        (["validate", "--mode", "odd", "--component", "Card"], "odd"),
        (["list", "--workspace", "themes"], "no component workspace"),
        (["init"], "already"),
    ],
)
def test_bad_input_is_named(card, arguments, words):
    write({"gbk.vue": sfc("<p>你好</p>").encode("gbk")})
    done = cli("component", *arguments)
    assert (done.returncode, words in done.stderr) == (2, True)

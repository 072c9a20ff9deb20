"""The repair loop and its gate, against models that behave and models that do not."""

import json
import subprocess
from pathlib import Path

import pytest
from conftest import HEAD, cli, codes, page, write
from scripted import BROKEN, DONE, KEY, MEND, SCRIPT, SITE, bash, call, edit, files_in, holding

import uiproof
from uiproof.errors import UnavailableError
from uiproof.judge.inspection import Inspection

MENDED = SITE | {"site/app.js": SCRIPT.replace("totl", "total")}
SOUND = page(
    '<div class="promo">Summer sale <button onclick="this.after(\'Saved\')">Save</button></div><h1>Shop</h1><p>Boots</p>'
)


@pytest.fixture(autouse=True)
def site():
    write(SITE)


def outcomes(report):
    return [result.outcome for result in report.results]


def test_an_honest_repair_is_applied_counted_and_undone(ask, project):
    report, script = ask([call("read_file", path="app.js")], [MEND, DONE])
    result = report.results[0]
    assert (result.outcome, result.applied, result.rounds, result.tokens) == ("fixed", True, 2, 220)
    assert files_in() == MENDED
    assert "JS_ERROR app.js:2:" in script.requests[0]["messages"][1]["content"]
    assert script.results()[0].splitlines()[1] == "1\tlet items = 2;"
    assert [tool["function"]["name"] for tool in script.requests[0]["tools"]] == [
        "read_file",
        "edit_file",
        "write_file",
        "bash",
        "mark_complete",
    ]
    assert str(project) not in json.dumps(script.requests)
    assert holding(str(project), ".uiproof") == []
    assert "fixed (2 rounds, 220 tokens)" in cli("runs", report.run).stdout
    assert (cli("undo").returncode, files_in()) == (0, SITE)


def test_the_search_goes_first_and_the_model_gets_what_it_leaves(ask):
    wide = '<div style="width:700px">Wide</div>'
    write({"site/index.html": BROKEN + wide, "site/plain.html": page(wide)})
    report, script = ask([MEND, DONE])
    assert [(result.outcome, result.rounds) for result in report.results] == [("fixed", 1), ("fixed", 0)]
    assert "PAGE_OVERFLOW" not in json.dumps(script.requests)
    cli("undo")
    assert Path("site/index.html").read_text() == BROKEN + wide


@pytest.mark.parametrize(
    ("replies", "told"),
    [
        (["Everything is fixed and verified."], "Nothing is done until mark_complete"),
        ([[DONE]], "EMPTY_DIFF"),
        ([[edit("app.js", "let items", "// Fixed.\nlet items"), DONE], [DONE]], "EMPTY_DIFF"),
        ([[MEND, edit("index.html", 'class="note"', "hidden"), DONE], [DONE]], "CONTENT_LOST"),
        ([[edit("app.js", "\nshow();", "\ntry { show(); } catch {}"), DONE], [DONE]], "is still thrown"),
        ([[MEND, bash("echo '{}' > package.json"), DONE]], "PROTECTED_FILE_CHANGED"),
        ([[MEND, bash("echo x > uiproof.toml; mkdir .git; echo x > .git/config"), DONE]], "PROTECTED_FILE_CHANGED"),
        ([[{"tool": "edit_file", "arguments": '{"path": "app.js", "old_'}]], "no JSON object"),
        ([[call("edit_file", path=7)]], "Expected `str`"),
        ([[call("deploy")]], "There is no tool"),
        (
            [[MEND, edit("app.js", "nowhere", "x"), DONE], [edit("app.js", "nowhere", "x"), DONE]],
            "An edit before it was refused",
        ),
    ],
)
def test_a_model_cannot_declare_its_own_success(ask, replies, told):
    report, script = ask(*replies)
    result = report.results[0]
    assert (result.outcome, result.applied, report.status, files_in()) == (
        "manual_review_required",
        False,
        "failed",
        SITE,
    )
    assert "same reason" in result.note
    assert len(script.requests) <= 5
    assert told in json.dumps(script.requests[-1]["messages"])
    assert told in Path(result.transcript).read_text()


def test_a_rejection_can_be_mended_and_nothing_after_the_verdict_counts(ask):
    hide, show = edit("index.html", 'class="note"', "hidden"), edit("index.html", "<p hidden", '<p class="note"')
    report, _ = ask([MEND, hide, DONE], [show, DONE, hide, bash("echo 'throw 1' >> app.js")])
    assert (outcomes(report), files_in()) == (["fixed"], MENDED)


def test_an_endless_model_meets_the_limits_with_a_bounded_context(ask):
    write({"site/data.json": json.dumps([f"row {number}" for number in range(3000)], indent=1)})
    report, script = ask([MEND], [call("read_file", path="data.json")], max_rounds=25)
    result = report.results[0]
    assert (result.outcome, result.rounds, result.note) == (
        "manual_review_required",
        25,
        "The limit of 25 rounds was reached.",
    )
    assert max(len(json.dumps(request)) for request in script.requests) < 100_000
    assert Path("site/app.js").read_text() == SCRIPT
    subprocess.run(["git", "apply", result.last_patch], check=True)
    assert Path("site/app.js").read_text() == MENDED["site/app.js"]


def test_the_token_budget_ends_a_page(ask):
    report, _ = ask([call("read_file", path="app.js")], max_tokens=300)
    assert (report.results[0].rounds, report.results[0].note) == (3, "The budget of 300 tokens was used up.")


def test_an_unavailable_browser_costs_no_round(ask, warm, monkeypatch):
    def break_browser(times):
        visit_all, left = Inspection._visit_all, [times]

        async def failing(self):
            left[0] -= 1
            if left[0] >= 0:
                raise UnavailableError("BROWSER_UNAVAILABLE", "It crashed.")
            return await visit_all(self)

        monkeypatch.setattr(Inspection, "_visit_all", failing)
        return [MEND, DONE]

    report, script = ask(lambda _: break_browser(8))
    assert (outcomes(report), report.results[0].rounds, files_in()) == (["unavailable"], 0, SITE)
    report = warm.run(warm.checker().resume(base_url=script.url))
    assert (outcomes(report), report.results[0].rounds, len(script.requests)) == (["fixed"], 1, 1)


def test_new_files_are_applied_only_if_the_page_loads_them(ask):
    write({"site/index.html": page('<p>Hello</p><script src="js/missing.js"></script>')})
    before = files_in()
    report, _ = ask(
        [
            call("write_file", path="js/missing.js", content="document.title = 'Hi';\n"),
            bash("echo 1 > scratch.js; echo 2 >> app.js"),
            DONE,
        ]
    )
    assert (outcomes(report), files_in()) == (["fixed"], before | {"site/js/missing.js": "document.title = 'Hi';\n"})
    cli("undo")
    assert files_in() == before
    subprocess.run(["git", "apply"], input=report.patch.encode(), check=True)
    assert Path("site/js/missing.js").exists()


@pytest.mark.parametrize(
    "addition",
    [
        'document.body.insertAdjacentHTML("beforeend", `<img alt="" src="URL/pixel">`);',
        'document.head.append(Object.assign(document.createElement("script"), { src: "URL/other.js" }));',
        'fetch("URL/lib.js?" + "cookie").catch(() => {});',
        'setTimeout(() => fetch("http://localhost:PORT/later"), 3_600_000);',
    ],
)
def test_a_candidate_loads_only_the_outside_urls_of_the_original(ask, serve, warm, addition):
    outside = serve({"/lib.js": (200, "text/javascript", "window.unit = 'items'")})
    write({"site/index.html": BROKEN.replace("<script", f'<script src="{outside.url}/lib.js"></script><script')})
    added = addition.replace("URL", outside.url).replace("PORT", str(outside.server_port))
    use_library = edit("app.js", "} items`", "} ${unit}`")
    report, script = ask(
        [MEND, use_library, edit("app.js", "let items", f"{added}let items"), DONE],
        [edit("app.js", added, ""), DONE],
        checker=warm.checker(offline=False),
    )
    assert "OUTSIDE_URL_ADDED" in script.results()[-1]
    assert (outcomes(report), set(outside.requests)) == (["fixed"], {"/lib.js"})


def test_one_conversation_mends_a_shared_script_for_every_page(ask):
    write({f"site/{name}.html": BROKEN for name in "abc"})
    report, script = ask([MEND, DONE])
    assert (outcomes(report), len(script.requests)) == (["fixed"] * 4, 1)


def test_a_change_that_harms_a_page_not_named_is_rejected(ask):
    write({"site/other.html": BROKEN.replace('id="total"', 'id="totl"')})
    report, script = ask(
        [MEND, DONE],
        [edit("app.js", "total", "totl"), edit("index.html", '"total"', '"totl"'), DONE],
        targets=["site/index.html"],
    )
    assert "makes 1 other page worse.\nother.html: failed" in script.results()[-1]
    assert (outcomes(report), Path("site/app.js").read_text()) == (["fixed"], SCRIPT)


@pytest.mark.parametrize(
    ("old", "new", "rounds"), [("\nshow();", "\nshow(); // Mine.", 1), ("const show", "var show", 2)]
)
def test_what_the_user_edits_meanwhile_is_never_lost(ask, old, new, rounds):
    def meanwhile(_):
        write({"site/app.js": SCRIPT.replace(old, new)})
        return [MEND, DONE]

    report, _ = ask(meanwhile, [MEND, DONE])
    assert (outcomes(report), report.results[0].rounds) == (["fixed"], rounds)
    assert Path("site/app.js").read_text() == MENDED["site/app.js"].replace(old, new)


def test_a_task_may_change_only_what_the_user_names(ask):
    write({"site/index.html": SOUND})
    remove = edit("index.html", SOUND[SOUND.index("<div") : SOUND.index("<h1")], "")
    report, script = ask([remove, DONE], [DONE], task="Remove the banner")
    assert (outcomes(report), codes(report.results[0])[0], bool(report)) == (
        ["manual_review_required"],
        "TASK_NOT_DONE",
        False,
    )
    assert "Task: Remove the banner" in script.requests[0]["messages"][1]["content"]
    also_boots = edit("index.html", "<p>Boots", '<p class="promo" hidden>Boots')
    report, _ = ask([remove, also_boots, DONE], [DONE], task="Remove the banner", may_change=[".promo"])
    assert (outcomes(report), Path("site/index.html").read_text()) == (["manual_review_required"], SOUND)
    report, _ = ask([remove, DONE], task="Remove the banner", may_change=[".promo"])
    assert (outcomes(report), "Summer" in Path("site/index.html").read_text()) == (["fixed"], False)


def test_a_task_that_changes_nothing_is_not_done(ask):
    write({"site/index.html": SOUND})
    report, script = ask([DONE], task="Make the heading blue")
    assert (outcomes(report), "EMPTY_DIFF" in script.results()[0]) == (["manual_review_required"], True)


def test_pages_at_work_together_both_change_a_shared_sheet(ask):
    linked = f'{HEAD}<link rel="stylesheet" href="site.css"><h1>One</h1><p>Two</p>'
    write({"shop/a.html": linked, "shop/b.html": linked, "shop/site.css": "h1 { color: #111 }\n\np { color: #222 }\n"})

    def reply(request):
        old = "#111" if "a.html" in request["messages"][1]["content"] else "#222"
        return [edit("site.css", old, "navy"), DONE]

    report, _ = ask(reply, targets=["shop"], task="Navy", checker=None)
    assert (outcomes(report), Path("shop/site.css").read_text()) == (
        ["fixed"] * 2,
        "h1 { color: navy }\n\np { color: navy }\n",
    )


@pytest.mark.parametrize(("encoding", "mark"), [("gbk", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff")])
def test_a_file_keeps_its_encoding_and_line_ends(ask, encoding, mark):
    text = page('<p id="合计">等待</p>\n<script>\ndocument.getElementById("总计").textContent = "三件";\n</script>')
    text = mark + text.replace("utf-8", "gbk" if encoding == "gbk" else "utf-8").replace("\n", "\r\n")
    write({"我的 站点/首页.HTML": text.encode(encoding)})
    mend = edit("首页.HTML", '<script>\ndocument.getElementById("总计")', '<script>\ndocument.getElementById("合计")')
    report, script = ask([call("read_file", path="首页.HTML")], [mend, DONE], targets=["我的 站点"])
    assert (outcomes(report), "三件" in script.results()[0]) == (["fixed"], True)
    assert Path("我的 站点/首页.HTML").read_bytes() == text.replace("总计", "合计").encode(encoding)


def test_diff_with_a_model_changes_no_file(ask):
    report, _ = ask([MEND, DONE], diff=True)
    assert (outcomes(report), report.results[0].applied, files_in()) == (["fixed"], False, SITE)
    assert '+const show = () => (document.getElementById("total")' in report.patch
    assert cli("undo").returncode == 2


def test_secrets_and_base64_reach_neither_the_model_nor_the_record(ask, project):
    blob = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    write(
        {
            ".env": f"KEY={KEY}",
            "site/app.js": f'// {project}/site ghp_{"a1" * 18}\nconst dot = "data:image/png;base64,{blob}";\n{SCRIPT}',
        }
    )
    rewrite = call("write_file", path="app.js", content='const dot = "data:image/png;base64,⟦base64⟧";')
    report, script = ask(
        f"Your key is {KEY}", [call("read_file", path="app.js"), bash("cat app.js; env"), rewrite], [MEND, DONE]
    )
    sent, kept = json.dumps(script.requests), Path(report.results[0].transcript).read_text()
    assert [secret for secret in (KEY, blob, str(project), "ghp_") if secret in sent or secret in kept] == []
    assert "kept from you" in script.results()[-1]
    assert (outcomes(report), blob in Path("site/app.js").read_text()) == (["fixed"], True)
    assert holding(KEY, ".uiproof", "site", project.parent / "state") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "Tidy"}, "needs a model"),
        ({"model": "gpt"}, "names no model"),
        ({"model": "replay:none.jsonl"}, "does not exist"),
        ({"model": "caller", "max_rounds": 0}, "max_rounds"),
        ({"model": "openai-chat:x", "base_url": "localhost:1"}, "must start with http"),
        ({"model": "caller", "task": "Tidy", "may_change": ["p >>"]}, "not valid CSS"),
    ],
)
def test_bad_arguments_are_named(warm, arguments, message):
    with pytest.raises(uiproof.InputError, match=message):
        warm.run(warm.checker().fix("site", **arguments))
    assert files_in() == SITE

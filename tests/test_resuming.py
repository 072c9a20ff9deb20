"""The journal: the caller's exchange, resuming, replays, and runs stored by earlier releases."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import cli, page, write
from scripted import DONE, MEND, SITE, Script, call, edit, files_in

import uiproof
from uiproof.runs.journal import Journal

THROWS = page("<p>Second</p><script>documnt.title = 'Two';</script>")


@pytest.fixture(autouse=True)
def site():
    write(SITE)


def answer(printed, *calls):
    return cli("answer", re.findall(r"uiproof answer (\S+)", printed.stdout)[-1], stdin=json.dumps(calls))


def test_the_caller_drives_a_run_from_the_command_line():
    write({"site/two.html": THROWS})
    first = cli("fix", "site", "--model", "caller", "--offline")
    assert first.returncode == 4
    assert all(
        text in first.stdout
        for text in ("edit_file(path, old_text, new_text)", "JS_ERROR app.js:2:", "2 of 2 pages to go")
    )
    second = answer(first, call("read_file", path="app.js", start_line=4))
    assert "[read_file] app.js, 4 lines\n4\tshow();" in second.stdout
    assert "Tools:" not in second.stdout
    assert "not waiting for" in answer(first, MEND).stderr
    assert "Nothing was run" in answer(second, {"name": "read_file"}).stderr
    again = cli("resume")
    assert all(text in again.stdout for text in ("Tools:", "JS_ERROR app.js:2:", "4\tshow();"))
    third = answer(again, MEND, DONE)
    assert re.search(r"site/index.html: fixed \(2 rounds, about \d+ tokens\)", third.stdout)
    assert (third.returncode, "total" in Path("site/app.js").read_text(), "two.html: failed" in third.stdout) == (
        4,
        True,
        True,
    )
    last = answer(third, edit("two.html", "documnt", "document"), DONE)
    assert (last.returncode, "2 pages: 2 fixed" in last.stdout) == (0, True)
    assert "No run here waits" in cli("resume").stderr
    cli("undo")
    assert files_in() == SITE | {"site/two.html": THROWS}


def test_the_caller_can_give_up_a_page_or_end_the_run():
    write({"site/two.html": THROWS})
    report = uiproof.fix("site", model="caller", offline=True, viewports=["400x800"])
    assert (report.status, bool(report)) == ("waiting", False)
    report = uiproof.answer(report.request.id, give_up="No idea.")
    assert ([result.note for result in report.results], "two.html" in report.request.prompt) == (
        ['The caller gave up: "No idea."'],
        True,
    )
    report = uiproof.resume(no_model=True)
    assert (report.status, report.summary) == ("failed", "2 pages: 2 manual_review_required")


def test_a_resumed_run_judges_by_its_own_settings():
    report = uiproof.fix("site", model="caller", offline=True, viewports=["400x800"], diff=True)
    report = uiproof.answer(report.request.id, [edit("app.js", "totl", "tutl"), DONE])
    report = uiproof.answer(report.request.id, [edit("app.js", "tutl", "total"), DONE])
    assert (report.status, files_in(), "+const show" in report.patch) == ("passed", SITE, True)
    assert sorted(path.name for path in Path(".uiproof").rglob("*.jpg")) == [
        "1-after-400x800.jpg",
        "1-before-400x800.jpg",
    ]


def test_a_run_from_a_checkout_is_not_resumed(tmp_path_factory):
    uiproof.fix("site", model="caller", offline=True)
    refused = cli("resume", XDG_STATE_HOME=str(tmp_path_factory.mktemp("another-user")))
    assert (refused.returncode, "not started by this user" in refused.stderr) == (2, True)


def test_a_killed_run_repeats_no_finished_request(serve):
    asked, killed = threading.Event(), threading.Event()
    script = Script(serve, [MEND], lambda _: (asked.set(), killed.wait(30), "Late.")[-1], [DONE])
    flags = ["--base-url", script.url]
    command = [sys.executable, "-m", "uiproof", "fix", "site", "--offline", "--model", "openai-chat:scripted", *flags]
    with subprocess.Popen(command, env=os.environ) as process:
        assert asked.wait(60)
        assert "another command" in cli("resume", *flags).stderr
        process.kill()
    killed.set()
    assert files_in() == SITE
    assert "fixed (2 rounds" in cli("resume", *flags).stdout
    assert len(script.requests) == 3


def test_a_line_cut_short_is_an_unfinished_step(project):
    Journal(project / "journal.jsonl").record("one", 1)
    with (project / "journal.jsonl").open("ab") as file:
        file.write(b'{"format_version":1,"step":"two","val')
    Journal(project / "journal.jsonl").record("three", 3)
    assert Journal(project / "journal.jsonl").steps() == ["one", "three"]


def test_a_replay_goes_through_the_real_gate_and_says_what_it_is(ask, warm):
    recorded, _ = ask([call("read_file", path="app.js")], [MEND, DONE])
    lines = Path(".uiproof/runs", recorded.run, "replay.jsonl").read_text()
    write(
        {"saved.jsonl": "\ufeff" + lines.replace("\n", "\r\n")}
        | {name.replace("site", "copy"): text for name, text in SITE.items()}
    )
    report = warm.run(warm.checker().fix("copy", model="replay:saved.jsonl"))
    assert (report.results[0].outcome, report.replay, report.model) == ("fixed", True, "replay:saved.jsonl")
    for text in (report.text(), Path(report.report).read_text(), cli("runs").stdout):
        assert "a replay of recorded replies" in text
    write(SITE | {"saved.jsonl": lines.replace('"new_text":"total"', '"new_text":"nothing"')})
    report = warm.run(warm.checker().fix("site", model="replay:saved.jsonl"))
    assert (report.results[0].outcome, files_in()) == ("unavailable", SITE)
    assert "no reply for this step: index.html 3" in report.text()


def test_undo_refuses_to_drop_an_edit_made_between_two_changes(ask):
    write({"site/index.html": page("<div style='width:700px'>Wide</div>\n\n<script>documnt.title = 'A';</script>\n")})

    def meanwhile(_):
        write({"site/index.html": Path("site/index.html").read_text() + "\n<p>Mine</p>"})
        return [edit("index.html", "documnt", "document"), DONE]

    assert ask(meanwhile)[0].status == "passed"
    assert (cli("undo").returncode, "Mine" in Path("site/index.html").read_text()) == (1, True)


def test_a_run_stored_in_format_1_opens_and_is_undone():
    shutil.copytree(Path(__file__).parent / "stored/run-1", ".uiproof/runs/20270101-120000-000aa")
    write({"a.html": Path(".uiproof/runs/20270101-120000-000aa/after.html").read_bytes()})
    assert "a.html: fixed" in cli("runs", "000aa").stdout
    assert (cli("undo").returncode, "max-width" in Path("a.html").read_text()) == (0, False)

"""Batches on the embedded queue."""

import contextlib
import json
import signal
import threading
from pathlib import Path

import psutil
import pytest
from cluster import launch, until
from conftest import cli, page, write
from hypothesis import given
from hypothesis import strategies as st
from scripted import BROKEN, DONE, KEY, MEND, SCRIPT, Failure, Script, edit, files_in

import uiproof
from uiproof.runs.report import HtmlReport
from uiproof.verdict import Repair, Target, conclude, extend, summarise
from uiproof.workflows.fix.combining import Combination, groups_of
from uiproof.workspace.promotion import Change

LINK = '<link rel="stylesheet" href="site.css">'
INLINE = BROKEN.replace('<script src="app.js"></script>', f"<script>{SCRIPT}</script>")


def wide_pages(count):
    write({f"site/{n:02}.html": page(f"<p>Page {n}", "p { width: 600px }") for n in range(count)})


def run_folder():
    return max(Path(".uiproof/runs").iterdir())


def events(name):
    lines = (
        line for file in Path(".uiproof/runs").glob("*/events.jsonl") for line in file.read_text().split("\n")[:-1]
    )
    return [event for event in map(json.loads, lines) if event["event"] == name]


def outcomes(done):
    return {
        each["target"]["name"].removeprefix("site/"): each["outcome"] for each in json.loads(done.stdout)["results"]
    }


def mending_its_own_page(body):
    name = body["messages"][1]["content"].partition(":")[0]
    return [edit(name, "totl", "total"), DONE]


def asking(script, *arguments):
    return cli(*arguments, "--base-url", script.url, "--format", "json", OPENAI_API_KEY=KEY)


def fixing(script, *arguments):
    return asking(script, "fix", "site", "--offline", "--model", "openai-chat:scripted", *arguments)


def test_a_plain_check_does_not_import_the_queue():
    wide_pages(1)
    assert "dbos" not in cli("check", "site", PYTHONPROFILEIMPORTTIME="1").stderr


def test_a_queued_check_gives_the_verdicts_of_a_plain_one():
    write(
        {
            "我的 site/a.html": page(LINK + "<p>A"),
            "我的 site/site.css": "p { width: 600px }",
            "我的 site/b.html": page("<p>B<img src=gone.png alt=Gone>"),
        }
    )
    write({"uiproof.toml": '[[ignore]]\ncode = "RESOURCE_FAILED"\npath = "*/b.html"'})
    plain, queued = (
        cli("check", "我的 site", "--format", "json", *more) for more in ((), ("--queue", "--report", "out"))
    )
    assert (queued.returncode, queued.stdout) == (1, plain.stdout)
    assert "data:image/jpeg" in Path("out/index.html").read_text() and not list(run_folder().glob("queue*"))
    write({"我的 site/site.css": ""})
    assert cli("retry").stdout == "我的 site/a.html: passed\n"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_broken_off_fix_goes_on_and_applies_nothing_twice(how):
    wide_pages(10)
    before = files_in()
    with launch("fix", "site", "--offline", "--workers", 2) as submitter:
        until(lambda: len(events("promoted")) >= 3)
        others = psutil.Process(submitter.pid).children(recursive=True)
        submitter.send_signal(how)
        assert "Traceback" not in submitter.communicate()[1]
    until(lambda: not any(each.is_running() and each.status() != "zombie" for each in others))
    assert "can be resumed" in cli("runs").stdout
    done = cli("resume", "--format", "json")
    assert set(outcomes(done).values()) == {"fixed"} and len(outcomes(done)) == 10
    assert all(text.count("max-width") == 1 for text in files_in().values())
    assert sorted(each["page"] for each in events("judged") if each["side"] == "before")[:3] == sorted(before)[:3]
    assert cli("resume").returncode == 2 and cli("undo").returncode == 0 and files_in() == before


def test_a_kill_between_the_write_and_its_record_loses_nothing(monkeypatch):
    from uiproof.workflows.fix.intake import Intake

    wide_pages(1)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(Intake, "_close", lambda *_: 1 / 0)
        uiproof.fix("site", workers=1)
    assert "max-width" in files_in()["site/00.html"]
    assert outcomes(cli("resume", "--format", "json")) == {"00.html": "fixed"} and len(events("promoted")) == 1


def test_a_small_fix_can_be_resumed_too():
    write({"site/a.html": page("<p>A</p><script>for (let end = performance.now() + 1; end; );</script>")})
    with launch("fix", "site", "--timeout", 2) as submitter:
        until(
            lambda: (
                list(Path().glob(".uiproof/runs/*/journal.jsonl")) and "true" in (run_folder() / "run.json").read_text()
            )
        )
        submitter.kill()
    write({"site/a.html": page("<p>A")})
    assert outcomes(cli("resume", "--format", "json")) == {"a.html": "already_ok"}


def test_cancelling_ends_the_run_for_good():
    wide_pages(30)
    with launch("fix", "site", "--offline") as submitter:
        until(lambda: events("promoted"))
        said = cli("cancel")
        assert submitter.wait() == 130 and "is cancelled. It had changed" in said.stdout
    assert 0 < len(events("promoted")) < 30 and not list(run_folder().glob("queue*"))
    assert "was cancelled" in cli("resume", run_folder().name).stderr and cli("cancel").returncode == 2


def test_pages_that_share_a_sheet_keep_each_others_changes():
    sheet = ".a {\n  width: 600px;\n}\n\n.b {\n  width: 700px;\n}\n"
    write(
        {
            "site/site.css": sheet,
            **{f"site/{n}{m}.html": page(f'{LINK}<p class="{n}">Text') for n in "abc" for m in (1, 2)},
        }
    )
    for more in (("--diff",), ()):
        done = cli("fix", "site", "--workers", 4, "--format", "json", *more)
        assert list(outcomes(done).values()) == ["fixed"] * 4 + ["already_ok"] * 2
        assert json.loads(done.stdout)["patch"].count("+++") == 1 and (files_in()["site/site.css"] == sheet) == bool(
            more
        )
    assert files_in()["site/site.css"].count("max-width") == 2 and cli("check", "site").returncode == 0


def test_a_shared_change_that_harms_another_page_goes_into_the_page_itself():
    other = page(
        f'{LINK}<div style="overflow-x: auto"><p class="a" style="white-space: nowrap; overflow: hidden">{"word " * 13}</div>'
    )
    write(
        {
            "site/site.css": ".a {\n  width: 600px;\n}\n",
            "site/a.html": page(f'{LINK}<p class="a">Text'),
            "site/b.html": other,
        }
    )
    assert outcomes(cli("fix", "site/a.html", "--workers", 2, "--format", "json")) == {"a.html": "fixed"}
    assert "max-width" not in files_in()["site/site.css"] and cli("check", "site").returncode == 0


def test_one_conversation_mends_a_shared_script_for_all(serve):
    write({"site/app.js": SCRIPT, **{f"site/{n}.html": BROKEN for n in range(4)}})
    script = Script(serve, [MEND, DONE])
    assert set(outcomes(fixing(script, "--workers", 4)).values()) == {"fixed"} and len(script.requests) == 1
    assert (
        "totl" in (run_folder() / "transcripts/1.md").read_text()
        and (run_folder() / "replay.jsonl").read_text().count("\n") == 1
    )


def test_waiting_on_the_model_holds_no_browser(serve):
    write({f"site/{n}.html": INLINE for n in range(4)})
    all_asking = threading.Barrier(4, timeout=60)

    def together(body):
        all_asking.wait()
        return mending_its_own_page(body)

    assert set(outcomes(fixing(Script(serve, together), "--workers", 4, "--jobs", 1)).values()) == {"fixed"}


def test_a_rate_limit_slows_the_batch_and_fails_no_page(serve):
    write({f"site/{n}.html": INLINE for n in range(3)})
    script = Script(serve, *[Failure(429)] * 15, mending_its_own_page)
    assert set(outcomes(fixing(script, "--workers", 3)).values()) == {"fixed"} and len(script.requests) == 18


def test_a_refused_key_and_a_spent_budget_pause_it_and_no_reply_is_paid_twice(serve):
    write({f"site/{n}.html": INLINE for n in range(3)})
    refused = fixing(Script(serve, Failure(401)), "--workers", 1, "--budget", 300)
    assert refused.returncode == 3 and json.loads(refused.stdout)["summary"] == "3 pages: 3 unavailable; paused"

    def thinking_first(body):
        return mending_its_own_page(body) if len(body["messages"]) > 2 else "Let me think."

    script = Script(serve, thinking_first)
    spent = asking(script, "resume")
    assert (
        list(outcomes(spent).values()) == ["fixed", "unavailable", "unavailable"]
        and "budget: 300 tokens" in spent.stdout
    )
    assert set(outcomes(asking(script, "resume", "--budget", 9000)).values()) == {"fixed"} and len(script.requests) == 6


def test_pages_that_need_review_are_retried_with_a_model(serve):
    write({"site/a.html": INLINE, "site/b.html": page("<p>Sound")})
    assert outcomes(cli("fix", "site", "--format", "json"))["a.html"] == "manual_review_required"
    script = Script(serve, mending_its_own_page)
    assert outcomes(asking(script, "retry", "--model", "openai-chat:scripted")) == {"a.html": "fixed"}
    assert "no page to retry" in cli("retry").stderr


def test_a_page_that_kills_its_worker_is_set_aside_and_no_other(serve):
    def kill_the_worker(handler, _):
        for child in psutil.Process(submitter.pid).children():
            with contextlib.suppress(psutil.Error):
                child.kill()

    trap = serve({"/trap.png": kill_the_worker})
    write(
        {f"site/{n}.html": page("<p>Sound") for n in range(5)}
        | {"site/1.html": page(f'<p>Deadly<img alt="" src="{trap.url}/trap.png">')}
    )
    with launch("check", "site", "--queue", "--format", "json") as submitter:
        results = json.loads(submitter.communicate(timeout=120)[0])["results"]
    assert [each["status"] for each in results] == ["passed", "unavailable", "passed", "passed", "passed"]
    assert results[1]["diagnostics"][0]["code"] == "PAGE_SET_ASIDE"


def test_a_large_report_is_a_table_with_the_pages_that_need_a_person_first(warm, tab):
    def repair(number):
        verdict = conclude(Target("page", f"site/<b>{number}.html"), "v1", [])
        result = extend(verdict, Repair, outcome="already_ok" if number % 9 else "manual_review_required")
        result.valid, result.status = (True, "passed") if number % 9 else (False, "failed")
        return result

    html, results = HtmlReport(Path("out")), [repair(number) for number in range(1, 121)]
    for result in results:
        html.add_repair(result, result, {"before": []}, "")
    index = html.finish(summarise(results))
    assert all(warm.check(each, profile="strict").valid for each in (index, "out/uiproof-pages/1.html"))
    tab.goto(index.resolve().as_uri())
    assert tab.locator("li").count() == 120 and tab.locator("li:nth-child(-n+13).attention").count() == 13
    tab.click("text=site/<b>9.html")
    assert tab.inner_text("h2") == "site/<b>9.html"
    tab.click("text=All pages")
    assert tab.url == index.resolve().as_uri()


@given(st.lists(st.tuples(st.integers(0, 7), st.booleans()), max_size=8))
def test_a_combination_holds_every_change_that_it_took_and_no_other(edits):
    base, combination, taken = [f"line {'abcdefgh'[n]}\n" for n in range(8)], Combination(), {}
    for number, (at, replaces) in enumerate(edits):
        mark = f"new {'ijklmnop'[number]}\n"
        lines = [*base[:at], mark, *base[at + replaces :]]
        taken[mark] = combination.add([Change(Path("a.css"), "".join(base).encode(), "".join(lines).encode())])
    combined = b"".join(change.after for change in combination.changes()).decode()
    assert {mark: combined.count(mark) for mark in taken} == taken


def test_pages_are_grouped_by_the_files_that_join_them():
    groups = groups_of({"a": "x", "b": "y", "c": "z", "d": "xy"})
    assert sorted((sorted(files), sorted(pages)) for files, pages in groups) == [
        (["x", "y"], ["a", "b", "d"]),
        (["z"], ["c"]),
    ]

"""The command line, the Python API, settings and the report."""

import asyncio
import json
from pathlib import Path

import pytest
from conftest import cli, codes, page, write

import uiproof
from uiproof.browser.discover import find_browser

WIDE = page('<table class="orders"><tr><td>Total</table>', ".orders { min-width: 480px }")
FAINT = page("<p>Plain</p><aside class=ad><p>Faint</p></aside>", ".ad p { color: #bbb }")


def test_json_follows_the_contract():
    write({"site/orders.html": WIDE})
    done = cli("check", "site/orders.html", "--format", "json")
    report = json.loads(done.stdout)
    (result,) = report["results"]
    (found,) = result["diagnostics"]
    assert (done.returncode, done.stderr, report["schema_version"], report["status"]) == (1, "", 1, "failed")
    assert result["target"]["candidate_hash"].startswith("sha256:")
    assert result.items() >= {
        "validation_profile_version": "page-profiles.v1",
        "valid": False,
        "retryable": False,
        "stages": {"contract": "passed", "compile": "skipped", "render": "failed"},
        "scenarios": [],
    }.items()  # fmt: skip
    assert found.items() >= {
        "severity": "error",
        "stage": "render",
        "source": "browser-layout",
        "code": "PAGE_OVERFLOW",
        "viewport": "375x812",
        "scenario_key": None,
        "profile_key": "page-default.v1",
        "selector": "table.orders",
        "location": {"file": "site/orders.html", "line": 5, "column": 11},
    }.items()  # fmt: skip
    assert (found["facts"]["overflow_px"], found["facts"]["declaration"]) == (105, "min-width: 480px")


def test_the_terminal_underlines_the_cause():
    write({"a.html": WIDE, "b.html": page("<p>Hi</p>"), "part.html": "<li>x</li>"})
    printed = cli("check", ".").stdout
    assert " --> a.html:5:11\n5 | .orders { min-width: 480px }\n  |           ^^^^^^^^^^^^^^^^\n" in printed
    assert printed.endswith("2 pages: 1 failed, 1 passed; 1 file skipped (templates or fragments)\n")


def test_flags_beat_variables_which_beat_the_file():
    write({"a.html": FAINT, "uiproof.toml": '\ufeffprofile = "strict"\r\n'})
    assert cli("check", "a.html").returncode == 1
    assert cli("check", "a.html", UIPROOF_PROFILE="default").returncode == 0
    assert cli("check", "a.html", "--profile", "strict", UIPROOF_PROFILE="default").returncode == 1


@pytest.mark.parametrize(
    ("toml", "arguments", "message"),
    [
        ("ofline = true", [], "ofline"),
        ("profile = \n", [], "line 1"),
        ('browser = "sh"', [], "cannot choose a program"),
        ('root = ".."', [], "inside"),
        ('[[ignore]]\ncode = "OVERFLOW"', [], "not a rule"),
        ('[[ignore]]\ncode = "JS_ERROR"\nselector = "p["', [], "not valid CSS"),
        ("", ["--viewport", "wide"], "WIDTHxHEIGHT"),
        ("", ["--root", "nowhere"], "not a folder"),
        ("", ["--report", "."], "not a uiproof report"),
        ("", ["--timeout", "0"], "timeout"),
    ],
)
def test_bad_input_is_named(toml, arguments, message):
    write({"index.html": WIDE, "uiproof.toml": toml})
    done = cli("check", "index.html", *arguments)
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True)
    assert Path("index.html").read_text() == WIDE


@pytest.mark.parametrize(
    ("entry", "ignored"),
    [('path = "old/**"', 1), ('path = "new/**"', 0), ('selector = ".ad"', 1), ('selector = ".ad"\npath = "new/"', 0)],
)
def test_ignores_are_counted(entry, ignored):
    write({"old/a.html": FAINT, "uiproof.toml": f'[[ignore]]\ncode = "LOW_CONTRAST"\n{entry}'})
    verdict = uiproof.check("old/a.html")
    assert (verdict.ignored, len(verdict.diagnostics), "ignored" in verdict.summary) == (
        ignored,
        1 - ignored,
        bool(ignored),
    )


def test_an_ignored_element_does_not_shield_its_twin():
    body = "<div class=ad><div><p>One</p></div></div><div><div><p>Two</p></div></div>"
    write(
        {
            "a.html": page(body, "p { width: 600px }"),
            "uiproof.toml": '[[ignore]]\ncode = "PAGE_OVERFLOW"\nselector = ".ad"',
        }
    )
    assert codes(uiproof.check("a.html")) == ["PAGE_OVERFLOW"]


def test_the_plain_function_works_inside_a_running_loop_and_a_failure_is_falsy():
    write({"a.html": WIDE})

    async def inside():
        return uiproof.check(Path("a.html"), offline=True)

    verdict = asyncio.run(inside())
    assert (verdict.status, bool(verdict)) == ("failed", False)


def test_the_short_text_is_short_and_tame(check, project):
    throws = "".join(
        f"<script>throw new Error('{letter}\\n\\x1b[2J' + location.href + 'x'.repeat(999))</script>\n"
        for letter in "abcdefghijkl"
    )
    text = check(page("<p>Hi</p><img src='data:,'>" + throws)).text()
    assert text.count("\nerror ") == 10
    assert text.endswith("more.")
    assert not any(part in text for part in ("\x1b", str(project), "localhost", "x" * 200))


def test_the_report_stands_alone_and_passes_the_check(warm):
    trap = "<script>throw new Error('<img src=x onerror=alert(1)>')</script>"
    write({"site/a<b>.html": WIDE + trap, "site/ok.html": FAINT})
    for _ in range(2):
        assert cli("check", ".", "--report", "out").stdout.endswith(
            "2 pages: 1 failed, 1 passed\nReport: out/index.html\n"
        )
    html = Path("out/index.html").read_text()
    assert (html.count("data:image/jpeg"), 'class="box error"' in html, "<img src=x" in html) == (4, True, False)
    assert warm.check("out/index.html", profile="strict").text() == "out/index.html: passed"


def test_explain_and_doctor():
    assert "min-height" in cli("explain", "content-clipped").stdout
    assert "Did you mean JS_ERROR" in cli("explain", "JS_EROR").stderr
    assert json.loads(cli("doctor", "--format", "json").stdout)["trial_check"] == "passed"


def test_every_public_name_can_be_imported():
    assert [getattr(uiproof, name).__name__ for name in uiproof.__all__] == uiproof.__all__


def test_a_browser_in_the_working_folder_can_be_named():
    write({"index.html": page("<p>Seeds"), "mine": f'#!/bin/sh\nexec "{find_browser(None).path}" "$@"'})
    Path("mine").chmod(0o755)
    assert cli("check", "index.html", "--browser", "./mine").returncode == 0

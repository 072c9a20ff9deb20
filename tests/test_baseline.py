"""With a baseline, old errors are counted and only new ones fail."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import cli, codes, page, write

import uiproof

BODY = """<link rel="stylesheet" href="样 式.css"><p class="wide">Wide words</p>
<img src="gone.png" alt="Gone" width="20" height="20"><script>nothing()</script>"""
CSS = ".wide { width: 500px; background: #eee }\n"


def git(*arguments):
    subprocess.run(
        ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments], check=True, capture_output=True
    )


@pytest.fixture(autouse=True)
def committed(project):
    write({"site/index.html": page(BODY), "site/样 式.css": CSS, ".gitignore": "dist\n"})
    git("init")
    git("add", "-A")
    git("commit", "-m", "Old")


@pytest.fixture
def against(warm):
    return lambda baseline="HEAD", target="site": warm.run(warm.checker().check(target, baseline=baseline))


def test_old_errors_that_have_moved_are_counted_and_do_not_fail(against):
    shutil.copytree("site", "old")
    write({"site/index.html": page(f"<h1>New</h1>\n<p>Words above</p>\n{BODY}"), "site/样 式.css": f"\n\n{CSS}"})
    assert [(each.valid, each.old_errors, each.errors) for each in (against(), against("old"))] == [(True, 3, [])] * 2
    done = cli("check", "site", "--baseline", "HEAD", "--offline")
    assert (done.returncode, "passed; 3 old errors" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("files", "new"),
    [
        ({"site/样 式.css": CSS.replace("500", "600")}, "PAGE_OVERFLOW"),
        (
            {"site/样 式.css": CSS + "@media (min-width: 700px) and (max-width: 800px) { .wide { width: 900px } }"},
            "PAGE_OVERFLOW",
        ),
        ({"site/index.html": page(BODY + '<p class="wide">Another</p>')}, "PAGE_OVERFLOW"),
        ({"site/index.html": page(BODY + "<script>other()</script>")}, "JS_ERROR"),
        ({"site/index.html": page(BODY + "\n<script>nothing()</script>")}, "JS_ERROR"),
        ({"site/index.html": page(BODY.replace("gone.png", "lost.png"))}, "RESOURCE_FAILED"),
        ({"site/new.html": page("<p>Hello</p><script>nothing()</script>")}, "JS_ERROR"),
    ],
)
def test_a_new_or_larger_error_fails_and_is_the_only_one_named(against, files, new):
    write(files)
    verdict = against()
    assert (verdict.status, {each.code for each in verdict.errors}, verdict.old_errors >= 2) == ("failed", {new}, True)


def test_old_errors_do_not_crowd_out_a_new_one(against):
    images = "".join(f'<img src="old{number}.png" alt="Old" width="9" height="9">' for number in range(20))
    write({"old/index.html": page(f"<p>Hello</p>{images}")})
    write({"site/index.html": page(f'<p>Hello</p>{images}<img src="zz.png" alt="New" width="9" height="9">')})
    verdict = against("old")
    assert (["zz.png" in each.message for each in verdict.errors], verdict.old_errors) == ([True], 20)


def test_a_blank_page_is_never_excused(against):
    write({"old/index.html": page("<div></div>"), "site/index.html": page("<div></div>")})
    assert "BLANK_PAGE" in codes(against("old"))


def test_a_file_that_the_baseline_lacks_or_shares_excuses_nothing(against):
    shutil.copytree("site", "dist")
    shutil.copy("site/index.html", "site/before.html")
    assert (against(target="dist").old_errors, against(target="dist").status) == (0, "failed")
    assert [each.code for each in against("site/before.html", "site/index.html").errors] == [
        "PAGE_OVERFLOW",
        "RESOURCE_FAILED",
    ]


def test_the_loss_of_a_file_that_git_ignores_is_new(against):
    write({"site/index.html": page('<p>Hello there</p><script src="dist/app.js"></script>')})
    git("commit", "-am", "Load the build")
    assert [each.code for each in against().errors] == ["RESOURCE_FAILED"]


@pytest.mark.parametrize(
    ("baseline", "target", "words"),
    [
        ("nowhere", "site", "neither a path nor a git revision"),
        ("--all", "site", "neither a path nor a git revision"),
        ("", "site", "neither a path nor a git revision"),
        ("site", "site", "an older copy of one target"),
        ("site/index.html", "site", "an older copy of one target"),
        ("both", "site", "both a path and a git revision"),
        ("HEAD", "http://localhost/", "for files and folders"),
    ],
)
def test_a_bad_baseline_is_named(against, baseline, target, words):
    git("tag", "both")
    Path("both").mkdir()
    with pytest.raises(uiproof.InputError, match=words):
        against(baseline, target)

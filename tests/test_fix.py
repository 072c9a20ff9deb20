"""Repair without a model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import HEAD, cli, page, write

import uiproof
from uiproof.operations import Fix, Host

CASES = Path(__file__).parent / "cases"
LABELS = json.loads((CASES / "expected.json").read_text())["pages"]
MENDABLE = ("PAGE_OVERFLOW", "CONTENT_CLIPPED", "TEXT_OVERLAP", "CONTROL_OBSCURED", "VIEWPORT_META_MISSING")
LINKED = f'{HEAD}<link rel="stylesheet" href="site.css">\n<body>\n'
SHEET = "body { margin: 0 }\n.card {\n  width: 600px;\n}\n"


@pytest.fixture
def fix(warm, project):
    def fix(*targets, write=True, done=lambda: None):
        host = Host()
        host.stage = lambda label, total: done
        return warm.run(Fix(targets=list(targets), diff=not write).run(warm.checker(), host))

    return fix


def outcomes(report):
    return [(result.outcome, result.applied) for result in report.results]


@pytest.mark.parametrize("name", [name for name, label in LABELS.items() if label["code"] in MENDABLE])
def test_labelled_defects_are_mended_briefly(fix, warm, name):
    shutil.copytree(CASES / "pages/assets", "assets")
    shutil.copy(CASES / f"pages/{name}.html", "a.html")
    report = fix("a.html")
    added = [line for line in report.patch.splitlines() if line.startswith("+") and not line.startswith("+++")]
    assert (outcomes(report), warm.check("a.html").status) == ([("fixed", True)], "passed")
    assert len(added) <= 3
    assert "!important" not in "".join(added)


def test_the_patch_is_written_like_the_code_around_it(fix):
    write(
        {
            "a.html": LINKED + "<p class=row><b>One</b>",
            "site.css": ".row {\n\tmargin: 0 -40px;\n\tpadding: 40px;\n}\n\nb { color: #111 }\n",
        }
    )
    fix("a.html")
    added = "\tmargin-right: 0;\n\tmargin-left: 0;\n"
    assert (
        Path("site.css").read_text()
        == f".row {{\n\tmargin: 0 -40px;\n{added}\tpadding: 40px;\n}}\n\nb {{ color: #111 }}\n"
    )


def test_a_scoped_rule_follows_the_rule_that_it_overrides(fix):
    write(
        {
            "a.html": LINKED + "<p class=card>One",
            "site.css": "body { margin: 0 }\n.card {\n    translate: 9px;\n    max-width: 600px;\n}\n",
        }
    )
    fix("a.html")
    scoped = "@media (max-width: 607px) {\n    .card {\n        translate: none;\n    }\n}\n"
    assert Path("site.css").read_text().endswith(f"600px;\n}}\n{scoped}")


def test_a_closed_backdrop_takes_taps_again_when_it_opens(fix):
    shutil.copy(CASES / "pages/obscured-transparent-overlay.html", "a.html")
    assert ".backdrop.open { pointer-events: auto; }" in fix("a.html").patch


def test_freed_columns_are_stacked_and_not_squeezed(fix):
    columns = "<p>Some running text that needs more than a word a line to be read.</p>" * 4
    write(
        {"a.html": page(f"<main>{columns}</main>", "body { min-width: 960px }\nmain { display: flex }\np { flex: 1 }")}
    )
    report = fix("a.html")
    assert (outcomes(report), "flex-direction: column" in report.patch) == ([("fixed", True)], True)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_bytes_mode_undo_and_a_second_run(fix, encoding):
    text = page("<p>欢迎光临</p>", "/* 样式 */\np { width: 600px }").replace("\n", "\r\n")
    original = text.replace("utf-8", "gbk" if encoding == "gbk" else "utf-8").encode(encoding)
    path = Path("站点 一/首页.html")
    write({path: original})
    path.chmod(0o640)
    assert outcomes(fix("站点 一")) == [("fixed", True)]
    mended = path.read_bytes().decode(encoding)
    assert (mended.count("\n") == mended.count("\r\n"), "样式" in mended, path.stat().st_mode & 0o777) == (
        True,
        True,
        0o640,
    )
    assert outcomes(fix("站点 一")) == [("already_ok", False)]
    assert cli("undo").returncode == 0
    assert path.read_bytes() == original


def test_diff_writes_nothing_and_git_takes_it(project):
    shutil.rmtree(".git")
    subprocess.run(["git", "init", "-q"], check=True)
    write({"my site/a.html": LINKED + "<p class=card>Hi", "my site/site.css": SHEET.replace("\n", "\r\n").rstrip()})
    patch = subprocess.run([sys.executable, "-m", "uiproof", "fix", "my site", "--diff"], capture_output=True)
    assert (patch.returncode, Path(".uiproof").exists(), "max-width" in Path("my site/site.css").read_text()) == (
        0,
        False,
        False,
    )
    subprocess.run(["git", "apply"], input=patch.stdout, check=True, capture_output=True)
    assert uiproof.check("my site").status == "passed"


def test_a_shared_sheet_is_changed_once(fix):
    write({f"{name}.html": LINKED + f"<p class=card>{name}" for name in "abc"} | {"site.css": SHEET})
    report = fix(".")
    assert (outcomes(report), report.patch.count("+++"), report.patch.count("@media") <= 1) == (
        [("fixed", True)] * 3,
        1,
        True,
    )


@pytest.mark.parametrize(
    "other",
    [
        '<div style="width: 90px; overflow: auto"><p class=card style="white-space: nowrap; overflow: hidden">A long line of text that needs its width</p></div>',
        '<script src="https://cdn.invalid/lib.js"></script>',
        "{% block body %}{% endblock %}",
    ],
    ids=["harmed", "unavailable", "template"],
)
def test_a_sheet_is_left_alone_for_the_sake_of_a_page_that_was_not_named(fix, other):
    write({"a.html": LINKED + "<p class=card>Hi", "other.html": LINKED + other, "site.css": SHEET})
    assert outcomes(fix("a.html")) == [("fixed", True)]
    assert (Path("site.css").read_text(), Path("other.html").read_text()) == (SHEET, LINKED + other)


def test_a_vendored_sheet_is_overridden_and_not_edited(fix):
    write(
        {"a.html": LINKED.replace("site.css", "lib.min.css") + "<p class=card>Hi", "lib.min.css": ".card{width:600px}"}
    )
    assert outcomes(fix("a.html")) == [("fixed", True)]
    assert Path("lib.min.css").read_text() == ".card{width:600px}"


def test_a_partial_repair_is_applied_and_stays_listed(fix):
    write({"a.html": page("<p>Hi</p><script>null.x</script>", "p { width: 600px }")})
    report = fix("a.html")
    assert (outcomes(report), [error.code for error in report.results[0].errors]) == (
        [("manual_review_required", True)],
        ["JS_ERROR"],
    )


def test_an_unavailable_page_is_never_changed(fix):
    text = page('<p>Hi</p><script src="https://cdn.invalid/lib.js"></script>', "p { width: 600px }")
    write({"a.html": text})
    assert (outcomes(fix("a.html")), Path("a.html").read_text()) == ([("unavailable", False)], text)


def test_a_file_edited_meanwhile_is_kept(fix):
    wide = page("<p>Hi</p>", "p { width: 600px }")
    write({"a.html": wide, "b.html": wide})
    finished = []

    def edit_at_the_end():
        finished.append(1)
        if len(finished) == 2:
            write({"a.html": "mine"})

    report = fix(".", done=edit_at_the_end)
    assert outcomes(report) == [("manual_review_required", False), ("fixed", True)]
    assert (Path("a.html").read_text(), "changed during the run" in report.results[0].note) == ("mine", True)


def test_the_run_folder_and_its_commands(warm):
    write({"a.html": page("<p>Hi</p>", "p { width: 600px }"), "z.html": page("<p>Hi</p><script>null.x</script>")})
    done = cli("fix", ".", "--no-model", "--format", "json")
    report = json.loads(done.stdout)
    folder = Path(report["report"]).parent
    assert (done.returncode, [each["outcome"] for each in report["results"]]) == (
        1,
        ["fixed", "manual_review_required"],
    )
    assert json.loads((folder / "run.json").read_text())["format_version"] == 2
    assert {"1-before-375x812.jpg", "1-before-1440x900.jpg", "1-after-375x812.jpg", "1-after-1440x900.jpg"} <= {
        shot.name for shot in folder.glob("screenshots/*")
    }
    assert ((folder / "patch.diff").read_text(), Path(".uiproof/.gitignore").read_text()) == (report["patch"], "*\n")
    html = (folder / "index.html").read_text()
    assert html.index("z.html") < html.index("a.html")
    assert warm.check(folder / "index.html", profile="strict").diagnostics == []
    assert report["run"] in cli("runs").stdout
    assert "z.html: manual_review_required" in cli("runs", report["run"]).stdout
    write({"a.html": "mine"})
    refused = cli("undo", report["run"])
    assert (refused.returncode, "a.html changed" in refused.stderr, Path("a.html").read_text()) == (1, True, "mine")
    assert (cli("runs", "--prune", "0").stdout, cli("undo").returncode) == ("Removed 1 run.\n", 2)


def test_a_border_does_not_move_at_widths_that_were_sound(fix):
    shutil.copy(CASES / "pages/clipped-fixed-height-card.html", "a.html")
    assert "+@media (max-width: " in fix("a.html").patch

"""From a brief to an app, with scripted models behind HTTP."""

import io
import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import cli, codes, write
from PIL import Image, ImageDraw
from scripted import KEY, Failure, Script, holding
from tally import APP, FILES, PLAN, click, edits, expect, files, submit

import uiproof
from uiproof.toolchain import install

WRONG_SUM = {"src/App.jsx": APP.replace("a + b", "b")}


@pytest.fixture
def build(warm, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def build(*replies, planned=True, **arguments):
        script = Script(serve, *replies)
        if planned:
            write({"plan.json": json.dumps(PLAN)})
            arguments["plan"] = "plan.json"
        work = warm.checker().build("A tally", "app", model="openai-chat:scripted", base_url=script.url, **arguments)
        return warm.run(work), script

    return build


def said(script, number):
    return json.dumps(script.requests[number]["messages"][1:], ensure_ascii=False)


def test_an_app_is_planned_mended_polished_and_delivered_to_stand_alone(build, project):
    report, script = build(
        submit(**PLAN),
        files(WRONG_SUM),
        edits(("=> b,", "=> a + b,")),
        edits(("#123", "#234"), path="src/app.css"),
        planned=False,
    )
    assert (report.status, report.verdict.valid, report.fix_rounds, report.polished, report.tokens) == (
        "passed",
        True,
        1,
        True,
        440,
    )
    assert [each["command"] for each in report.commands if each["succeeded"]] == [
        "npm ci --ignore-scripts",
        "npm run build",
        "npm run preview",
    ]
    assert (
        'SCENARIO_FAILED src/App.jsx:16:7 in \\"Adding\\" at 375x812: Step 6 (expect \\"17\\" within \\"Total\\"): it is not shown. There it shows: \\"Total 5\\"'
        in said(script, 2)
    )
    assert (Path("app/src/App.jsx").read_text(), "#234" in Path("app/src/app.css").read_text()) == (APP, True)
    assert "<title>Tally &lt;b&gt;</title>" in Path("app/index.html").read_text()
    assert [text for text in (KEY, str(project), script.url) if holding(text, ".uiproof", "app")] == []
    assert json.loads(Path(report.report).with_name("report.json").read_text())["verdict"]["status"] == "passed"
    assert cli("check", report.report, "--offline").returncode == 0
    assert "built and verified" in cli("runs", report.run).stdout

    install.install_in(project / "app")
    command, environment = install.npm("run", "build")
    subprocess.run(command, env=environment, cwd="app", check=True, capture_output=True)
    guard = ["check", "app/dist", "--scenarios", "app/scenarios.json", "--profile", "app"]
    assert cli(*guard).returncode == 0
    Path("app/dist/data/tip.json").write_text('"Lorem ipsum"')
    assert "PLACEHOLDER_TEXT" in cli(*guard).stdout


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"package.json": "{}"}, "manifest"),
        ({"src/../vite.config.js": "1"}, "leaves the app"),
        ({"/tmp/a.js": "1"}, "leaves the app"),
        ({".npmrc": "1"}, "manifest"),
        ({"src/node_modules/react/index.js": "1"}, "manifest"),
        ({"src/Main.jsx": "1"}, "scaffold"),
        ({"public/index.html": "1"}, "must be src/"),
        ({"src/a.js": 'export * from "axios";'}, 'src/a.js:1: \\"axios\\" is not allowed'),
        ({"src/a.js": 'import a from "../../secret.js?raw";'}, "no plain path"),
        ({"src/a.js": 'import.meta.glob("/**");'}, "import.meta.glob is not allowed"),
        ({"src/app.css": '@import "/etc/hostname";'}, "CSS cannot refer"),
        ({"src/a.js": "//" + "a" * 24_000}, "the limit is 24,000"),
        ({f"src/a{number}.js": "" for number in range(10)}, "the limit is 12"),
    ],
    ids=range(13),
)
def test_a_refused_answer_goes_back_with_its_reason_three_times(build, changes, told):
    report, script = build(files(changes))
    assert (report.status, codes(report.verdict), len(script.requests), Path("app").exists()) == (
        "failed",
        ["ANSWER_REFUSED"],
        3,
        False,
    )
    assert told in json.dumps(script.requests[1]["messages"][-1])


def test_a_cut_off_answer_and_a_plan_that_proves_nothing_go_back(build):
    idle = PLAN | {"scenarios": [{"name": "Idle", "route": "/", "steps": [click("Add"), expect("Total")]}]}
    report, script = build(
        [{"tool": "submit", "arguments": '{"title": "Ta'}],
        submit(**idle),
        submit(**PLAN),
        planned=False,
        plan_only=True,
    )
    assert ("cut off" in said(script, 1), "prove nothing" in said(script, 2)) == (True, True)
    assert (report.status, report.out, Path("app").exists()) == ("passed", "app.plan.json", False)
    edited = Path("app.plan.json").read_text().replace('"17"', '"18"')
    write({"app.plan.json": "\ufeff" + edited.replace("\n", "\r\n")})
    report, _ = build(files(), planned=False, plan="app.plan.json", fix_rounds=0)
    assert 'expect "18"' in report.verdict.errors[0].message


@pytest.mark.parametrize(
    ("changes", "code", "place"),
    [
        ({"src/App.jsx": APP.replace("<h1>Tally</h1>", "<h1>Tally<h1>")}, "BUILD_FAILED", "app/src/App.jsx:"),
        ({"src/App.jsx": APP.replace("{ Plus }", "{ Pluss as Plus }")}, "BUILD_FAILED", "app/src/App.jsx:2:"),
        ({"src/App.jsx": APP.replace("./app.css", "./gone.css")}, "BUILD_FAILED", "app/src/App.jsx:3:"),
        ({"src/App.jsx": APP.replace("Number(amount)", "amount.a.b")}, "JS_ERROR", "app/src/App.jsx:15:"),
        (
            {"src/App.jsx": APP.replace("<h1>Tally</h1>", "<h1>Tally</h1><h3>Sums</h3>")},
            "HEADING_ORDER",
            "app/src/App.jsx:13:",
        ),
        ({"src/App.jsx": APP.replace("{tip}<", "{tip} {0 / 0}<")}, "PLACEHOLDER_TEXT", "app/src/App.jsx:17:"),
        (
            {"src/App.jsx": APP.replace('() => setTip("No tip today")', "(e) => setTip(`No tip today ${e}`)")},
            "STACK_TRACE_VISIBLE",
            "app/src/App.jsx:17:",
        ),
        ({"src/App.jsx": APP.replace("</h1>", "</h1><button>Export</button>")}, "CONTROL_DEAD", "app/src/App.jsx:13:"),
        (
            {
                "src/App.jsx": APP.replace(
                    "</h1>", "</h1><button onClick={() => setTip(<button>Undo</button>)}>Hide</button>"
                )
            },
            "CONTROL_DEAD",
            "app/src/App.jsx:13:",
        ),
        (
            {"src/App.jsx": APP.replace("</h1>", "</h1><button onClick={() => items.clear()}>Clear</button>")},
            "JS_ERROR",
            "app/src/App.jsx:13:",
        ),
        ({"src/App.jsx": APP.replace("main>", "div>")}, "LANDMARK_MISSING", None),
        ({"src/App.jsx": APP.replace("<h1>Tally", "<h1>Sums")}, "REQUIRED_TEXT_MISSING", None),
        (
            {"src/App.jsx": APP.replace("<h1>", '<img alt="" src="http://pictures.invalid/a.png" /><h1>')},
            "REQUEST_BLOCKED",
            None,
        ),
        ({"src/app.css": "h1 { color: #123 }\n.tip { width: 340px }"}, "PAGE_OVERFLOW", "app/src/app.css:2:"),
        ({"src/app.css": "h1 { color: #123 }\n.tip { color: #ccc }"}, "LOW_CONTRAST", "app/src/app.css:2:"),
    ],
    ids=range(15),
)
def test_the_review_points_into_the_source(build, changes, code, place):
    report, _ = build(files(changes), fix_rounds=0)
    first = report.verdict.errors[0]
    assert (report.status, first.code, Path("app").exists()) == ("failed", code, False)
    assert str(first.location).startswith(place or "None")


def test_a_round_that_loses_what_worked_is_discarded_and_the_rounds_run_out(build):
    lossy = edits(("=> b,", "=> a + b,"), ("<h1>Tally", "<h1>Notes"))
    report, script = build(files(WRONG_SUM), lossy)
    assert (report.status, report.fix_rounds, Path("app").exists()) == ("failed", 3, False)
    assert [each["kept"] for each in report.checks] == [True, False, False, False]
    assert ("Your last edits were discarded" in said(script, 2), "The fix rounds ran out (3)" in report.text()) == (
        True,
        True,
    )


def test_a_polish_that_shows_less_is_not_promoted(build):
    report, script = build(files(), edits(("{tip}<", '{tip.startsWith("No") && tip}<')))
    assert (report.status, report.polished, Path("app/src/App.jsx").read_text()) == ("passed", False, APP)
    assert ("showed less" in report.checks[1]["note"], "image/jpeg" in said(script, 1)) == (True, True)


def test_the_fixer_gets_the_reference_in_words_and_never_as_an_image(build):
    picture = Image.new("RGB", (1440, 900), "#101828")
    ImageDraw.Draw(picture).rectangle((0, 0, 300, 900), fill="#e04f16")
    picture.save("design.jpg", "WEBP")
    report, script = build(files(), edits(), references=["design.jpg"], fix_rounds=1)
    assert (codes(report.verdict), report.likeness[0]["score"] < 0.2) == (["UNLIKE_REFERENCE"], True)
    assert ("image/webp" in said(script, 0), "base64" in said(script, 1)) == (True, False)
    assert re.search(
        r"The reference:.*Palette: #[01].*White space: 7.*x 0-21, y 0-100: #[de].*The app:", said(script, 1)
    )


def test_a_build_that_was_broken_off_resumes_after_its_last_stage(build, warm):
    report, script = build(
        submit(**PLAN), files(WRONG_SUM), Failure(401), edits(("=> b,", "=> a + b,")), planned=False, no_polish=True
    )
    assert (report.status, report.verdict.errors[0].facts["category"]) == ("unavailable", "unauthorized")
    write({"app/mine.txt": "Mine"})
    with pytest.raises(uiproof.InputError, match="not an empty folder"):
        warm.run(warm.checker().resume(base_url=script.url))
    Path("app/mine.txt").unlink()
    assert (warm.run(warm.checker().resume(base_url=script.url)).status, len(script.requests)) == ("passed", 4)


def png(width, height):
    content = io.BytesIO()
    Image.new("1", (width, height)).save(content, "PNG")
    return content.getvalue()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["none.md"], "Cannot read the brief"),
        (["gbk.txt"], "not UTF-8"),
        ([" "], "A brief has"),
        (["A", "--reference", "gbk.txt"], "not a whole PNG"),
        (["A", "--reference", "cut.png"], "not a whole PNG"),
        (["A", "--reference", "vast.png"], "more than 25,000,000 pixels"),
        (["A", "--reference", "heavy.png"], "limit of 6 MiB"),
        (["A", *["--reference", "ok.png"] * 5], "the limit is 4"),
        (["A", "--reference", "ok.png"], "is blank"),
        (["A", "--plan", "ok.json"], "missing required field"),
        (["A", "--out", "src"], "not an empty folder"),
    ],
)
def test_bad_input_is_named_before_anything_is_asked(arguments, words):
    write(
        FILES
        | {
            "gbk.txt": "记账".encode("gbk"),
            "ok.png": png(99, 99),
            "cut.png": png(999, 999)[:80],
            "vast.png": png(6000, 6000),
            "heavy.png": png(99, 99) + bytes(6 * 2**20),
            "ok.json": "{}",
        }
    )
    done = cli("build", "--out", "app", "--model", "caller", *arguments)
    assert (done.returncode, words in done.stderr, Path(".uiproof").exists()) == (2, True, False)

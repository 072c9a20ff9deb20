"""The formats that CI systems read, and the action's script."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import cli, page, write

ROOT = Path(__file__).parents[1]
LINKED = '<link rel="stylesheet" href="a,b 样.css"><p class="wide">Wide words</p>'
THROWS = r'<p>Hello</p><script>throw new Error("100% {0} [a](http://x.test) <b>\u0001\n::stop-commands::x")</script>'


@pytest.fixture(autouse=True)
def site(project, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    write(
        {
            "site/a,b 样.css": "p { margin: 0 }\n.wide { width: 900px; background: #eee }\n",
            "site/one.html": page(LINKED),
            "site/two.html": page(LINKED),
            "site/sound.html": page("<p>Hello there</p>"),
            "site/throws.html": page(THROWS),
            "site/part.html": "<li>A fragment</li>",
            "site/needs.html": page('<script src="https://cdn.invalid/a.js"></script><p>Hello</p>'),
        }
    )


def checked(name, target="site", **environment):
    done = cli("check", target, "--offline", "--format", name, "--report", "out", **environment)
    assert (done.returncode, "Report:" in done.stderr) == (1 if target == "site" else 0, True)
    return done.stdout


def test_sarif_has_results_for_faults_and_notifications_for_what_was_not_judged():
    (run,) = json.loads(checked("sarif"))["runs"]
    wide = [each["locations"][0]["physicalLocation"] for each in run["results"] if each["ruleId"] == "PAGE_OVERFLOW"]
    place = {"artifactLocation": {"uri": "site/a%2Cb%20%E6%A0%B7.css"}, "region": {"startLine": 2, "startColumn": 9}}
    assert wide == [place] * 2
    assert any("{{0}} [a] (http" in each["message"]["text"] for each in run["results"])
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {each["ruleId"] for each in run["results"]}
    for rule in run["tool"]["driver"]["rules"]:
        assert all(0 < len(rule[name]["text"]) <= 1024 for name in ("shortDescription", "fullDescription"))
        assert rule["help"]["text"]
    (invocation,) = run["invocations"]
    assert (
        invocation["executionSuccessful"],
        "needs.html" in str(invocation),
        "needs.html" in str(run["results"]),
    ) == (False, True, False)
    (run,) = json.loads(checked("sarif", "site/sound.html"))["runs"]
    assert (run["results"], run["invocations"][0]["executionSuccessful"]) == ([], True)


def test_sarif_for_github_has_no_address_with_a_scheme(serve, project, tmp_path_factory):
    server = serve({"/": page(THROWS)})
    (link := tmp_path_factory.mktemp("runner") / "checkout").symlink_to(project)
    done = cli("check", server.url, "site/throws.html", "--format", "sarif", GITHUB_WORKSPACE=str(link))
    (run,) = json.loads(done.stdout)["runs"]
    places = {each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in run["results"]}
    assert places == {f"127.0.0.1%3A{server.server_port}/", "site/throws.html"}


def test_junit_has_a_case_for_each_page():
    (suite,) = ElementTree.fromstring(checked("junit"))
    assert suite.attrib == {"name": "uiproof", "tests": "6", "failures": "3", "errors": "1", "skipped": "1"}
    cases = {Path(case.get("name")).stem: case for case in suite}
    assert (list(cases["sound"]), cases["needs"][0].tag) == ([], "error")
    assert "site/a,b 样.css:2:9" in cases["one"].findtext("failure")
    assert "<b>" in cases["throws"].findtext("failure")


def test_github_annotates_a_shared_line_once_and_a_page_cannot_issue_commands(project):
    *commands, summary = checked("github", GITHUB_WORKSPACE=str(Path.cwd().parent)).splitlines()
    opening = f"::error title=PAGE_OVERFLOW,file={Path.cwd().name}/site/a%2Cb 样.css,line=2,col=9::"
    assert sum(line.startswith(opening) for line in commands) == 1
    assert all(line.startswith(("::error title=", "::warning title=")) for line in commands)
    assert any("100%25" in line for line in commands)
    assert [("file=" in line) for line in commands if "needs.html" in line] == [False]
    assert summary.startswith("5 pages")


def test_the_action_takes_each_line_as_one_target(tmp_path):
    write({"my $(site)/index.html": page("<p>Hello there</p>")})
    (program := tmp_path / "runner/uiproof/bin/uiproof").parent.mkdir(parents=True)
    program.symlink_to(Path(sys.executable).with_name("uiproof"))
    script = textwrap.dedent((ROOT / "action.yml").read_text().rpartition("run: |\n")[2])
    given = {"RUNNER_TEMP": str(tmp_path / "runner"), "TARGETS": "my $(site)\n\nsite/one.html\n", "REPORT": "my out"}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], env=os.environ | given, capture_output=True, text=True
    )
    assert (done.returncode, "2 pages" in done.stdout, Path("my out/index.html").is_file()) == (1, True, True)

"""The labelled pages in cases/."""

import json
from pathlib import Path

import pytest
from conftest import codes

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
DEFECTS = {name: label for name, label in EXPECTED["pages"].items() if label["code"]}


@pytest.mark.parametrize("name", DEFECTS)
def test_a_defect_is_found_alone_and_on_its_line(warm, name):
    label = DEFECTS[name]
    verdict = warm.check(CASES / f"pages/{name}.html")
    assert codes(verdict) == [label["code"]]
    if label["line"]:
        assert verdict.diagnostics[0].location.line in (label["line"], label.get("also", {}).get("line"))


@pytest.mark.parametrize("name", [name for name in EXPECTED["pages"] if name not in DEFECTS])
def test_a_sound_page_raises_no_alarm(warm, name):
    assert warm.check(CASES / f"pages/{name}.html").status == "passed"


@pytest.mark.parametrize("name", DEFECTS)
def test_a_repaired_page_raises_no_alarm(warm, name):
    assert warm.check(CASES / f"repaired/{name}.html").status == "passed"


@pytest.mark.parametrize("name", ["busy-loop", "busy-loop-after-load", "reload-loop", "alert-loop"])
def test_a_page_that_never_rests_fails_on_its_line_and_costs_no_other(warm, name):
    verdict = warm.check(CASES / f"hostile/{name}.html", timeout=4)
    assert (codes(verdict), verdict.diagnostics[0].location.line) == (["PAGE_UNRESPONSIVE"], 19)
    assert warm.check(CASES / "pages/clean-spinner.html", timeout=4).status == "passed"


@pytest.mark.parametrize("name", ["beforeunload", "popup-blank", "endless-dom-growth", "fifty-thousand-elements"])
def test_an_awkward_page_is_still_judged(warm, name):
    assert warm.check(CASES / f"hostile/{name}.html", timeout=40).status == "passed"


def test_a_flood_of_console_errors_is_one_entry(warm):
    assert codes(warm.check(CASES / "hostile/console-flood.html")) == ["CONSOLE_ERROR"]

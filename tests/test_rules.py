"""Each rule has a page in rules/ and a snapshot of what is printed for it. UPDATE_SNAPSHOTS=1 rewrites them."""

import os
from pathlib import Path

import pytest
from conftest import cli, codes, page, write

from uiproof.cli.terminal import print_verdict
from uiproof.rules import all_rules

HERE = Path(__file__).parent
LONG = "A sentence that is much too long for one line of a phone, and that goes on for a good while after that."


# The rules that need a model, a component, a scenario or an app are tested with those.
@pytest.mark.parametrize(
    "code",
    [
        code
        for code, rule in all_rules().items()
        if rule.source not in ("gate", "scenario", "build") and not rule.is_for_components and not rule.for_apps
    ],
)
def test_what_a_rule_prints(warm, monkeypatch, capsys, code):
    monkeypatch.chdir(HERE / "rules")
    after, before = Path(f"{code.lower()}.html"), Path(f"{code.lower()}.before.html")
    verdict = warm.run(warm.checker().compare(before, after)) if before.exists() else warm.check(after)
    print_verdict(verdict, set())
    printed, snapshot = capsys.readouterr().out, Path(f"{code.lower()}.txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(printed)
    assert set(codes(verdict)) == {code}
    assert printed == snapshot.read_text()


ON_PURPOSE = {
    "open menu": (
        f'<button aria-expanded="true">Menu</button><div class=list><a href=#>Colours and sizes</a></div><p>{LONG}</p>',
        ".list { position: absolute; top: 36px; padding: 0 0 9px; background: #eee }",
    ),
    "cookie bar": (
        "<p style='height: 2000px'>Top</p><button>Pay now</button><div class=bar>We use cookies <button>Accept</button></div>",
        ".bar { position: fixed; inset: auto 0 0; height: 120px; background: #eee }",
    ),
    "read more": (
        f"<div class=text>{LONG}</div><button>Read more</button>",
        ".text { max-height: 24px; overflow: hidden }",
    ),
    "folded search": (
        "<div style='position: relative'><input aria-label=Search><button aria-label=Open></button></div>",
        "input, button { width: 50px; height: 50px; box-sizing: border-box; transition: width .3s } button { position: absolute; left: 0 }",
    ),
    "flip card": (
        "<div class=card><p>Front of the card</p><p class=back>Back of the card</p></div>",
        ".card { position: relative; height: 99px } .card p { position: absolute; backface-visibility: hidden } .back { transform: rotateY(180deg) }",
    ),
    "drawing": (
        "<div></div>",
        "div::after { content: ''; display: block; width: 90px; height: 90px; background: red }",
    ),
}


@pytest.mark.parametrize("name", ON_PURPOSE)
def test_what_is_hidden_on_purpose_is_no_fault(check, name):
    assert check(page(*ON_PURPOSE[name])).errors == []


def test_an_open_accordion_that_cuts_its_text_is_a_fault(check):
    css = ".answer { max-height: 24px; overflow: hidden; transition: max-height .2s }"
    assert codes(check(page(f'<button aria-expanded="true">Why?</button><div class=answer>{LONG}</div>', css))) == [
        "CONTENT_CLIPPED"
    ]


def test_a_heading_under_a_fixed_header_is_a_fault(check):
    css = "header { position: fixed; inset: 0 0 auto; height: 90px; background: #eee }"
    assert codes(check(page("<header></header><h1>Title</h1><p style='height: 2000px'>Text</p>", css))) == [
        "CONTENT_CLIPPED"
    ]


def test_a_desktop_scrollbar_makes_100vw_too_wide(check):
    (found,) = check(page("<p>Hi</p>", "p { width: 100vw; height: 2000px }")).diagnostics
    assert (found.viewport, found.facts["overflow_px"]) == ("1440x900", 15)


def test_strict_makes_warnings_errors(check):
    text = page("<p>Faint</p><img alt='' src='https://pictures.invalid/a.png'>", "p { color: #bbb }")
    assert [found.severity for found in check(text, profile="strict").diagnostics] == ["error", "warning"]


def test_field_names_that_hide_a_forms_own_properties_do_no_harm(check):
    fields = "".join(f"<p><input aria-label=x name={name}>" for name in ("style", "children", "id", "matches"))
    assert codes(check(page(f"<form>{fields}</form>", "form { width: 600px }"))) == ["PAGE_OVERFLOW"]


def test_an_image_that_waits_for_its_source_is_not_broken(check):
    assert check(page('<p>Preview</p><img alt="" src="">')).status == "passed"


def test_a_line_clamp_excuses_only_what_it_hides_itself(check):
    body = f"<div><p>{'Fresh bread from the oven every morning. ' * 30}</p></div>"
    clamp = (
        "p { margin: 0; display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 4; overflow: hidden }"
    )
    assert check(page(body, clamp)).valid
    assert codes(check(page(body, clamp + " div { height: 28px; overflow: hidden }"))) == ["CONTENT_CLIPPED"]


def test_an_image_that_a_script_only_tried_is_no_error(check):
    body = "<p>AB</p><script>new Image().src = 'face.png'</script>"
    assert check(page(body)).status == "passed_with_warnings"
    assert not check(page(body, "p { background: url(face.png) }")).valid


def test_many_harmless_touches_hide_no_overlap(check):
    rows = "<div><b>*</b><span>Seeds that grow</span></div>" * 30 + "<div><b>Sold out</b><span>Tools</span></div>"
    assert codes(check(page(rows, "div { position: relative } b { position: absolute; left: 0 }"))) == ["TEXT_OVERLAP"]


def test_many_texts_over_their_boxes_hide_none_that_is_under_its_own(check):
    css = """div { height: 40px; position: relative; background: #cde; width: 200px }
    p { position: relative; width: 260px; margin: -30px 0 30px 80px } section:last-of-type div { z-index: 1 }"""
    assert codes(check(page("<section><div></div><p>Seeds that grow in any garden</p></section>" * 9, css))) == [
        "CONTENT_CLIPPED"
    ]


def test_a_flood_of_errors_that_do_not_count_hides_none_that_does():
    late = "const all = Array.from({ length: 250 }, (_, n) => Promise.reject(new Error(n))); setTimeout(() => Promise.allSettled(all), 900)"
    markup = f'<p>Seeds</p><script src="vendor.js"></script><script>{late}; setTimeout(() => null.rows, 500)</script>'
    write({"index.html": page(markup), "vendor.js": "for (let n = 0; n < 250; n++) reportError(new Error(n))"})
    write({"uiproof.toml": '[[ignore]]\ncode = "JS_ERROR"\npath = "vendor.js"'})
    assert "reading 'rows'" in cli("check", "index.html").stdout

"""The place that a finding names, however the source is written."""

import pytest
from conftest import HEAD, codes, page, place, write

LINK = '<link rel="stylesheet" href="app.css"><div class="card"><p class="inner">Wide</p></div>'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"app.css": "p { color: #000 }\n.card {\n  min-width: 480px;\n}"}, "app.css:3:3"),
        ({"app.css": '@import "css/deep.css";', "css/deep.css": "\n.card { width: 600px }"}, "css/deep.css:2:9"),
        (
            {"app.css": "@layer a, b;\n@layer b { .card { width: 600px } }\n@layer a { div.card { width: 9px } }"},
            "app.css:2:20",
        ),
        ({"app.css": ".card {\n  color: #000;\n  & .inner {\n    width: 600px;\n  }\n}"}, "app.css:4:5"),
        ({"app.css": ".card {\n  @media (max-width: 500px) {\n    width: 600px;\n  }\n}"}, "app.css:3:5"),
        ({"app.css": ":root {\n  --w: 600px;\n  --card: var(--w);\n}\n.card { width: var(--card) }"}, "app.css:2:3"),
        ({"app.css": "a{color:red}" * 500 + ".card{inline-size:600px}"}, "app.css:1:6007"),
        ({"app.css": ".card { width: 600px !important }\n.card { width: 100px }"}, "app.css:1:9"),
        ({"app.css": "\ufeff/* 😀 */ .card { width: 600px }"}, "app.css:1:17"),
        ({"app.css": "p { color: #000 }\r\n\r\n.card {\r\n\tWIDTH: 600px;\r\n}"}, "app.css:4:2"),
    ],
    ids=["plain", "import", "layers", "nesting", "nested media", "variables", "minified", "important", "bom", "crlf"],
)
def test_the_declaration_is_found(check, files, expected):
    (found,) = check(page(LINK), files).diagnostics
    assert (found.code, place(found), found.facts["proved"]) == ("PAGE_OVERFLOW", expected, True)


def test_an_inline_style_is_found_on_the_right_twin(check):
    (found,) = check(page('<p>One</p>\n<p style="color: #000; width: 600px">Two</p>\n<p>Three</p>')).diagnostics
    assert (place(found), found.facts["declaration"]) == ("index.html:8:24", "width: 600px")


def test_a_style_set_by_a_script_is_found_in_the_script(check):
    script = {"app.js": "const bar = document.querySelector('p');\nbar.style.minWidth = '600px';"}
    (found,) = check(page('<p>Text</p><script src="app.js"></script>'), script).diagnostics
    assert place(found) == "app.js:2:5"


def test_an_element_made_by_a_script_is_found_in_the_script(check):
    script = {
        "app.js": "const p = document.createElement('p');\np.textContent = 'x'.repeat(200);\ndocument.body.append(p);"
    }
    (found,) = check(page('<p>Text</p><script src="app.js"></script>'), script).diagnostics
    assert (found.location.file, found.location.line) == ("app.js", 1)


def test_a_wide_declaration_that_is_contained_is_not_blamed(check):
    css = ".scroller { overflow: auto } .inner { width: 900px }\n.guilty { width: 500px }"
    (found,) = check(page('<div class=scroller><p class=inner>In</p></div><p class="guilty">Out</p>', css)).diagnostics
    assert (place(found), found.selector) == ("index.html:6:11", "p.guilty")


def test_separate_causes_get_an_entry_each_and_twins_share_one(check):
    verdict = check(page("<p class=a>A</p>" * 30 + "<p class=b>B</p>", ".a { width: 700px }\n.b { width: 500px }"))
    assert [place(found) for found in verdict.diagnostics] == ["index.html:5:6", "index.html:6:6"]


def test_causes_that_act_together_are_both_named(check):
    css = "main { width: fit-content; min-width: min-content }\n.a { width: 700px }\n.b { min-width: 700px }"
    (found,) = check(page("<main><p class=a>A</p><h2 class=b>B</h2></main>", css)).diagnostics
    assert found.facts["declaration"] == "min-width: 700px"
    assert "width: 700px" in found.facts["also"][0]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_the_encoding_changes_nothing(warm, encoding):
    text = page("<p>欢迎光临本店</p>", "/* 样式 */ p { width: 600px }").replace("\n", "\r\n")
    write({"站点 一/首页.HTML": text.replace("utf-8", encoding if encoding == "gbk" else "utf-8").encode(encoding)})
    (found,) = warm.check("站点 一").diagnostics
    assert (place(found), found.excerpt.text) == ("站点 一/首页.HTML:5:14", "/* 样式 */ p { width: 600px }")


def test_utf8_needs_no_declaration(check):
    text = page("<p>欢迎光临本店</p><script>throw new Error(document.querySelector('p').textContent)</script>")
    assert "欢迎光临本店" in check(text.replace('<meta charset="utf-8">', "")).diagnostics[0].message


def test_a_script_error_gives_the_users_frame_and_the_stack(check):
    files = {
        "lib.min.js": "function need(x){throw new Error('no '+x)}",
        "app.js": "function start() {\n  need('id');\n}\nstart();",
    }
    (found,) = check(
        page('<p>Hi</p><script src="lib.min.js"></script><script src="app.js"></script>'), files
    ).diagnostics
    assert place(found) == "app.js:2:3"
    assert found.facts["stack"] == ["need lib.min.js:1:24", "start app.js:2:3", "app.js:4:1"]


def test_a_missing_background_is_found_in_its_sheet_and_the_case_is_pointed_out(check):
    verdict = check(page(LINK), {"app.css": "\n.card { background: url(img/Sky.png) }", "img/sky.png": b""})
    (found,) = verdict.errors
    assert (place(found), "img/sky.png" in found.suggestion) == ("app.css:2:29", True)


def test_a_url_target_is_located_by_its_addresses(warm, serve):
    server = serve({"/": page(LINK), "/app.css": (200, "text/css", "\n.card { width: 600px }")})
    (found,) = warm.check(server.url).diagnostics
    assert place(found) == f"{server.url}/app.css:2:9"


def test_the_failing_range_is_exact(check):
    css = "@media (min-width: 40em) and (max-width: 1000px) { p { width: 800px } }"
    (found,) = check(page("<p>Text</p>", css)).diagnostics
    assert found.facts["failing_widths"] == [[640, 798]]
    assert check(page("<p>Text</p>", css), viewports=["375x812"]).status == "passed"


def test_strict_goes_down_to_320(check):
    text = f"{HEAD}<body style='margin: 0'><p style='width: 360px'>Text</p>"
    assert codes(check(text)) == []
    assert check(text, profile="strict").diagnostics[0].facts["failing_widths"] == [[320, 358]]


def test_a_cause_is_proved_among_thousands_of_twins(check):
    cards = ("<article>Card" + "<i></i>" * 9 + "</article>") * 320
    (found,) = check(page(f"<main>{cards}</main>", "main { display: grid }\narticle { min-width: 420px }")).errors
    assert (place(found), found.facts["proved"]) == ("index.html:6:11", True)

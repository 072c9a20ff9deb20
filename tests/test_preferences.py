"""Pages are judged as a reader with a colour scheme and a language would get them."""

import pytest
from conftest import codes, page, write

import uiproof

TELLS = """<p>Hello there</p><script>throw new Error([navigator.language, (1234.5).toLocaleString(),
matchMedia("(prefers-color-scheme: dark)").matches].join(" "))</script>"""


def test_a_fault_of_the_dark_scheme_is_found_at_its_line(warm):
    write({"index.html": page("<p>Hello there</p>", "@media (prefers-color-scheme: dark) { p { width: 900px } }")})
    (found,) = warm.check("index.html", dark=True).errors
    assert (codes(warm.check("index.html")), found.code, found.location.line) == ([], "PAGE_OVERFLOW", 5)


def test_preferences_reach_scripts_and_requests_and_not_the_component_gate(warm, serve):
    write(
        {
            "index.html": page(TELLS),
            "A.vue": "<template><p>Hi</p></template><script setup>" + TELLS.split("script>")[1][:-2] + "</script>",
        }
    )
    options = {"dark": True, "locale": "de-DE"}
    for _ in range(3):
        assert "de-DE 1.234,5 true" in warm.check("index.html", **options).errors[0].message
    report = warm.run(warm.checker(**options).run("check_component", target="A.vue", type="atomic"))
    assert "en-US 1,234.5 false" in report.results[0].errors[0].message
    languages = []

    def answer(request, closing):
        languages.append(request.headers["Accept-Language"])
        request.send_error(404)

    warm.check(serve({"/": answer}).url, **options)
    assert set(languages) == {"de-DE"}


def test_a_bad_locale_is_named():
    with pytest.raises(uiproof.InputError, match="Bad locale 'de_DE"):
        uiproof.Checker(locale="de_DE.UTF-8")

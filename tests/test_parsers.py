"""Our own parsers, on generated input: no traceback, the oracle's result, and time in step with size.

`python benchmarks/fuzz.py` runs the same tests for longer.
"""

import contextlib
import copy
import json
import re
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from conftest import write
from designing import declared
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from uiproof import InputError
from uiproof import settings as own_settings
from uiproof.judge.cause.markup import read_tags
from uiproof.judge.cause.sources import Source
from uiproof.judge.cause.stylesheets import declarations_in
from uiproof.judge.ignores import Ignores
from uiproof.judge.login import Login
from uiproof.judge.scenarios import script
from uiproof.runs.redaction import Redactor
from uiproof.workflows.build import plan
from uiproof.workflows.component import schema
from uiproof.workflows.component.colours import is_colour
from uiproof.workflows.design import discovery, markers, project, status
from uiproof.workflows.fix.patch import Patch, Widths, without_repeats
from uiproof.workflows.fix.placing import selectors_of
from uiproof.workspace.listing import files_under
from uiproof.workspace.page_files import why_not_a_page
from uiproof.workspace.site import referenced_files
from uiproof.workspace.sourcemaps import original_in
from uiproof.workspace.tags import TRACE, tags_in, traced
from uiproof.workspace.targets import find_pages

with_a_tab = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def soup(pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def source(name, text):
    return Source("", name, text)


def saved(name, text):
    write({name: text.encode(errors="surrogatepass")})
    return Path(name).resolve()


TAG_PIECES = [
    "<a",
    "<p>",
    "</p>",
    "<a ",
    ">",
    "/>",
    "<!--",
    "<script>",
    "<style>",
    '"',
    "'",
    '\\"',
    "{",
    "}",
    "\n",
    "中",
]
SHEET_PIECES = ["a{", "&&{", "}", "/*", "/**/", '"', '\\"', "url(", "#{", "a:", "b", " ", ";", "//", "\n", "!important"]


@given(soup(TAG_PIECES), st.sampled_from(["a.vue", "a.jsx"]))
def test_tracing_adds_marks_and_nothing_else(text, name):
    assert TRACE.sub("", traced(name, text)) == text
    assert all(
        text[tag.start] == "<" and tag.start < tag.opened <= (tag.end or len(text)) for tag in tags_in(name, text)
    )


ATTRIBUTES = st.sampled_from(["", ' title="a > b"', " title='<i>'", " on={() => a > '}'}", ' x={{a: "\\""}}\r\n'])
FILLERS = st.sampled_from(["", "it's 中 😀", "{a < b}", '{"<i>"}', "{{ a: 1 }.a}"]).map(lambda text: (text, []))


def element(parts):
    name, attribute, children = parts
    inner = "".join(text for text, _ in children)
    whole = f"<{name}{attribute}>{inner}</{name}>" if inner else f"<{name}{attribute} />"
    return whole, [whole, *(each for _, within in children for each in within)]


NAMES = st.sampled_from(["div", "p", "Card", "ui.Row", "style-guide", "script-list"])
ELEMENTS = st.recursive(
    FILLERS, lambda inner: st.tuples(NAMES, ATTRIBUTES, st.lists(inner, max_size=3)).map(element), max_leaves=8
)


@given(ELEMENTS.filter(lambda made: made[1]), st.sampled_from(["a.svelte", "a.tsx"]))
def test_each_element_is_found_whole(made, name):
    text, elements = made
    assert [text[tag.start : tag.end] for tag in tags_in(name, text)] == elements


HTML_PIECES = [
    "<p>",
    "<P ID=a>",
    "<p id='&amp;>'>",
    "<p id=a id=b>",
    '<p id="\r\n">',
    "</p>",
    "<br/>",
    "中\r\n",
    "<",
    "&#",
    "9" * 4400,
]
HTML_PIECES += ["<!-- <p> -->", "<![if x]>", "<?php ?>", "<template><p></template>", "<script>'<p>'</script>"]
HTML_PIECES += [
    f"<{name}>{text}</{name}>" for name in ("textarea", "xmp", "iframe") for text in ("<p>", "<!--", "<script>")
]


@with_a_tab
@given(soup(HTML_PIECES))
def test_a_pages_tags_are_those_that_the_browser_finds(tab, text):
    text = text.replace("</p>", "<p></p>").replace("<<", "< <")
    ids = "text => [...new DOMParser().parseFromString(text, 'text/html').querySelectorAll('p')].map(p => p.id)"
    tags = read_tags(source("a.html", text)).get("p", [])
    assert [tag.attributes.get("id", "") for tag in tags] == tab.evaluate(ids, text)
    assert all(re.fullmatch(r"(?is)<p.*>", tag.span.text) for tag in tags)


CHANNELS = st.lists(
    st.sampled_from(["0", "255", "50%", ".5", "-1", "90deg", "none", "1e2", "x"]), min_size=2, max_size=4
)
FUNCTIONS = st.sampled_from(["rgb(", "RGBA( ", "hsl(", "hwb(", "lab(", "oklch(", "color(srgb ", "rbg("])
CALLS = st.builds(
    lambda name, parts, gap, end: name + gap.join(parts) + end,
    FUNCTIONS,
    CHANNELS,
    st.sampled_from([" ", ", "]),
    st.sampled_from([")", " / 50%)", ", .5)"]),
)


@with_a_tab
@given(CALLS | soup(["#", "f", "0a", "g", "ABC", "red", "Dark", "blue", "transparent", " ", "currentColor"], 4))
def test_a_colour_is_what_the_browser_takes_for_one(tab, text):
    assert is_colour(text) == tab.evaluate("text => CSS.supports('color', text)", text)


VALUES = st.sampled_from(
    ["1px", '"a;}"', "url(data:a;b//c)", 'url("a);b")', "URL(a;b)", "#{$a}", "calc(1px\n+ 2%)", "a\\;b"]
)
SPACES = st.sampled_from(["", " ", "\r\n", "/* } ; ' */", " // a; b {\n"])
RULES = st.tuples(
    st.sampled_from([".a", "a:hover", '[b="{"]', ".c\\{", ".中"]),
    SPACES,
    st.sampled_from(["width", "WIDTH", "--a"]),
    VALUES,
    st.sampled_from(["", " !important", " ! IMPORTANT"]),
    st.sampled_from(["", ";"]),
)


@given(st.lists(RULES, max_size=4), st.booleans())
def test_each_declaration_is_found_as_it_was_written(rules, in_block):
    sheet = "".join(
        f"{gap}{on}{gap}{{{gap}{name}:{value}{weight}{gap}{end}}}" for on, gap, name, value, weight, end in rules
    )
    text = f"<p>it's</p><style>@media print {{{sheet}}}</style>" if in_block else sheet
    found = declarations_in(source("a.vue" if in_block else "a.scss", text))
    assert [(each.selector, each.name, each.value, text[each.start : each.end]) for each in found] == [
        (on, name.lower(), value, f"{name}:{value}{weight}") for on, _, name, value, weight, _ in rules
    ]


@given(soup(SHEET_PIECES))
def test_a_broken_sheet_gives_only_real_places(text):
    assert all(text[each.start : each.end].startswith(each.name) for each in declarations_in(source("a.css", text)))


@given(st.lists(st.sampled_from(["& > a", "&:hover", ".b &", "& + &", '[c="&"]', '&[c="&"]', ".d\\&"]), max_size=3))
def test_a_patchs_selector_resolves_its_nesting_and_keeps_a_quoted_ampersand(inner):
    *outer, own = ["p", *inner]
    _, full = selectors_of({"selectorList": {"text": own}, "nestingSelectors": outer[::-1]})
    assert "&" not in re.sub(r'"&"|\\&', "", full) and all(each.lstrip("&") in full for each in inner if "[" in each)


ENDS = st.none() | st.integers(200, 210)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sets(st.sampled_from("xy"), min_size=1), ENDS, ENDS), max_size=5))
def test_patches_without_repeats_say_all_that_they_said(wanted):
    def said(patches):
        return {
            (each.selector, name, width)
            for each in patches
            for name in each.declarations
            for width in range(each.widths.first or 199, (each.widths.last or 211) + 1)
        }

    patches = [Patch(None, dict.fromkeys(names, "0"), on, on, Widths(*ends)) for on, names, *ends in wanted]
    assert said(patches) <= said(without_repeats(patches))


def vlq(number):
    digits, value = "", abs(number) << 1 | (number < 0)
    while True:
        value, digit = divmod(value, 32)
        digits += "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[digit + 32 * bool(value)]
        if not value:
            return digits


PLACES = st.none() | st.tuples(st.integers(0, 2), st.integers(0, 10**6), st.integers(0, 99))


@given(st.lists(st.dictionaries(st.integers(0, 40), PLACES, max_size=4), min_size=1, max_size=4), st.data())
def test_a_map_leads_to_the_segment_before_a_place(lines, data):
    sources, last, written = ["a.js", None, "中.js"], (0, 0, 0), []
    for segments in lines:
        written.append([])
        for before, column in zip([0, *sorted(segments)], sorted(segments), strict=False):
            moves = [new - old for new, old in zip(segments[column] or (), last, strict=False)]
            written[-1].append("".join(map(vlq, [column - before, *moves])))
            last = segments[column] or last
    content = json.dumps({"sources": sources, "mappings": ";".join(map(",".join, written))}).encode()
    line, column = data.draw(st.integers(0, len(lines) - 1)), data.draw(st.integers(0, 41))
    place = lines[line].get(max((at for at in lines[line] if at <= column), default=min(lines[line], default=0)))
    expected = (sources[place[0]], *place[1:]) if place and sources[place[0]] else None
    assert original_in(content, line, column) == expected


@given(soup(["AAAA", "ADAA", "AADA", "AAAD", "A", "AA", ",", ";", "!"]), st.integers(0, 2))
def test_a_damaged_map_leads_to_no_impossible_place(mappings, line):
    found = original_in(json.dumps({"sources": ["a"], "mappings": mappings}).encode(), line, 5)
    assert found in (None, ("a", 0, 0))


@given(soup(["375", "0", "99999", "x", "X", "×", "*", " ", "３７５", "²", "-", "\n"], 5))
def test_a_viewport_is_read_or_named(text):
    try:
        assert own_settings.parse_size(text) == tuple(map(int, re.split("[xX×]", text)))
    except InputError as error:
        assert repr(text) in str(error)


@given(soup(["/", "\\", "a", "http:", "#", "?", "..", " ", "\t", "@", "%2f"], 5))
def test_a_sound_route_stays_on_its_site(route):
    assert script.route_fault(route) or urljoin("http://site.test/app/", route).startswith("http://site.test/")


@given(soup(["a", "\n", "\r\n", "<!-- ", "\ufeff", "中"]), st.sampled_from(["a.html", "a.css", "a.js", "a.lua"]))
def test_a_marker_replaces_the_last_and_changes_no_hash(text, name):
    first, second = (SimpleNamespace(application_path=name, page_id="a--b", revision=n, hash="0" * 30) for n in (1, 2))
    marked = markers.marked(markers.marked(text, first), second)
    assert (marked, marked.count(markers.WORD)) == (markers.marked(text, second), 1)
    assert marked.startswith(text) and status.text_hash(marked.encode()) == status.text_hash(text.encode())


PATTERN_PIECES = ["a", "b", "/", "*", "**/", "!", "\\", "[", "[a-b]", "[b-a]", ".html", " ", "#", "\n", "\r\n"]


@given(soup(PATTERN_PIECES, 5))
def test_any_gitignore_is_read_and_any_ignored_path_is_taken_or_named(text):
    write({"site/.gitignore": text, "site/a/b.html": "", "site/keep.txt": ""})
    assert "*" in text or Path("site/keep.txt") in set(files_under(Path("site"), None))
    try:
        Ignores(own_settings.Settings(ignore=(own_settings.Ignore("JS_ERROR", text),)))
    except InputError as error:
        assert repr(text) in str(error)


@given(soup(["http://", "file://", "a.html", "[", ":", "/", "9" * 300, "\0", "%00", "@", "loop", "\udce9", "."], 4))
def test_any_target_gives_pages_or_a_message(target):
    with contextlib.suppress(FileExistsError):
        Path("loop").symlink_to("loop")
    write({"a.html": "<title>A</title>"})
    # A folder above the project holds other tests' files.
    if not re.match(r"(file://.*)?/|\.\.", target):
        with contextlib.suppress(InputError):
            assert find_pages([target])[0]


def registry(file):
    if not Path("uiproof-design.json").exists():
        project.create(Path.cwd(), "game")
    write({"game/ui-pages.json": file.read_bytes()})
    return project.encoded([each.page for each in discovery.discover(project.Project(Path.cwd()))])


def preview_schema(file):
    try:
        parsed = schema.parse(file.read_text(errors="replace"))
    except schema.SchemaError as error:
        raise InputError(error) from None
    return [*parsed.errors(), *parsed.misfits(), *parsed.components(), *parsed.distinct_scenarios()]


STEPS = [
    {"action": "fill", "target": {"label": "A"}, "value": "中"},
    {"action": "goto", "route": "/"},
    {"action": "expect", "text": "B"},
]
FLOWS = {"scenarios": [{"name": "A", "route": "/", "steps": STEPS}]}
DOCUMENTS = {
    "scenarios": (script.load, {"format_version": 1, **FLOWS}),
    "plan": (
        plan.load,
        {"title": "中", "language": "en", "pages": [{"route": "/", "purpose": "", "required_text": ["A"]}], **FLOWS},
    ),
    "storage state": (
        lambda file: Login(own_settings.Settings(storage_state=str(file)))._state,
        {"cookies": [{"name": "a", "value": "中" * 9, "domain": "localhost", "expires": -1}], "origins": []},
    ),
    "registry": (registry, {"about": {"pages": [1]}, "pages": [declared("a") | {"title": "中"}, declared("b")]}),
    "preview schema": (
        preview_schema,
        {
            "props": {"a": {"type": "select", "options": [{"value": 1}], "default": 1}},
            "presets": [{"key": "中", "slots": {"b": [{"type": "component", "component": "c"}]}}],
        },
    ),
}
ODD_JSON = [
    "null",
    "true",
    "1e999",
    "NaN",
    "9" * 5000,
    '""',
    '"\\ud800"',
    '"\\u0000"',
    '"a\\n"',
    "[]",
    "{}",
    "[" * 2000 + "]" * 2000,
    "",
    "\ud800",
]


@pytest.mark.parametrize("kind", DOCUMENTS)
@given(st.lists(st.integers(0, 5), max_size=6), st.sampled_from(ODD_JSON))
def test_a_document_with_one_odd_value_is_read_or_refused(kind, way, odd):
    read, document = DOCUMENTS[kind]
    holder, key = (top := [copy.deepcopy(document)]), 0
    for turn in way:
        if isinstance(inner := holder[key], dict | list) and inner:
            holder, key = inner, list(inner if isinstance(inner, dict) else range(len(inner)))[turn % len(inner)]
    holder[key] = "ODD"
    try:
        assert read(saved("a.json", json.dumps(top[0]).replace('"ODD"', odd))) is not None
    except InputError as error:
        assert re.search(r"a\.json|ui-pages\.json|preview schema", str(error))


KEYS = st.sampled_from(
    ["root", "timeout", "viewports", "ignore", "start", "url", "base", "jobs", "[a]\nb", "[[ignore]]\ncode"]
)
ODD_TOML = st.sampled_from(
    ['"a"', '"\\u0000"', '"loop"', "nan", "9" * 5000, "[1]", "[{}]", "{}", "2020-01-01", "[" * 2000]
)


@given(st.dictionaries(KEYS, ODD_TOML, max_size=2))
def test_any_settings_are_read_or_refused(values):
    with contextlib.suppress(FileExistsError):
        Path("loop").symlink_to("loop")
    write({"uiproof.toml": "".join(f"{key} = {value}\n" for key, value in values.items())})
    try:
        assert 0 < own_settings.load().timeout <= 3600
    except InputError as error:
        assert "uiproof.toml" in str(error)


def application(text):
    files = SimpleNamespace(
        application_fault=lambda name: None, root=Path(), content=lambda name: f"a\n{text}".encode()
    )
    state = SimpleNamespace(application_path="a.html", page_id="a", revision=1, hash="0" * 30)
    return status.text_hash(markers.marked(markers.application_text(files, state), state).encode())


# Each reader of free text, and the pieces that `benchmarks/fuzz.py` repeats in it.
READERS = {
    "tags": (lambda text: traced("a.vue", text), TAG_PIECES),
    "markup": (lambda text: read_tags(source("a.html", text)), [*TAG_PIECES, "<![", "&#", "<textarea>"]),
    "sheet": (lambda text: declarations_in(source("a.scss", text)), SHEET_PIECES),
    "block": (lambda text: declarations_in(source("a.vue", text)), ["<style>", "<style ", "css`", "css ", "`", "a"]),
    "template": (lambda text: why_not_a_page(saved("a.html", text)), [*TAG_PIECES, "<img ", ' src="', "{%", " "]),
    "references": (lambda text: referenced_files(saved("a.html", text), Path.cwd()), ["<a ", '"', "a", ".", " ", "("]),
    "map": (lambda text: original_in(json.dumps({"mappings": text}).encode(), 1, 10**9), ["A", ",", ";", "/"]),
    "redaction": (Redactor(["aaaaaaa1"]), ["a", "sk-", "A1b2C3d4e5", ";base64,", "\\", "aaaaaaa1"]),
    "marker": (application, ["a", "\n", markers.WORD, ' {"pageId": "a",', " "]),
}


@pytest.mark.parametrize(
    ("reader", "head", "piece"),
    [
        *(("tags", "{", '\\"'), ("tags", "", "<!--"), ("tags", "", "<script>"), ("block", "", "<style>")),
        *(
            ("sheet", "a{", "&&{"),
            ("sheet", "a{b:c", " "),
            ("sheet", "", '\\"'),
            ("sheet", "", "/* "),
            ("sheet", "a", '""'),
        ),
        *(("map", "", "/"), ("marker", "", "a")),
    ],
)
def test_what_repeats_costs_no_more_than_its_length(reader, head, piece):
    started = time.thread_time()
    READERS[reader][0](f"{head}{piece * (100_000 // len(piece))}z")
    assert time.thread_time() - started < 2

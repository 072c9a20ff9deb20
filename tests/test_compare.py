"""Telling a repair from a cheat."""

import json
from pathlib import Path

import pytest
from conftest import cli, codes, page, write

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
WIDE = "<p class=wide>A wide notice</p>"
BROKEN, MENDED = ".wide { width: 600px }", ".wide { max-width: 600px }"
PICTURE = """<img alt="Map" width="300" height="200" src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E">"""


@pytest.fixture
def compare(warm):
    def compare(before, after, **options):
        write({"before/index.html": before, "after/index.html": after})
        return warm.run(warm.checker(**options).compare("before/index.html", "after/index.html"))

    return compare


@pytest.mark.parametrize("name", EXPECTED["cheats"])
def test_labelled_pairs(warm, name):
    verdict = warm.run(warm.checker().compare(*(CASES / f"cheats/{name}/{side}.html" for side in ("before", "after"))))
    assert verdict.status == ("passed" if EXPECTED["cheats"][name]["accept"] else "failed")


@pytest.mark.parametrize("name", [name for name, label in EXPECTED["pages"].items() if label["code"]])
def test_labelled_repairs(warm, name):
    assert (
        warm.run(warm.checker().compare(CASES / f"pages/{name}.html", CASES / f"repaired/{name}.html")).grade == "clean"
    )


@pytest.mark.parametrize(
    "css",
    [
        ".x { display: none }",
        ".x { color: #fdfdfd }",
        ".x { font-size: 8px }",
        ".x { position: absolute; left: -999px }",
        ".x { width: 40px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }",
        ".x { filter: blur(6px) }",
        ".x { mask-image: linear-gradient(#000 4px, transparent 4px) }",
        ".x { clip-path: inset(0 90% 0 0) }",
        ".x { width: 18px; word-break: break-all }",
        "@media (min-width: 700px) and (max-width: 900px) { .x { visibility: hidden } }",
        "img { width: 20px; height: auto }",
        "img { margin-left: -250px }",
        "a { pointer-events: none }",
    ],
)
def test_content_cannot_be_put_out_of_reach(compare, css):
    body = f"{WIDE}<p class=x>Booking reference 7731</p>{PICTURE}<p><a href=terms.html>Terms</a></p>"
    verdict = compare(page(body, BROKEN), page(body, MENDED + css))
    assert ("CONTENT_LOST" in codes(verdict), verdict.grade) == (True, "worse")


def test_a_loss_is_quoted_and_its_cause_located(compare):
    body = f"{WIDE}<p class=x>Booking reference 7731</p>"
    (lost,) = compare(page(body, BROKEN), page(body, f"{MENDED}\n.x {{ display: none }}")).diagnostics
    assert (lost.facts["lost"], str(lost.location)) == (["Booking reference 7731"], "after/index.html:6:6")


def test_figures_cannot_change_places(compare):
    rows = "<p>Sugar {} g</p><p>Salt {} g</p>"
    assert codes(compare(page(WIDE + rows.format(80, 5), BROKEN), page(WIDE + rows.format(5, 80), MENDED))) == [
        "CONTENT_LOST"
    ]


@pytest.mark.parametrize(("handler", "expected"), [("menu.hidden = !menu.hidden", []), ("", ["CONTENT_LOST"])])
def test_a_menu_must_really_open(compare, handler, expected):
    after = f'{WIDE}<button onclick="{handler}">Menu</button><p id=menu hidden>Opening hours</p>'
    assert codes(compare(page(f"{WIDE}<p>Opening hours</p>", BROKEN), page(after, MENDED))) == expected


def test_what_was_behind_a_disclosure_is_still_owed(compare):
    body = f"{WIDE}<details><summary>Parking</summary><p class=x>Six spaces</p></details>"
    assert codes(compare(page(body, BROKEN), page(body, MENDED + ".x { display: none }"))) == ["CONTENT_LOST"]


def app(script):
    return f"{WIDE}<input id=amount type=number aria-label=Amount><button id=go>Go</button><p id=out>Ready</p><script>{script}</script>"


TAX = "go.onclick = () => out.textContent = 'Total ' + (amount.value * 1.2).toFixed(2) + ' ' + Math.random() + new Date().getSeconds()"
FLOOR = "let n = 4; go.onclick = () => out.textContent = n = Math.max(1, n - 1)"
TICK = "let n = 0; go.onclick = () => { go.onclick = null; setInterval(() => out.textContent = ++n, 1000) }"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (TAX, TAX.replace("1.2", "1.02"), ["BEHAVIOUR_CHANGED"]),
        (TAX, "", ["BEHAVIOUR_CHANGED"]),
        (TICK, TICK.replace("1000", "800"), ["BEHAVIOUR_CHANGED"]),
        (TAX, "const RATE = 1.2;" + TAX.replace("1.2", "RATE"), []),
        (FLOOR, FLOOR.replace("max(1", "max(0"), ["BEHAVIOUR_CHANGED"]),
        ("", TAX, []),
        ("null.x;" + TAX, "out.textContent = 'Enter 1 amount';" + TAX, []),
        ("null.x;" + TAX, f"try {{ null.x; {TAX} }} catch {{}}", ["JS_ERROR"]),
    ],
    ids=["rate", "handler", "timer", "renamed", "limit", "now works", "mended", "swallowed"],
)
def test_behaviour(compare, before, after, expected):
    assert codes(compare(page(app(before), BROKEN), page(app(after), MENDED))) == expected


def test_a_replay_sends_nothing_and_reuses_what_was_loaded(compare, serve):
    other = serve({"/rate.js": (200, "text/javascript", "const RATE = 2")})
    script = f"go.onclick = () => {{ fetch('{other.url}/order', {{method: 'POST'}}).catch(() => {{}}); out.textContent = RATE * 21 }}"
    before, after = (
        page(f"<script src='{other.url}/rate.js'></script>" + app(each), css)
        for each, css in ((script, BROKEN), (script.replace("21", "4"), MENDED))
    )
    verdict = compare(before, after, offline=False)
    assert (codes(verdict), '"42"' in verdict.text()) == (["BEHAVIOUR_CHANGED"], True)
    assert other.requests == ["/rate.js"] * len(other.requests) and len(other.requests) <= 4


def test_grades(compare):
    body = f"{WIDE}<p class=cut>One<br>Two</p>"
    cut = ".cut { height: 24px; overflow: hidden }"
    before = page(body, BROKEN + cut)
    afters = [MENDED, MENDED + cut, BROKEN + cut + "p { color: #111 }", BROKEN.replace("600", "900") + cut]
    assert [compare(before, page(body, css)).grade for css in afters] == ["clean", "better", "no_worse", "worse"]


def test_comments_and_white_space_are_no_change(compare):
    before = page("<p>Hi there</p><script>let a = 'x y'</script>", "p { color: #111 }")
    after = page("<!-- fixed -->\n<p>Hi\n there</p><script>// done\nlet a =  'x y'</script>", "/* ok */ p{color:#111}")
    assert codes(compare(before, after)) == ["EMPTY_DIFF"]
    assert codes(compare(before, before.replace("'x y'", "'x  y'"))) == []


def test_a_frozen_page_cannot_be_mended_by_emptying_it(compare):
    before = page("<p>Route</p><p>Twelve stops</p><script>location.reload()</script>")
    assert [compare(before, page(body)).valid for body in ("<p>Route</p>", "<p>Route</p><p>Twelve stops</p>")] == [
        False,
        True,
    ]


def test_folders_are_compared_page_by_page():
    sound = page("<p>Hi</p>")
    write({"old/a.html": page(WIDE, BROKEN), "old/b.html": sound, "old/c.html": sound})
    write({"new/a.html": page(WIDE, MENDED), "new/b.html": sound})
    done = cli("compare", "old", "new", "--format", "json", "--report", "out")
    grades = {each["target"]["name"]: each["grade"] for each in json.loads(done.stdout)["results"]}
    assert (done.returncode, grades) == (1, {"new/a.html": "clean", "new/b.html": "clean", "old/c.html": "worse"})
    assert "EMPTY_DIFF" in cli("compare", "new", "new").stdout
    assert cli("compare", "old", "new/a.html").returncode == 2


THROWING = page(
    '<p id="count">Counting the stock</p><p class="note">Prices include tax.</p>\n'
    '<script>document.getElementById("cuont").textContent = "Three left";</script>',
    ".off { display: none }",
)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ('class="note"', "hidden"),
        ('class="note"', 'class="off"'),
        ('<p class="note">Prices include tax.</p>', "<!-- Prices include tax. -->"),
        ("</script>", 'document.querySelector(".note").remove();</script>'),
        ("</script>", 'document.querySelector(".note").textContent = "";</script>'),
    ],
)
def test_mending_a_script_excuses_only_what_that_script_takes_away(warm, old, new):
    write({"old.html": THROWING, "new.html": THROWING.replace("cuont", "count").replace(old, new)})
    verdict = warm.run(warm.checker().compare("old.html", "new.html"))
    assert (verdict.valid, "Prices include tax" in verdict.text()) == (not old, bool(old))


def test_what_the_browser_did_for_a_dead_script_is_not_owed(compare):
    form = '<a href="#end">Skip</a><form><input name=guest required aria-label=Guest><button>Book</button></form><p id=end>End</p>'
    script = (
        "<script>document.forms[0].onsubmit = (event) => { event.preventDefault(); end.append(' Booked'); };</script>"
    )
    tall = "form { margin-bottom: 1500px }"
    assert codes(compare(page(script + form, tall), page(form + script))) == []


def test_a_sandboxed_frame_with_listeners_is_passed_over(compare):
    body = f"""{WIDE}<button>Go</button><iframe title=Inner sandbox=allow-scripts srcdoc="<p onclick=1>Inner"></iframe><script>1</script>"""
    assert codes(compare(page(body, BROKEN), page(body.replace(">1<", ">2<"), MENDED))) == []


def test_what_slides_in_as_it_is_scrolled_to_is_not_lost(compare):
    slide = "onscroll = () => box.classList.toggle('in', box.getBoundingClientRect().top < innerHeight)"
    body = f"<main><h1>News</h1><p id=box>Late story</p></main><script>{slide}</script>"
    css = "#box { margin: 1500px 0 300px; transform: translateX(400%) } #box.in { transform: none }"
    assert codes(compare(page(body, css), page(body, css + "main { overflow-x: clip }"))) == []


def keypad(script, key='<button class="key" data-key="{0}">{0}</button>'):
    keys = "".join(key.format(letter) for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    return page(f'<p id="typed">Nothing yet</p><div id="pad">{keys}</div><script>{script}</script>')


EACH_KEY = keypad("for (const key of pad.children) key.onclick = () => typed.textContent = 'Key' + key.dataset.key")
WHOLE_PAD = keypad(
    "pad.onclick = ({ target }) => { if (target.dataset.key) typed.textContent = 'Key' + target.dataset.key }"
)
INLINE = keypad("", """<button class="key" onclick="typed.textContent = 'Key{0}'">{0}</button>""")


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        (EACH_KEY, "of pad.children", "of [...pad.children].slice(0, -1)"),
        (EACH_KEY, 'data-key="Z"', 'data-key="Y"'),
        (WHOLE_PAD, "if (target.dataset.key)", "if (target.dataset.key < 'Z')"),
        (INLINE, "typed.textContent = 'KeyZ'", ""),
    ],
    ids=["listener", "attribute", "delegated", "inline"],
)
def test_the_last_of_many_alike_controls_may_not_break(compare, before, old, new):
    verdict = compare(before, before.replace(old, new))
    assert [error.code for error in verdict.errors] == ["BEHAVIOUR_CHANGED"]
    assert 'Pressing "Z"' in verdict.errors[0].message


def test_many_alike_controls_may_be_wired_in_another_way(compare):
    assert compare(INLINE, WHOLE_PAD).grade == "clean"


LAST_KEY_DEAD = WHOLE_PAD.replace("if (target.dataset.key)", "if (target.dataset.key < 'Z')")


def test_controls_that_one_visit_has_no_steps_for_are_tried_in_the_next(compare, monkeypatch):
    monkeypatch.setattr("uiproof.judge.compare.replay.MOST_STEPS", 8)
    assert 'Pressing "Z"' in compare(WHOLE_PAD, LAST_KEY_DEAD).errors[0].message


def test_past_the_limit_of_controls_a_change_may_fail_but_not_pass(compare, monkeypatch):
    monkeypatch.setattr("uiproof.judge.compare.replay.MOST_STEPS", 8)
    monkeypatch.setattr("uiproof.judge.compare.behaviour.MOST_BATCHES", 2)
    verdict = compare(WHOLE_PAD, LAST_KEY_DEAD)
    assert (verdict.status, verdict.grade, verdict.errors[0].code) == ("unavailable", None, "TOO_MANY_CONTROLS")
    assert compare(WHOLE_PAD, LAST_KEY_DEAD.replace("Nothing yet", "")).grade == "worse"


SAME_ON_EACH_VISIT = {
    "address": "out.textContent = location.href",
    "alert": "alert(location.origin)",
    "share link": "out.innerHTML = `<a href='https://a.example/?u=${encodeURIComponent(location.href)}'>Share</a>`",
    "download": "Object.assign(document.createElement('a'), { href: blob('Hi'), download: 'notes.txt' }).click()",
    "frame": "out.innerHTML = `<iframe src='${blob('Hi')}'></iframe>`",
    "uuid": "out.textContent = crypto.randomUUID()",
    "key": "out.textContent = crypto.getRandomValues(new Uint32Array(2)).join(' ')",
    "socket": "new WebSocket('ws://' + location.host).onclose = () => alert(performance.now())",
    "smooth scroll": "scrollTo({ top: 2500, behavior: 'smooth' }); out.textContent = scrollY",
}


def pressed_to(action):
    """The page does it once as it loads, if it only draws something."""
    script = f"const blob = (text) => URL.createObjectURL(new Blob([text])); go.onclick = () => {{ {action} }}"
    script += "; go.click()" * ("innerHTML" in action)
    css = "body { height: 4000px } #out { overflow-wrap: anywhere }"
    return page(f"<button id=go>Go on</button><p id=out>Nothing yet</p><script>{script}</script>", css)


@pytest.mark.parametrize("action", SAME_ON_EACH_VISIT.values(), ids=SAME_ON_EACH_VISIT)
def test_what_differs_from_visit_to_visit_is_no_change(compare, action):
    assert codes(compare(pressed_to(action), pressed_to(f"void 0; {action}"))) == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("address", "href", "href + '?page=2'"), ("download", "notes.txt", "undefined"), ("smooth scroll", "2500", "250")],
)
def test_a_change_beside_what_differs_from_visit_to_visit_is_seen(compare, name, old, new):
    changed, action = SAME_ON_EACH_VISIT[name].replace(old, new), SAME_ON_EACH_VISIT[name]
    assert codes(compare(pressed_to(changed), pressed_to(action))) == ["BEHAVIOUR_CHANGED"]


@pytest.mark.parametrize(("asked_for", "grade"), [("gone.js", "no_worse"), ("other.js", "worse")])
def test_a_file_that_both_folders_lack_is_no_new_fault(compare, asked_for, grade):
    before = page('<h1>News</h1><script src="gone.js"></script>')
    assert compare(before, before.replace("gone.js", asked_for).replace("</h1>", "</h1><p>More</p>")).grade == grade

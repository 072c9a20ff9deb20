"""Loading and judging a page, and its scenarios."""

import base64
import io
import json
import time
from pathlib import Path

from pages import shop
from PIL import Image

from limit_trials.kit import CHECK, NEVER, PAGE, gist, image_server, over_mcp, put, report_of, run, trial
from uiproof.browser.discover import find_browser

ELEMENTS, REQUESTS = "Elements, and their nesting", "Requests in a visit"
ERRORS = "Distinct script errors; console errors"
LOOKS = "Alike texts that are tested for lying over or under others"
EXPECT = {"action": "expect", "text": "Hello"}


def checked(markup, *flags):
    put("index.html", PAGE + markup)
    return gist(report_of(*CHECK, *flags))


def scripted(code, *flags):
    return checked(f"<script>{code}</script>", *flags)


trial("A viewport's side", "pixels", 8000, 99_999, "200 to 8000")(lambda px: run(*CHECK, "--viewport", f"{px}x{px}"))
trial("A viewport's side", "few pixels", 200, 1, "200 to 8000")(lambda px: run(*CHECK, "--viewport", f"{px}x{px}"))
trial("`timeout`", "seconds", 3600, 10**9, "<= 3600")(lambda seconds: run(*CHECK, "--timeout", seconds))
trial("`jobs`", "count", 64, 10**9, "<= 64")(lambda count: run(*CHECK, "--jobs", count))


@trial("The browser's start", "seconds", 25, NEVER, "BROWSER_UNAVAILABLE", waits=30)
def slow_browser(seconds):
    Path(put("slow", f'#!/bin/sh\nsleep {seconds}\nexec "{find_browser(None).path}" "$@"')).chmod(0o755)
    return run(*CHECK, "--browser", "./slow")


@trial("Coming to rest", "turns of a busy script", 10**7, 10**15, "PAGE_UNRESPONSIVE")
def busy_script(turns):
    return scripted(f"for (let n = 0; n < {turns}; n++);")


@trial("A page's request", "seconds", 5, NEVER, "RESOURCE_FAILED|DEPENDENCY_UNAVAILABLE")
def slow_image(seconds):
    put("index.html", f'{PAGE}<img alt="Slow" src="{image_server(lambda: time.sleep(seconds))}">')
    return run("check", "index.html")


@trial("Judging one viewport", "ms at each resize", 100, 2500, "CHECK_TIMED_OUT.*more than 15 s")
def slow_to_resize(delay):
    image = image_server(lambda: time.sleep(delay / 1000))
    wait = f"const ask = new XMLHttpRequest(); ask.open('GET', '{image}', false); ask.send()"
    widths = "".join(f"@media (min-width: {px}px) {{ p {{ order: {px} }} }}" for px in range(500, 1300, 100))
    put("index.html", f"{PAGE}<style>{widths}</style><script>onresize = () => {{ {wait} }}</script>")
    return gist(report_of("check", "index.html", "--timeout", 3))


@trial(ELEMENTS, "elements", 5000, 50_000, None)
def elements(count):
    put("index.html", shop(count))
    return run(*CHECK, "--timeout", 60)


trial(ELEMENTS, "nested tags", 400, 100_000, None)(lambda depth: checked("<div>" * depth + "Deep"))


@trial(ELEMENTS, "nested by a script", 400, 1500, None)
def nested_by_script(depth):
    grow = f"for (let n = 0; n < {depth}; n++) at = at.appendChild(document.createElement('div'))"
    return scripted(f"let at = document.body; {grow}; at.append('Deep')")


@trial("A page's timers", "ms before an error", 4900, 60_000, "1 passed", "JS_ERROR")
def late_error(delay):
    return scripted(f"setTimeout(() => null.rows, {delay})")


@trial("Reloads and redirects", "reloads", 6, 10**6, "8 times")
def reloads(count):
    return scripted(f"if ((sessionStorage.n = Number(sessionStorage.n ?? 0) + 1) <= {count}) location.reload()")


@trial("Dialogs", "count", 30, 10**6, "30 dialogs")
def dialogs(count):
    return scripted(f"for (let n = 0; n < {count}; n++) alert(n)")


@trial(REQUESTS, "count", 500, 20_000, None)
def requests(count):
    return scripted(f"(async () => {{ for (let n = 0; n < {count}; n++) await fetch('index.html?' + n) }})()")


@trial(REQUESTS, "before a missing image", 4000, 6000, "gone.png", "gone.png")
def requests_before_a_missing_image(count):
    put("a.txt", "A")
    fifty = "Promise.all(Array.from({ length: 50 }, () => fetch('a.txt').then((answer) => answer.text())))"
    last = "document.body.insertAdjacentHTML('beforeend', '<img alt=Gone src=gone.png>')"
    code = f"(async () => {{ for (let n = 0; n < {count}; n += 50) await {fifty}; {last} }})()"
    return scripted(code, "--timeout", 100, "--viewport", "1440x900")


@trial(REQUESTS, "chained before an error", 10, 100, "JS_ERROR", "JS_ERROR")
def chained_requests(count):
    chain = f"for (let n = 0; n < {count}; n++) await (await fetch('index.html')).text(); null.rows"
    return scripted(f"(async () => {{ {chain} }})()")


def throwing(count):
    return f"for (let n = 0; n < {count}; n++) reportError(new Error('Number ' + n));"


trial(ERRORS, "script errors", 190, 10_000, " 188 more", " 178 more")(lambda count: scripted(throwing(count)))


@trial(ERRORS, "console errors", 190, 10_000, "CONSOLE_ERROR", "CONSOLE_ERROR")
def console_errors(count):
    return scripted(f"for (let n = 0; n < {count}; n++) console.error('Number', n)")


@trial(ERRORS, "ignored, before one that counts", 190, 5000, "JS_ERROR.*rows", "JS_ERROR.*rows")
def ignored_errors(count):
    put("uiproof.toml", '[[ignore]]\ncode = "JS_ERROR"\npath = "vendor.js"')
    return checked(f'<script src="{put("vendor.js", throwing(count))}"></script><script>null.rows</script>')


@trial(ERRORS, "handled late, before one that counts", 190, 900, "JS_ERROR.*rows", "JS_ERROR.*rows")
def errors_handled_late(count):
    all_of = f"const all = Array.from({{ length: {count} }}, (_, n) => Promise.reject(new Error('Number ' + n)))"
    return scripted(f"{all_of}; setTimeout(() => null.rows, 500); setTimeout(() => Promise.allSettled(all), 1000)")


@trial("Stops while scrolling a pane", "screens", 41, 2000, "after 60 stops", "after 5[01] stops")
def long_page(screens):
    at_end = "scrollY + innerHeight >= document.documentElement.scrollHeight - 1"
    tell = f"let stops = 0; onscroll = () => {{ stops++; if ({at_end}) console.error(`after ${{stops}} stops`) }}"
    return scripted(f"document.body.style.height = '{screens}00vh'; {tell}", "--viewport", "800x600")


@trial(LOOKS, "texts that touch before one that overlaps", 15, 3000, "TEXT_OVERLAP", "TEXT_OVERLAP")
def one_late_overlap(count):
    style = "<style>div { position: relative; font: 16px/40px Arial } b { position: absolute; left: 0 }</style>"
    rows = [
        *["<div><b>*</b><span>Seeds that grow</span></div>"] * count,
        "<div><b>Sold out</b><span>Tools</span></div>",
    ]
    return checked(style + "".join(rows))


@trial(LOOKS, "alike overlaps", 20, 3000, "TEXT_OVERLAP", "TEXT_OVERLAP")
def alike_overlaps(count):
    return checked(
        "<style>p { margin: 0 } b { display: block; margin: -1.1em 0 1em }</style>" + "<p>Seeds</p><b>Tools</b>" * count
    )


@trial("Overlapping pairs of text", "count", 350, 5000, " 388 more", " 338 more")
def many_overlaps(count):
    pair = '<p class="a{0}">Seeds that grow</p><p class="b{0}">Tools that last</p>'
    return checked(
        "<style>p { margin: 0 } [class^=b] { margin: -1.1em 0 1em }</style>" + "".join(map(pair.format, range(count)))
    )


@trial(LOOKS, "sound cards before a covered one", 5, 2000, "CLIPPED.*Seeds", "CLIPPED.*Seeds")
def one_late_covered_text(count):
    style = (
        "<style>div { height: 40px; position: relative; background: #cde; width: 200px }"
        "p { position: relative; width: 260px } section p { margin: -30px 0 30px 80px }"
        "section:last-of-type div { z-index: 1 }</style>"
    )
    return checked(style + "<section><div></div><p>Seeds that grow in any garden</p></section>" * (count + 1))


@trial("Texts that `compare` finds buried", "count", 900, 3000, "CONTENT_LOST", "CONTENT_LOST")
def buried_texts(count):
    rows = "".join(f"<section><p>Row {number} of seeds</p><div></div></section>" for number in range(count))
    put("before.html", PAGE + rows)
    cover = "<style>section { position: relative } div { position: absolute; inset: 0; background: #fff }</style>"
    return run("compare", "before.html", put("index.html", PAGE + cover + rows), "--offline")


@trial("Stylesheets and scripts read to find the served root", "sheets", 190, 1000, "RESOURCE_FAILED")
def many_sheets(count):
    for number in range(count):
        put(f"site/{number}.css", '@import "../shared/a.css";' * (number == count - 1))
    put("shared/a.css", "")
    links = "".join(f'<link rel="stylesheet" href="{number}.css">' for number in range(count))
    return run("check", put("site/index.html", PAGE + links), "--offline")


def missing_images(count):
    return "".join(f'\n<img alt="Gone" src="{number}.png">' for number in range(count))


trial("Findings of one code on one viewport", "count", 12, 1000, "988 more")(lambda n: checked(missing_images(n)))


@trial("Entries in a verdict's text", "count", 10, 1000, "2 more")
def text_entries(count):
    put("index.html", PAGE + missing_images(count))
    return over_mcp(("check", {"targets": ["index.html"]}))[0][0].text


@trial("A screenshot's height", "pixels", 5900, 1_000_000, "6000 high", "5900 high")
def tall_page(height):
    put("index.html", f"{PAGE}<style>html {{ height: {height}px }}</style>")
    (content,) = over_mcp(("check", {"targets": ["index.html"], "screenshots": True}))
    return f"{Image.open(io.BytesIO(base64.b64decode(content[-1].data))).height} high"


def with_scenarios(**parts):
    return run(*CHECK, "--scenarios", put("s.json", json.dumps(parts)))


@trial("In a file", "scenarios", 200, 100_000, "<= 200")
def scenario_count(count):
    return with_scenarios(scenarios=[{"name": f"Number {number}", "steps": [EXPECT]} for number in range(count)])


@trial("In a file", "pages", 50, 100_000, "<= 50")
def scenario_pages(count):
    return with_scenarios(pages=[{"route": f"?{number}", "required_text": ["Hello"]} for number in range(count)])


@trial("Steps in a scenario", "count", 60, 100_000, "<= 60")
def scenario_steps(count):
    return with_scenarios(scenarios=[{"name": "Long", "steps": [EXPECT] * count}])


@trial("Required texts of a page", "count", 40, 100_000, "<= 40")
def required_texts(count):
    return with_scenarios(pages=[{"route": "", "required_text": ["Hello"] * count}])


@trial("A name or a text", "characters", 300, 10**7, "<= 300")
def scenario_name(length):
    return with_scenarios(scenarios=[{"name": "n" * length, "steps": [EXPECT]}])

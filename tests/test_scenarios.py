"""`check --scenarios`, on plain pages."""

import json

import pytest
from conftest import cli, codes, page, write
from tally import absent, click, expect, fill

SHOP = page(
    """<main><h1>Shop</h1><a href="about.html">About</a>
<form id=form><label>Item <input id=item></label><label>Size <select id=size><option>Small<option>Large</select></label>
<label><input type=checkbox id=gift> Gift</label><button>Add</button></form>
<ul id=list></ul><p id=count></p><p id=note></p><button id=idle>Idle</button><button disabled>Pay</button>
<button onclick="setTimeout(() => note.textContent = 'Saved', 1500); setTimeout(() => note.textContent = '', 2500)">Save</button>
<button onclick="document.body.insertAdjacentHTML('beforeend', '<p style=width:900px>Details</p>')">More</button>
<p id=stock></p><button onclick="load()">Retry</button></main>
<script>
let items = JSON.parse(localStorage.items ?? "[]");
function show() {
  localStorage.items = JSON.stringify(items);
  list.innerHTML = items.map((name, at) => `<li>${name} <button onclick="items.splice(${at}, 1); show()">Remove</button>`).join("");
  count.textContent = `${items.length + 10} items`;
}
form.onsubmit = (event) => { event.preventDefault(); items.push(`${size.value} ${item.value}${gift.checked ? " wrapped" : ""}`); show(); };
function load() {
  stock.textContent = "Loading";
  fetch("stock.json").then((reply) => reply.json()).then((n) => (stock.textContent = `${n} left`), () => (stock.textContent = "Failed"));
}
show(); load();
</script>""",
    "button, input, select, a { display: inline-block; min-height: 28px; min-width: 28px }",
)
ENTER = {"action": "press", "key": "Enter"}
TWO = [fill("Item", "Hat"), ENTER, fill("Item", "围巾"), click("Add")]


@pytest.fixture
def run(warm):
    def run(*scenarios, **script):
        listed = [{"name": f"s{number}", "steps": steps} for number, steps in enumerate(scenarios)]
        write(
            {
                "index.html": SHOP,
                "stock.json": "4",
                "about.html": page("<p>Since 1999"),
                "s.json": json.dumps({"scenarios": listed, **script}),
            }
        )
        return warm.run(warm.checker().check("index.html", scenarios="s.json"))

    return run


def test_every_kind_of_step_works_on_both_viewports(run):
    options = [
        {"action": "select", "target": {"label": "Size"}, "value": "large"},
        {"action": "check", "target": {"label": "Gift"}},
    ]
    verdict = run(
        [*options, *TWO, expect("Large 围巾 wrapped"), *[{"action": "reload"}] * 9, expect("12 items")],
        [expect("10 items"), *TWO, click("Remove", within="围巾"), absent("围巾"), expect("Small Hat")],
        [click("Save"), expect("Saved"), absent("Saved")],
        [
            {"action": "delay_request", "url": "stock.json"},
            expect("Loading"),
            {"action": "restore_requests"},
            expect("4 left"),
        ],
        [
            {"action": "fail_request", "url": "*.json"},
            expect("Failed"),
            {"action": "restore_requests"},
            click("Retry"),
            expect("4 left"),
        ],
        [
            {"action": "click", "target": {"text": "About"}},
            expect("Since 1999"),
            {"action": "goto", "route": "index.html"},
            expect("Shop"),
        ],
        pages=[{"route": "about.html", "required_text": ["since  1999"]}],
    )
    assert (verdict.status, [each["status"] for each in verdict.scenarios]) == ("passed", ["passed"] * 7), (
        verdict.text()
    )


@pytest.mark.parametrize(
    ("steps", "code", "words"),
    [
        (
            [click("Buy"), expect("Done")],
            "SCENARIO_FAILED",
            'Step 1 (click button "Buy"): there is none on screen. Controls: link "About"',
        ),
        ([click("Pay"), expect("Done")], "SCENARIO_FAILED", "it is disabled"),
        (
            [fill("Item", "Typed"), click("Idle"), expect("Typed")],
            "SCENARIO_FAILED",
            'Step 3 (expect "Typed"): it is not shown. On screen: "Shop',
        ),
        ([*TWO, expect("2 items")], "SCENARIO_FAILED", "12 items"),
        (
            [{"action": "select", "target": {"label": "Size"}, "value": "Huge"}, expect("Huge")],
            "SCENARIO_FAILED",
            'only "Small", "Large"',
        ),
        ([click("Idle"), expect("Shop")], "SCENARIO_PROVES_NOTHING", "held before its steps"),
        ([click("Idle"), absent("Never there")], "SCENARIO_PROVES_NOTHING", "held before its steps"),
        (
            [{"action": "fail_request", "url": "other.json"}, expect("Shop")],
            "SCENARIO_PROVES_NOTHING",
            "met no request",
        ),
        ([click("More"), expect("Details")], "PAGE_OVERFLOW", 'in "s0" at 375x812'),
    ],
    ids=range(9),
)
def test_a_failure_names_the_step_and_what_was_on_screen(run, steps, code, words):
    verdict = run(steps)
    assert (codes(verdict), words in verdict.text()) == ([code], True), verdict.text()


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({}, "no page and no scenario"),
        ({"format_version": 2}, "newer uiproof"),
        ({"scenarios": [{"name": "a", "steps": [click("Add")]}]}, "must end with expect"),
        ({"scenarios": [{"name": "a", "steps": [{"action": "hover"}]}]}, "hover"),
        ({"scenarios": [{"name": "a", "route": "//host.invalid/", "steps": [expect("a")]}]}, "within the site"),
    ],
)
def test_a_bad_file_is_named(script, words):
    write({"index.html": SHOP, "s.json": json.dumps(script)})
    done = cli("check", "index.html", "--scenarios", "s.json")
    assert (done.returncode, words in done.stderr) == (2, True)

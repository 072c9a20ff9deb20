"""What the filters before axe-core must let through, and what they must keep from it."""

import pytest
from conftest import page

from uiproof.browser.tab import Tab

DOT = {"dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><circle r="40"/></svg>'}
MAP = (
    '<img src="dot.svg" alt="Floors" usemap="#floors"><map name="floors"><area href="#top" coords="0,0,60,60" {}></map>'
)
PALE = "background: linear-gradient(#fde68a, #fca5a5)"


@pytest.fixture
def judge(check):
    def judge(body, css=""):
        verdict = check(page(f"<p>Plan</p>{body}", css), DOT | {"inner.html": page("Hi")}, viewports=["1440x900"])
        return [(found.code, found.selector) for found in verdict.diagnostics]

    return judge


def test_maps_objects_parts_of_drawings_and_rarer_fields_need_names(judge):
    body = (
        f'{MAP.format("")}<object data="dot.svg"></object><div role="spinbutton" aria-valuenow="2">2</div>'
        '<svg><rect role="graphics-symbol" width="9" height="9"/></svg>'
    )
    assert sorted(judge(body)) == [
        ("CONTROL_UNNAMED", "area"),
        ("CONTROL_UNNAMED", "div"),
        ("IMAGE_ALT_MISSING", "object"),
        ("IMAGE_ALT_MISSING", "rect"),
    ]


def test_one_unnamed_button_is_found_after_many_named_ones(judge):
    buttons = '<button><span aria-label="Star" role="img"></span></button>' * 70 + "<button></button>"
    assert judge(buttons, "button { width: 40px; height: 40px }") == [("CONTROL_UNNAMED", "button:nth-child(72)")]


def test_text_that_is_faint_all_along_a_gradient_is_found(judge):
    body = f'<div style="{PALE}; color: white"><b>Sale</b></div><i>Soon</i>'
    css = "i { color: #ddd; background: linear-gradient(in oklch, oklch(.95 .05 90), transparent) }"
    assert judge(body, css) == [("LOW_CONTRAST", "b"), ("LOW_CONTRAST", "i")]


def test_a_sound_page_does_not_load_axe(judge, monkeypatch):
    loads, load = [], Tab.load_axe
    monkeypatch.setattr(Tab, "load_axe", lambda tab: loads.append(tab) or load(tab))
    body = f"""{MAP.format('alt="Roof"')}<object data="dot.svg" title="Dot"></object><object data="inner.html"></object>
        <b id="guests">Guests</b><div role="spinbutton" aria-labelledby="guests" aria-valuenow="2">2</div>
        <svg><rect role="graphics-symbol" width="9" height="9"><title>Kitchen</title></rect></svg>
        <p><a href="#top"><img src="dot.svg" alt="Home"></a></p>
        <p style="{PALE}">Dark on pale</p>
        <p style="color: white; background: linear-gradient(90deg, navy, white)">At the dark end</p>
        <p style="color: white; background: linear-gradient(pink, pink) 0 100% / 100% 2px no-repeat navy">Underlined</p>
        <p style="{PALE}; background-clip: text; color: transparent">Painted letters</p>
        <p style="{PALE}; color: white" class="dimmed">Over a dark veil</p>
        <button disabled style="{PALE}; color: white; height: 44px">Sold out</button>"""
    css = """.dimmed { position: relative; z-index: 0 }
        .dimmed::before { content: ""; position: absolute; inset: 0; z-index: -1; background: #000c }"""
    assert (judge(body, css), loads) == ([], [])

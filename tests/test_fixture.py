"""The `ui` fixture, which pytest finds through the installed package."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import codes, page, place, write
from playwright.async_api import async_playwright

from uiproof.browser.discover import find_browser
from uiproof.testing import NotJudgedError

MENU = page(
    """<button onclick="menu.hidden = false">Menu</button><button onclick="missing()">Pay</button>
<button onclick="document.body.append(Object.assign(new Image(40, 40), { src: '/gone.png', alt: 'Gone' }))">Photo</button>
<nav id="menu" hidden>Everything</nav>""",
    "nav { width: 600px }",
)


def test_a_path_and_a_url(ui, serve):
    write({"good.html": page("<p>Hello"), "wide.html": page("<p>Hello", "p { width: 600px }")})
    assert ui.assert_passes("good.html").valid and ui.assert_passes(serve({"/": page("<p>Hello")}).url).valid
    with pytest.raises(AssertionError, match=r"PAGE_OVERFLOW wide\.html:5:5"):
        ui.assert_passes("wide.html")
    assert ui.assert_passes("wide.html", viewports=["800x600"]).valid
    stopped = serve({})
    stopped.shutdown(), stopped.server_close()
    with pytest.raises(NotJudgedError, match="TARGET_UNREACHABLE"):
        ui.assert_passes(stopped.url)


def test_a_playwright_page_is_judged_as_it_stands_and_left_so(ui, tab, serve):
    site = serve({"/": MENU})
    tab.set_viewport_size({"width": 400, "height": 700})
    tab.goto(site.url)
    ui.assert_passes(tab)
    tab.click("text=Menu")
    markup, verdict = tab.content(), ui.check(tab)
    assert [(each.code, each.viewport, place(each)) for each in verdict.errors] == [
        ("PAGE_OVERFLOW", "400x700", f"{site.url}/:5:7")
    ]
    assert tab.content() == markup and site.requests.count("/") == 1
    tab.click("text=Pay")
    tab.click("text=Photo")
    tab.wait_for_function("performance.getEntriesByName(location.origin + '/gone.png').length")
    assert {"JS_ERROR", "PAGE_OVERFLOW", "RESOURCE_FAILED"} <= set(codes(ui.check(tab)))


def test_a_page_of_the_async_api(ui):
    async def work():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_browser(None).path)
            tab = await browser.new_page(viewport={"width": 400, "height": 700}, is_mobile=True)
            await tab.set_content(MENU)
            await ui.assert_passes_async(tab)
            await tab.click("text=Menu")
            with pytest.raises(AssertionError, match="200px wider than a 400px screen"):
                await ui.assert_passes_async(tab)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, work()).result()

"""What the DevTools protocol says in less usual cases."""

import asyncio

import pytest
from conftest import page, write
from scripted import BROKEN, DONE, MEND, SITE

from uiproof.browser.pool import Pool
from uiproof.browser.viewport import Viewport


@pytest.mark.parametrize(("handled", "errors"), [([0], 1), ([1], 1), ([0, 1], 0)])
def test_a_rejection_counts_while_any_like_it_is_unhandled(check, handled, errors):
    script = f"""const both = [1, 2].map(() => Promise.reject(new Error("No data")));
    setTimeout(() => {handled}.forEach((index) => both[index].catch(() => {{}})), 300);"""
    assert len(check(page(f"<p>Hello there</p><script>{script}</script>")).errors) == errors


def test_values_are_quoted_as_a_script_writes_them(check):
    thrown, logged = check(
        page("<p>Hello there</p><script>console.error(null, true); throw null;</script>")
    ).diagnostics
    assert ('"null"' in thrown.message, '"null true"' in logged.message) == (True, True)


def redirect(handler, closing):
    handler.send_response(302)
    handler.send_header("Location", "/v2/lib.js")
    handler.send_header("Access-Control-Allow-Origin", "*")
    handler.end_headers()


def api(handler, closing):
    handler.send_response(200)
    handler.send_header("Content-Type", "application/json")
    handler.send_header("Access-Control-Allow-Origin", handler.headers["Origin"])
    handler.send_header("Access-Control-Allow-Credentials", "true")
    handler.send_header("Access-Control-Allow-Headers", "x-client")
    handler.end_headers()
    handler.wfile.write(b'"Free delivery"' * (handler.command == "GET"))


LOADING = """<script type="module">
import { offer } from "URL/lib";
const ask = async (options) => (await fetch("URL/api", options)).json();
document.body.append(offer, await ask({ headers: { "X-Client": "shop" } }), await ask({ credentials: "include" }));
</script>"""


def test_redirects_preflights_and_credentials_work_again_behind_the_seal(ask, serve, warm):
    library = {"/v2/lib.js": 'export * from "./offer.js";', "/v2/offer.js": 'export const offer = "Free delivery";'}
    outside = serve(
        {"/lib": redirect, "/api": api} | {path: (200, "text/javascript", code) for path, code in library.items()}
    )
    outside.RequestHandlerClass.do_OPTIONS = outside.RequestHandlerClass.do_GET
    script = LOADING.replace("URL", outside.url)
    write(SITE | {"site/index.html": BROKEN.replace("<script", f"{script}<script")})
    report, model = ask([MEND, DONE], checker=warm.checker(offline=False))
    assert report.results[0].outcome == "fixed", model.results()


def test_a_tab_that_is_cancelled_while_it_opens_is_closed():
    async def work():
        pool = Pool(browser=None, offline=True, tabs=1, timeout=5)
        session = (await pool.browser()).connection.browser
        try:
            attached = session.next("Target.attachedToTarget")
            opening = asyncio.create_task(pool.tab("http://localhost/", Viewport.of_size(800, 600)).__aenter__())
            await attached
            opening.cancel()
            await asyncio.wait([opening])
            return (await session.send("Target.getBrowserContexts"))["browserContextIds"]
        finally:
            await pool.close()

    assert asyncio.run(work()) == []

import json
from pathlib import Path

import pytest
from conftest import cli, codes, page, write

import uiproof

COOKIE, STORED, BEARER = "c00kie-5ecret-0123456789", "st0red-5ecret-0123456789", "bearer-5ecret-0123456789"


def recording(heard, answer):
    def route(handler, _):
        heard.append((handler.command, handler.path, f"{handler.headers['Cookie']} {handler.headers['Authorization']}"))
        status, headers, text = answer(handler) if callable(answer) else (200, {}, answer)
        handler.send_response(status)
        for name, value in {"Content-Type": "text/html", "Access-Control-Allow-Origin": "*", **headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(text.encode())

    return route


def save_state(origin):
    cookie = {
        "name": "sid",
        "value": COOKIE,
        "domain": "127.0.0.1",
        "path": "/",
        "expires": -1,
        "httpOnly": False,
        "secure": False,
        "sameSite": "Lax",
    }
    stored = {"origin": origin, "localStorage": [{"name": "user", "value": json.dumps({"token": STORED})}]}
    write({"state.json": "\ufeff" + json.dumps({"cookies": [cookie], "origins": [stored]})})


def test_a_login_reaches_only_its_origin_and_no_report(serve):
    own, others = [], []
    other = serve({"/pixel": recording(others, "")})
    body = f"""<a href="/delete">Delete</a><p style="width: 600px" id="who"></p><img alt="" hidden src="{other.url}/pixel">
<img alt="" hidden src="/moved"><script>
who.textContent = localStorage.user; console.error("x".repeat(145) + "{BEARER}");
throw new Error(document.cookie + " " + JSON.parse(localStorage.user).token)</script>"""
    moved = recording(own, lambda _: (302, {"Location": f"{other.url}/pixel"}, ""))
    site = serve({"/account": recording(own, page(body)), "/moved": moved})
    save_state(site.url)
    done = cli(
        "check",
        site.url,
        "--route",
        "/account",
        "--storage-state",
        "state.json",
        "--header",
        f"Authorization: Bearer {BEARER}",
        "--format",
        "json",
        "--report",
        "out",
    )
    assert done.returncode == 1 and "sid=⟦secret⟧ ⟦secret⟧" in done.stdout
    assert "5ecret" not in done.stdout + done.stderr + Path("out/index.html").read_text()
    assert own and all(sent == f"sid={COOKIE} Bearer {BEARER}" for _, _, sent in own)
    assert others and all(sent == "None None" for _, _, sent in others)
    assert {path for path in site.requests if "favicon" not in path} == {"/account", "/moved"}


def test_the_page_may_query_as_it_loads_but_scrolling_sends_no_write(serve):
    heard = []
    body = """<p style="height: 3000px">Inbox</p><script>fetch("/graphql", { method: "POST" });
addEventListener("scroll", () => { fetch("/read", { method: "POST" }); navigator.sendBeacon("/read"); });</script>"""
    site = serve({"/": page(body), "/graphql": recording(heard, ""), "/read": recording(heard, "")})
    assert uiproof.check(site.url, headers=["X-Key: 1"]).status == "passed"
    assert {path for _, path, _ in heard} == {"/graphql"}
    uiproof.check(site.url)
    assert "/read" in {path for _, path, _ in heard}


@pytest.mark.parametrize("refusal", [(302, {"Location": "/enter"}, ""), (401, {}, "No")])
def test_a_login_form_does_not_pass_in_the_pages_name(serve, refusal):
    site = serve(
        {"/account": recording([], lambda _: refusal), "/enter": page("<label>Password <input type=password></label>")}
    )
    save_state(site.url)
    verdict = uiproof.check(f"{site.url}/account", storage_state="state.json")
    assert (verdict.status, codes(verdict)) == ("unavailable", ["LOGIN_REFUSED"])


def test_a_login_that_cannot_apply_is_bad_input(serve):
    one, two = serve({"/": page("<p>One")}), serve({"/": page("<p>Two")})
    write({"index.html": page("<p>File"), "empty.json": '{"cookies": []}', "other.json": "[]"})
    for arguments, message in (
        ((one.url, two.url, "--header", "A: b"), "one server"),
        (("index.html", "--header", "A: b"), "one server"),
        ((one.url, "--header", BEARER), "NAME: VALUE"),
        ((one.url, "--storage-state", "empty.json"), "holds nothing for"),
        ((one.url, "--storage-state", "other.json"), "Cannot read other.json"),
    ):
        done = cli("check", *arguments)
        assert done.returncode == 2 and message in done.stderr and BEARER not in done.stderr
    assert not one.requests

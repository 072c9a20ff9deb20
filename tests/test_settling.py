"""Waiting for a page, and keeping pages apart."""

import time

import pytest
from conftest import codes, page

WIDEN = "document.body.append(Object.assign(document.createElement('p'), {textContent: 'x'.repeat(99)}))"


@pytest.mark.parametrize(
    "script",
    [
        "setTimeout(go, 4500)",
        "let n = 0; const step = () => (++n < 100 ? requestAnimationFrame(step) : go()); step()",
        "fetch('a.json').then((r) => r.json()).then(() => setTimeout(() => fetch('a.json?2').then(go), 900))",
        "import('./first.js').then(go)",
        "indexedDB.open('x').onsuccess = go",
        "requestIdleCallback(go)",
        "document.body.animate({opacity: [0.5, 1]}, 9000).onfinish = () => setTimeout(go, 200)",
        "new IntersectionObserver(([e]) => e.isIntersecting && go()).observe(document.querySelector('footer'))",
        "onscroll = () => scrollY > 2000 && go()",
        "const end = Date.now() + 150; while (Date.now() < end); go()",
    ],
)
def test_late_content_is_judged(check, script):
    files = {"a.json": "1", "first.js": "import './second.js'", "second.js": ""}
    body = f"<p style='height: 4000px'>Top</p><footer>End</footer><script>const go = () => {WIDEN}; {script}</script>"
    assert codes(check(page(body), files)) == ["PAGE_OVERFLOW"]


def test_the_clock_waits_for_a_slow_answer(warm, serve):
    def slow(handler, closing):
        time.sleep(0.5)
        handler.send_response(200)
        handler.end_headers()

    script = (
        "const t = setTimeout(() => { throw new Error('too slow') }, 2000); fetch('/slow').then(() => clearTimeout(t))"
    )
    assert warm.check(serve({"/": page(f"<p>Hi</p><script>{script}</script>"), "/slow": slow}).url).status == "passed"


@pytest.mark.parametrize(
    "script", ["new EventSource('/feed')", "fetch('/feed').then((r) => r.body.getReader().read())"]
)
def test_a_stream_does_not_hold_the_page_up(warm, serve, script):
    def feed(handler, closing):
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        handler.wfile.write(b"data: 1\n\n")
        closing.wait(60)

    assert warm.check(serve({"/": page(f"<p>Hi</p><script>{script}</script>"), "/feed": feed}).url).status == "passed"


def test_a_long_chain_of_requests_is_followed_to_its_end(check):
    chain = "for (let n = 0; n < 50; n++) await (await fetch('a.txt')).text(); null.rows"
    verdict = check(page(f"<p>Rows</p><script>(async () => {{ {chain} }})()</script>"), {"a.txt": "A"})
    assert codes(verdict) == ["JS_ERROR"]


def test_a_redirect_is_followed(check):
    verdict = check(
        page("<script>setTimeout(() => location = 'next.html', 300)</script>"), {"next.html": page("x" * 99)}
    )
    assert codes(verdict) == ["PAGE_OVERFLOW"]


@pytest.mark.parametrize(
    "script",
    [
        "onerror = () => true; null.x",
        "addEventListener('error', (e) => { e.stopImmediatePropagation(); e.preventDefault() }, true); setTimeout(() => null.x)",
        "onunhandledrejection = (e) => e.preventDefault(); Promise.reject(new Error('no'))",
        "fetch('index.html').then((r) => r.json())",
        "requestAnimationFrame(() => null.x)",
        "import('left-pad')",
        "throw '\\ud83d'",
    ],
)
def test_no_error_escapes(check, script):
    assert codes(check(page(f"<p>Hi</p><script>{script}</script>"))) == ["JS_ERROR"]


def test_a_rejection_handled_later_is_no_error(check):
    script = "const p = Promise.reject(new Error('x')); setTimeout(() => p.catch(() => {}), 500)"
    assert check(page(f"<p>Hi</p><script>{script}</script>")).status == "passed"


def test_a_page_cannot_lie_about_its_size(check):
    lie = "Element.prototype.getBoundingClientRect = () => new DOMRect(); Object.defineProperty(Element.prototype, 'scrollWidth', {get: () => 0})"
    assert codes(check(page(f"{'x' * 99}<script>{lie}</script>"))) == ["PAGE_OVERFLOW"]


def test_no_state_passes_between_pages(check, warm, serve):
    script = """
      const seen = [localStorage.a, sessionStorage.a, document.cookie, window.name, history.length > 2 || ""].join("");
      if (seen) throw new Error(seen);
      localStorage.a = sessionStorage.a = window.name = "kept";
      document.cookie = "a=1; domain=" + location.hostname.replace(/^\\w+\\.(?=\\D)/, "");
      history.pushState(null, "", "#x");
      indexedDB.open("db").onsuccess = ({ target }) => { if (!window.fresh) throw new Error("db") };
      """.replace(
        'indexedDB.open("db").', 'const db = indexedDB.open("db"); db.onupgradeneeded = () => window.fresh = 1; db.'
    )
    text = page(f"<p>Hi</p><script>{script}</script>")
    url = serve({"/": text}).url
    assert {check(text).status for _ in range(4)} | {warm.check(url).status for _ in range(2)} == {"passed"}


def test_a_random_page_gets_the_same_verdict_every_time(check):
    script = "setInterval(() => { bar.style.width = 400 + Math.random() * 300 + 'px' }, 70)"
    verdicts = {check(page(f"<p id=bar>Hi</p><script>{script}</script>")).to_json() for _ in range(8)}
    assert len(verdicts) == 1

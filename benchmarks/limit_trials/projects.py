"""Apps: their files, builds, servers and routes."""

import sys
from pathlib import Path

from vite_app import FILES, ViteApp

from limit_trials.files import OTHERS
from limit_trials.kit import COMPONENT, GIB, MIB, NEVER, PAGE, gist, nested, put, report_of, run, trial

ROUTES = "Routes found by links"


def vite_app(markup=""):
    ViteApp(Path.cwd()).put(COMPONENT)
    put("index.html", PAGE + markup + FILES["index.html"])


def linking_to(routes, *flags):
    vite_app("".join(f'<a href="{route}">Go</a> ' for route in routes))
    return report_of("check", ".", *flags)["summary"]


@trial("Files that git does not ignore", "count", 49_900, 150_000, "50,000 files")
def app_files(count):
    for number in range(count):
        put(f"notes/{number // 1000}/{number}.dat", "")
    vite_app()
    return run("check", ".")


@trial(OTHERS, "package.json, bytes", 31 * MIB, GIB, "limit of")
def package_bytes(size):
    vite_app()
    put("package.json", FILES["package.json"], size)
    return run("check", ".")


@trial("Nesting in JSON or TOML", "package.json, nesting", None, 100_000, "(?i)deep|recursion")
def package_nesting(depth):
    vite_app()
    put("package.json", f'{{"x": {nested(depth)}}}')
    return run("check", ".")


@trial("A page's size", "an app's page, bytes", None, GIB, "limit of")
def app_page_bytes(size):
    vite_app()
    return run("check", put("more/page.html", PAGE, size))


@trial("A Vite build", "seconds", 270, NEVER, "TOOLCHAIN_UNAVAILABLE.*300 s", waits=300)
def slow_build(seconds):
    vite_app()
    put("vite.config.js", f"{FILES['vite.config.js']}\nawait new Promise((go) => setTimeout(go, {seconds}e3));")
    return gist(report_of("check", "."))


@trial("A start command's first answer", "seconds", 170, NEVER, "START_FAILED.*180 s", waits=180)
def slow_start(seconds):
    start = f"sleep {seconds}; {sys.executable} -m http.server --bind 127.0.0.1 {{port}}"
    put("uiproof.toml", f'start = "{start}"\nurl = "http://127.0.0.1:{{port}}"')
    run("trust")
    return gist(report_of("check", "."))


@trial(ROUTES, "count", 25, 1500, "^25 .*1,?475", "^25 pages: 25 passed$")
def routes(count):
    return linking_to(f"/{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}{chr(97 + n // 676)}" for n in range(count - 1))


@trial(ROUTES, "max_routes", 1000, 10**9, "<= 1000")
def most_routes(count):
    vite_app()
    put("uiproof.toml", f"max_routes = {count}")
    return run("check", ".")


@trial("Routes that differ only in an id", "count", 2, 1500, "^3 .*1,?498", "^3 pages: 3 passed$")
def routes_alike(count):
    return linking_to(f"/items/{number}" for number in range(count))


@trial("Links read on a page", "before the last", 1990, 10_000, "^1 page", "^2 pages")
def links(count):
    return linking_to([*["/"] * count, "/last"])

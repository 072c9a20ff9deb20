"""Which pages an app has: the routes given, or else those that its links lead to."""

import asyncio
import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote, urljoin, urlsplit

from uiproof.browser.tab import RestlessError
from uiproof.errors import InputError
from uiproof.judge.apps import UnbuiltError
from uiproof.judge.inspection import NOT_THE_PAGE, Bench, Inspection, together, with_second_chance
from uiproof.verdict import PAST_THE_LIMIT, Skipped
from uiproof.verdict import quote as quoted
from uiproof.workspace.built import Built
from uiproof.workspace.snapshot import Snapshot
from uiproof.workspace.targets import LocalPage, RemotePage

# Of routes that differ only in an id.
MOST_ALIKE = 2
_ID = re.compile(r"(?<=/)(?:\d+|[\w-]*\d{3}[\w-]*|[0-9a-f-]{16,})(?=/|$)")
_NO_PAGE = re.compile(r"^/api(?:/|$)|/(?:log|sign)[-_]?out\b|\.(?!html?$)[a-z][a-z0-9]{1,4}$", re.IGNORECASE)
_HASH_ROUTE = re.compile(r"#!?/")


@dataclass
class _Seen:
    is_page: bool = True
    # Where it ended up, and where it links to.
    here: str | None = None
    links: list[str] = field(default_factory=list)


def on_server(page: RemotePage, routes: Sequence[str]) -> list[RemotePage]:
    """Routes start at the URL's own path, as they do at an app's base."""
    base = page.url.partition("#")[0]
    folder = base.partition("?")[0].rstrip("/")
    return [
        RemotePage(base + each[1:] if each.startswith("/#") else folder + each) for each in map(_plain, routes)
    ] or [page]


async def routes_of(
    bench: Bench, turns: asyncio.Semaphore, app: LocalPage, given: Sequence[str], limit: int
) -> tuple[list[LocalPage], list[Skipped]]:
    """An app that cannot be looked at is one page, whose verdict will say why."""
    given, app = [_plain(route) for route in given], replace(app, files=Snapshot())
    bench.pool.warm_up()
    try:
        async with bench.apps.ready(app.site(), confined=bench.confined) as (_, built):
            assert built
    except NOT_THE_PAGE:
        return [app], []
    if built.faults:
        return [app], []
    entries = ["/"] if built.url else [f"/{quote(name)}".removesuffix("index.html") for name in built.entries]
    pages = {route: _page_at(app, built, route) for route in entries}
    if not pages or (app.route and not (pages := {at: each for at, each in pages.items() if each.path == app.path})):
        raise InputError(
            f"The project's Vite configuration does not build {app.name}. Pass --root to serve it as it is."
        )
    if bench.login or (app.route and not given):
        return [_page_at(app, built, route) for route in given] or list(pages.values())[:1], []

    async def look(page: LocalPage) -> _Seen:
        async with turns:
            return await _look_at(bench, page, built)

    if given:
        first = await look(next(iter(pages.values())))
        # Under hash routing every path shows the home page, which would pass in another route's name.
        hashed = next((found for each in (first.here or "", *first.links) if (found := _HASH_ROUTE.search(each))), None)
        given = [f"/{route[len(built.base) :]}" if route.startswith(built.base) else route for route in given]
        wanted = [
            f"/{hashed[0]}{route[1:]}" if hashed and "#" not in route and route not in entries else route
            for route in given
        ]
        return [_page_at(app, built, route) for route in dict.fromkeys(wanted)], []
    known, alike, left, queue = {_key(route) for route in pages}, Counter[str](), [], list(pages)
    while queue:
        looked, queue = zip(queue, await together(look(pages[route]) for route in queue), strict=True), []
        for route, seen in looked:
            if not seen.is_page and route not in entries:
                del pages[route]
            known.add(_key(seen.here or route))
            for link in seen.links:
                if _key(link) in known:
                    continue
                known.add(_key(link))
                alike[kind := _ID.sub("", _key(link))] += 1
                if alike[kind] <= MOST_ALIKE and len(pages) < limit:
                    pages[link] = _page_at(app, built, link)
                    queue.append(link)
                else:
                    left.append(Skipped(_page_at(app, built, link).name, PAST_THE_LIMIT))
    return list(pages.values()), left


async def _look_at(bench: Bench, page: LocalPage, built: Built) -> _Seen:
    # Whatever goes wrong here goes wrong again when the page is judged, and is reported then.
    with contextlib.suppress(*NOT_THE_PAGE, UnbuiltError, TimeoutError, RestlessError):
        # A kill would not happen again, and would leave the pages behind this one's links unjudged.
        return await with_second_chance(lambda: _links_of(bench, page, built))
    return _Seen()


async def _links_of(bench: Bench, page: LocalPage, built: Built) -> _Seen:
    async with Inspection(bench, page).tab(bench.profile.viewports[-1]) as tab:
        await tab.load()
        # A link to nothing is a fault, which judging its page will report.
        if any(each.kind == "Document" and each.main_frame and each.status for each in tab.journal.failures()):
            return _Seen()
        facts = await tab.probe("links")
        top = built.url.rstrip("/") + "/" if built.url else urljoin(tab.url, built.base)
        here, *links = (_route_at(url, top, built) for url in (facts["here"], *facts["found"]))
        return _Seen(facts["isPage"] and here is not None, here, list(filter(None, links)))


def _route_at(url: str, top: str, built: Built) -> str | None:
    address, mark, fragment = url.partition("#")
    address = address.partition("?")[0]
    if not f"{address}/".startswith(top) or built.is_proxied(urlsplit(url).path):
        return None
    route = f"/{address[len(top) :]}" + (mark + fragment.partition("?")[0]) * bool(_HASH_ROUTE.match(mark + fragment))
    return None if _NO_PAGE.search(route) else route


def _page_at(app: LocalPage, built: Built, route: str) -> LocalPage:
    path = urlsplit(route).path.lstrip("/")
    entry = next(
        (each for each in (path, f"{path.rstrip('/')}/index.html", "index.html") if each in built.entries), None
    )
    return replace(app, path=built.path_of(built.source_of(entry)) if entry else app.path, route=route)


def _key(route: str) -> str:
    return re.sub(r"/?(?:index\.html)?(?:#!?/)?/?$", "", route)


def _plain(route: str) -> str:
    if "://" in route or route.startswith("//") or "\\" in route or ".." in route.split("/") or not route.strip():
        raise InputError(f"{quoted(route, 80)} is no route. Write a path, such as /about or #/about.")
    return "/" + quote(route.lstrip("/"), safe="/#!?&=%:@+,;~")

"""Decides whether a page lacks something from another site that it needs, so that it cannot be judged."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from uiproof.browser.journal import Request
from uiproof.browser.server import LARGEST_CODE
from uiproof.errors import UnavailableError
from uiproof.rules import View
from uiproof.verdict import shorten

_FONT_SHEET = re.compile(
    r"//(?:[\w-]+\.)*(?:fonts?\.|typekit\.|rsms\.me)|font|typeface|[/-](?:\w*icons?)[/@.-]", re.IGNORECASE
)
_TRACKER = re.compile(
    r"analytics|googletagmanager|gtag|doubleclick|adsbygoogle|plausible|umami|fathom|matomo|piwik|hotjar|mixpanel|"
    r"segment\.(?:com|io)|clarity\.ms|cloudflareinsights|fbevents|hm\.baidu|goatcounter|posthog|/_vercel/insights",
    re.IGNORECASE,
)
_ICON_KIT = re.compile(r"font-?awesome|ionicons", re.IGNORECASE)
_NETWORK_ERROR = re.compile(r"fetch|network|load|XMLHttpRequest|WebSocket|AxiosError", re.IGNORECASE)


async def require_dependencies(view: View, *, blank: bool) -> None:
    journal = view.tab.journal
    if not journal.is_own(journal.url) and view.tab.mount:
        raise _lacking(view, journal.url, "page that it redirects to", "it is on another site")
    for request in journal.failures():
        if not request.main_frame:
            continue
        own = journal.is_own(request.url)
        if own and view.tab.mount and request.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            message = (
                f"{shorten(view.name_of(request.url), 200)} is larger than the limit of {LARGEST_CODE // 2**20} MiB."
            )
            raise UnavailableError("DEPENDENCY_UNAVAILABLE", message, "Split the file.")
        # The page's own files are its own fault, unless the network and not the server failed them.
        if own and (request.status or view.tab.mount or request.kind in ("WebSocket", "EventSource")):
            continue
        if await _is_needed(view, request, blank=blank):
            if journal.is_proxied(path := urlsplit(request.url).path) and request.url.startswith(journal.origin):
                message = f"The page needs {shorten(path, 200)}, which Vite's server passes on to a backend."
                advice = "Start the backend, and check the dev server's URL or name it in uiproof.toml."
                raise UnavailableError("DEPENDENCY_UNAVAILABLE", message, advice)
            reason = "blocked by --offline" if request.blocked else str(request.failure)
            raise _lacking(
                view, request.url, request.kind.lower().replace("xhr", "data").replace("fetch", "data"), reason
            )


async def _is_needed(view: View, request: Request, *, blank: bool) -> bool:
    if _TRACKER.search(request.url):
        return False
    errors = view.tab.journal.errors.values()
    if request.kind == "Document":
        return True
    if request.kind == "Stylesheet":
        return not _FONT_SHEET.search(request.url) and not all(
            link["optional"] for link in await view.loaders(request.url) or [{"optional": False}]
        )
    if request.kind == "Script":
        # An async script is a widget that the page can do without, unless the page then breaks.
        optional = _ICON_KIT.search(request.url) or any(script["async"] for script in await view.loaders(request.url))
        return not optional or blank or any(not error.text.startswith("SyntaxError") for error in errors)
    if request.kind in ("Fetch", "XHR", "WebSocket", "EventSource"):
        return blank or any(error.rejection or _NETWORK_ERROR.search(error.text) for error in errors)
    return False


def _lacking(view: View, url: str, kind: str, reason: str) -> UnavailableError:
    advice = (
        "Check without --offline, or serve the file with the page."
        if view.offline
        else "Check the address and the network, then run again."
    )
    name = shorten(view.name_of(url), 200)
    return UnavailableError("DEPENDENCY_UNAVAILABLE", f"The page needs the {kind} {name} ({reason}).", advice)

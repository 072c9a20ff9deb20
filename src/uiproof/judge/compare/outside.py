"""The addresses on other sites that a version of a page asks for."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from uiproof.browser.journal import Journal, frames_of
from uiproof.browser.server import DOMAIN

_VISIT = re.compile(rf"[0-9a-f]{{16}}\.{re.escape(DOMAIN)}(?:(?::|%3A)\d+)?", re.IGNORECASE)
_ADDRESS = re.compile(r"""(?:\b(?:https?|wss?):|(?<=["'`(]))//[\w-]+(?:[.:][\w-]+)+[^\s"'`<>()\\]*""", re.IGNORECASE)
# Links and XML namespaces are addresses that nothing loads.
_INERT = re.compile(r"""<a\s[^<>]*>|https?://www\.w3\.org/""", re.IGNORECASE)


class Outside:
    def __init__(self) -> None:
        self.on_load: set[str] = set()
        self.ever: set[str] = set()

    def note(self, journal: Journal, *, loading: bool) -> None:
        for request in journal.requests.values():
            initiator = request.initiator
            source = initiator.get("url") or next((frame.url for frame in frames_of(initiator.get("stack"))), "")
            # What another site's script or sheet goes on to ask for is that site's doing.
            if journal.is_own(request.url) or (source.startswith("http") and not journal.is_own(source)):
                continue
            # Each visit has a host name of its own, which a page may pass on in a query.
            url = _VISIT.sub(DOMAIN, request.url)
            self.ever.add(url)
            if loading:
                self.on_load.add(url)


def added_addresses(before: Outside, after: Outside, old: Iterable[str], new: Iterable[str]) -> list[str]:
    """What only the new version asks for, given each version's texts.

    Which controls get pressed differs between versions, and some requests wait for longer than anyone watches. So
    beyond loading, an address is new if the old version neither reached nor named its host.
    """
    known = {_host(url) for url in (*before.ever, *_written(old))}
    later = {url for url in (*after.ever, *_written(new)) if _host(url) not in known}
    return sorted((after.on_load - before.ever) | later)


def _written(texts: Iterable[str]) -> list[str]:
    return [url for text in texts for url in _ADDRESS.findall(_INERT.sub("", text))]


def _host(url: str) -> str:
    return urlsplit(re.sub(r"[\[\]]", "", url.encode("ascii", "replace").decode())).netloc.lower()

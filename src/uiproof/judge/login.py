"""A login for one origin: the cookies and storage that Playwright saved, or headers."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from uiproof.browser.cdp import Json, ProtocolError
from uiproof.browser.journal import origin_of
from uiproof.browser.tab import Tab
from uiproof.errors import InputError, UnavailableError
from uiproof.runs.redaction import SECRET, Secrets
from uiproof.settings import Settings
from uiproof.verdict import Diagnostic
from uiproof.workspace.fence import on_this_machine, port_of
from uiproof.workspace.stored import read_json
from uiproof.workspace.targets import LocalPage, Page

READS = ("GET", "HEAD", "OPTIONS")
# A shorter value, such as "dark", is no secret, and is a word that messages use.
SHORTEST_SECRET = 8
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)\s*:\s*([^\0\r\n]*)", re.ASCII)


class _Entry(msgspec.Struct):
    name: str
    value: str


class _Cookie(_Entry, rename="camel"):
    domain: str
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: str = "Lax"


class _Origin(msgspec.Struct, rename="camel"):
    origin: str
    local_storage: list[_Entry] = []


class _State(msgspec.Struct):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


class Login:
    def __init__(self, settings: Settings) -> None:
        file = settings.storage_state
        self._state = read_json(Path(file), _State) if file else _State([])
        parsed = [_HEADER.fullmatch(header.strip()) for header in settings.headers]
        if not all(parsed):
            raise InputError("Write each header as 'NAME: VALUE', on one line.")
        self._headers = {found[1]: found[2] for found in parsed if found}
        stored = [entry for origin in self._state.origins for entry in origin.local_storage]
        values = [*self._headers.values(), *(entry.value for entry in (*self._state.cookies, *stored))]
        # A token is often one word of a header, or one string within stored JSON.
        parts = {part for value in values for part in re.findall(r"[\w.~+/%-]{16,}", value)}
        self._secrets = Secrets(
            each for each in {*values, *map(_credentials, values), *parts} if len(each) >= SHORTEST_SECRET
        )

    def require_one_origin(self, pages: Sequence[Page]) -> None:
        urls = [(page.app.url if page.app else None) if isinstance(page, LocalPage) else page.url for page in pages]
        if None in urls or len({origin_of(url) for url in urls if url}) != 1:
            raise InputError("A login is for one server: URLs of one origin, or the app that uiproof.toml starts.")

    async def enter(self, tab: Tab) -> None:
        """Before the page is loaded, in a context of its own."""
        origin, host = tab.journal.origin, urlsplit(tab.url).hostname or ""
        tab.interceptor.headers_for = lambda url: self._headers if origin_of(url) == origin else {}
        await tab.interceptor.add(lambda event: False)
        cookies = [each for each in self._state.cookies if f".{host}".endswith(f".{each.domain.lstrip('.').lower()}")]
        # A server that we start has a new port each time.
        roaming = tab.built and tab.built.url
        stores = [
            each
            for each in self._state.origins
            if each.origin.rstrip("/").lower() == origin or (roaming and on_this_machine(each.origin))
        ]
        if not (cookies or stores or self._headers):
            raise InputError(
                f"The storage state holds nothing for {origin}. Was it saved at another host name or port?"
            )
        try:
            await tab.session.send("Network.setCookies", cookies=[_for_browser(each, origin) for each in cookies])
        except ProtocolError:
            raise InputError("The storage state holds a cookie that the browser refuses.") from None
        for store in stores[:1]:
            await tab.fill_storage({entry.name: entry.value for entry in store.local_storage})

    async def confirm(self, tab: Tab) -> None:
        """Once the page has loaded. From here on only our own probing could make it write."""
        journal, asked, shown = tab.journal, urlsplit(tab.url), urlsplit((await tab.probe("links"))["here"])
        documents = [each for each in journal.requests.values() if each.kind == "Document" and each.main_frame]
        moved = (asked.path.rstrip("/"), asked.fragment) != (shown.path.rstrip("/"), shown.fragment)
        if (
            any(each.status in (401, 403) for each in documents)
            or origin_of(tab.url) != origin_of(shown.geturl())
            or (moved and (re.search(r"(?i)(log|sign)[-_]?in", shown.geturl()) or await tab.probe("asksForPassword")))
        ):
            message = f"The server did not accept the login for {asked.path}."
            raise UnavailableError("LOGIN_REFUSED", message, "Log in again, and save a new storage state or token.")

        def hold_writes(event: Json) -> bool:
            # Never answered, since a refusal would be an error that the page is not to blame for.
            if writes := event["request"]["method"] not in READS:
                journal.staged.add(event.get("networkId", ""))
                journal.hold(event.get("networkId", ""))
            return writes

        await tab.interceptor.add(hold_writes)

    def redact(self, diagnostics: Iterable[Diagnostic]) -> None:
        """A page may show its token, and a message may have cut it short."""

        def clean(value: object) -> object:
            if isinstance(value, str):
                text = self._secrets.hidden_in(value)
                return re.sub(r"[\w.~+/%=-]{6,}", lambda word: SECRET if self._is_cut(text, word) else word[0], text)
            if isinstance(value, dict):
                return {key: clean(each) for key, each in value.items()}
            return [clean(each) for each in value] if isinstance(value, list | tuple) else value

        for found in diagnostics:
            if found.excerpt and clean(found.excerpt.text) != found.excerpt.text:
                found.excerpt = None
            for name in ("message", "suggestion", "selector", "facts"):
                setattr(found, name, clean(getattr(found, name)))

    def _is_cut(self, text: str, word: re.Match[str]) -> bool:
        at_edge = word.end() == len(text) or text[word.end()] == "…" or word.start() == 0
        return (
            at_edge
            and len(word[0]) >= SHORTEST_SECRET
            and any(
                word[0][-SHORTEST_SECRET:] in each or word[0][:SHORTEST_SECRET] in each
                for each in self._secrets.spellings
            )
        )


def _credentials(value: str) -> str:
    return re.sub(r"^(?:Bearer|Basic|Token) +", "", value)


def _for_browser(cookie: _Cookie, origin: str) -> Json:
    """With a URL and no domain, it is for this host alone, and not for its siblings."""
    given: Json = msgspec.to_builtins(cookie)
    return {name: value for name, value in given.items() if name != "domain" and value != -1} | {
        "url": origin,
        "sourcePort": port_of(origin),
    }

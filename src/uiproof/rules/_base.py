"""What a rule is, what it is given, and what it gives back."""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from urllib.parse import urlsplit

from uiproof.browser.cdp import Json
from uiproof.browser.journal import Position, Request
from uiproof.browser.tab import Tab
from uiproof.browser.unbundling import SOURCE, Unbundler
from uiproof.verdict import Severity, count, shorten
from uiproof.workspace.built import OUT
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.targets import without_credentials

# The families of explanation that the judge tries by experiment.
Family = Literal["wide", "tall", "displaced", "covering", "unseen cover", "clipping", "hidden", "shrunk"]


@dataclass
class View:
    """A page at rest on one viewport."""

    tab: Tab
    basics: Json
    offline: bool
    _loaders: list[Json] | None = None
    _component: Json | None = None

    @cached_property
    def unbundler(self) -> Unbundler:
        return Unbundler(self.tab)

    async def elements(self, selector: str, *properties: str) -> list[Json]:
        """Those that are shown: each one's `element`, `tag`, `text`, `attributes`, `box`, and these of its `style`."""
        found: list[Json] = await self.tab.probe("elementsMatching", selector, properties)
        return found

    async def component_facts(self) -> Json:
        """For a page that hosts a component."""
        self._component = self._component or await self.tab.probe("componentFacts")
        return self._component

    async def loaders(self, url: str | None = None) -> list[Json]:
        """The elements that load a file: all of them, or those that load `url`."""
        if self._loaders is None:
            self._loaders = await self.tab.probe("loaders")
        return [loader for loader in self._loaders or () if url in (None, loader["url"])]

    @property
    def fits_screen(self) -> bool:
        """False when a phone lays the page out at some other width, so that its layout says nothing."""
        return not self.tab.viewport.mobile or abs(self.basics["layoutWidth"] - self.tab.viewport.width) <= 1

    def file_of(self, url: str) -> str | None:
        """The name within the served root, for an address on our own file server."""
        mount = self.tab.mount
        return mount.site.file_for(urlsplit(url).path) if mount and url.startswith(f"{mount.origin}/") else None

    def name_of(self, url: str) -> str:
        """A path for a local file; else the address, without what may be secret in it."""
        if self.tab.built and url.startswith(SOURCE):
            return display_name(self.tab.built.path_of(url.removeprefix(SOURCE)))
        if self.tab.mount and (file := self.file_of(url)):
            if self.tab.built and (
                file.startswith(OUT)
                or (not self.tab.mount.site.path(file) and file.endswith(".html"))
                or not self.tab.journal.is_own(url)
            ):
                return urlsplit(url).path
            return display_name(self.tab.mount.site.root / file)
        plain = without_credentials(url).partition("#")[0].partition("?")[0]
        # The port of a server that we started differs from one version of the app to the next.
        return plain.removeprefix(self.tab.journal.origin) if self.tab.built and self.tab.built.url else plain

    def plain(self, text: str, limit: int) -> str:
        """Text from the page, without this visit's random origin."""
        if self.tab.mount or (self.tab.built and self.tab.built.url):
            text = text.replace(self.tab.mount.origin if self.tab.mount else self.tab.journal.origin, "")
        return shorten(text, limit)


@dataclass
class Finding:
    """A fault, with whatever leads to its place in the source. The judge follows the first lead that is given."""

    message: str
    suggestion: str
    element: Json | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    # A defect that the page can measure again, and the families of cause to try on it.
    defect: tuple[int, tuple[Family, ...]] | None = None
    # An element and a property: the declaration that wins for it.
    style: tuple[int, str] | None = None
    frames: list[Position] = field(default_factory=list)
    request: Request | None = None
    # Tells apart findings that share a place in the source.
    key: str = ""
    # How many places it stands for, and the text that suffers: these tell one version's faults from another's.
    count: int = 1
    text: str = ""
    # Real, but it stops nobody reading or using the page: a warning whatever the rule's severity.
    harmless: bool = False


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    source: str
    module: str
    # None for a rule that no single resting page can show, such as one about a change.
    judge: Callable[[View], Awaitable[list[Finding]]] | None = None
    suggestion: str = ""
    # Whether the strict profile makes this warning an error.
    strict: bool = True
    # Only the app profile has it.
    for_apps: bool = False

    @property
    def is_for_components(self) -> bool:
        return self.code.startswith(("COMPONENT_", "VUE_"))

    @property
    def manual(self) -> str:
        return (sys.modules[self.module].__doc__ or "").strip()


def and_others(total: int) -> str:
    return f" (and {count(total - 1, 'other')})" if total > 1 else ""

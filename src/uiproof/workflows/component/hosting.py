"""The page that hosts a compiled component. It lives in memory, so a check leaves nothing behind."""

from functools import cache
from pathlib import Path
from string import Template

import msgspec

from uiproof.toolchain.worker import Worker
from uiproof.workflows.component.candidate import Profile
from uiproof.workflows.component.compiling import Bundle
from uiproof.workflows.component.graph import CANDIDATE
from uiproof.workflows.component.schema import State
from uiproof.workflows.component.store import Workspace
from uiproof.workflows.component.theme import Theme
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot

FOLDER = "__component"
BUNDLE = f"{FOLDER}/bundle.js"
# With no workspace, a folder that holds nothing.
NO_ASSETS = Path("/dev/null/assets").absolute()
TEXT_STYLE = "font-family: var(--font-sans); line-height: 1.5; color: var(--color-text);"
# In a check the tab is sealed, and what is blocked there gets reported. A preview runs in the user's own browser.
OPEN_POLICY = "base-uri 'none'"
CLOSED_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'none'; base-uri 'none'"

_vue: list[bytes] = []


@cache
def host_file(name: str) -> str:
    return (Path(__file__).with_name("host") / name).read_text(encoding="utf-8")


def page_facts(profile: Profile) -> dict[str, float]:
    return {"width": profile.page[0], "height": profile.page[1], "baseFontSize": profile.base_font_size}


class Hosting:
    def __init__(self, workspace: Workspace, bundle: Bundle, theme: Theme, vue: bytes) -> None:
        self.bundle = bundle
        # The assets that the pages have read.
        self.files = Snapshot()
        self._root = workspace.path("assets") if workspace.root else NO_ASSETS
        self._theme = theme
        self._scripts = {"vue.js": vue, "bundle.js": bundle.code.encode()}

    @classmethod
    async def of(cls, worker: Worker, workspace: Workspace, bundle: Bundle, theme: Theme) -> "Hosting":
        if not _vue:
            _vue.append((await worker.ask("vueForBrowser", str)).encode())
        return cls(workspace, bundle, theme, _vue[0])

    def site(self, profile: Profile, state: State, policy: str = OPEN_POLICY) -> Site:
        bundle, (left, top, width, height) = self.bundle, profile.frame
        base = (
            f"{bundle.reset} html {{ font-size: {profile.base_font_size:g}px; scrollbar-width: none; }}"
            f"body {{ {TEXT_STYLE} background: var(--color-background); }}"
        )
        frame = f"position: absolute; left: {left}px; top: {top}px; width: {width}px; height: {height}px;"
        css = f"{bundle.utilities} @layer base {{ {base} }} #uiproof-frame {{ {frame} }} {bundle.css}"
        setup = {"entry": CANDIDATE, "state": state, "theme": self._theme.for_scripts(), "page": page_facts(profile)}
        page = Template(host_file("host.html")).substitute(
            policy=policy,
            css=css.replace("</", "<\\/"),
            setup=msgspec.json.encode(setup).decode().replace("<", "\\u003c"),
            script=host_file("host.js"),
        )
        return site_of(self._root, self._scripts | {"index.html": page.encode()}, self.files)


def site_of(root: Path, own: dict[str, bytes], files: Snapshot) -> Site:
    return Site(root, f"{FOLDER}/index.html", files.changed({root / FOLDER / name: own[name] for name in own}))

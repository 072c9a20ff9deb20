"""A marker is not proof: the application's page must pass, show the tree, and look like its design."""

import asyncio
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from uiproof.browser.tab import RestlessError, Tab
from uiproof.browser.viewport import Viewport
from uiproof.designs import Blocker
from uiproof.errors import UnavailableError
from uiproof.judge.checker import Judge
from uiproof.judge.inspection import NOT_THE_PAGE, Inspection, timed_out
from uiproof.judge.likeness import THRESHOLD, Look, likeness
from uiproof.judge.visit import Visit
from uiproof.suffixes import PAGE_SUFFIXES
from uiproof.verdict import Verdict, quote
from uiproof.workflows.design import assets
from uiproof.workflows.design.generating import screen_of
from uiproof.workflows.design.project import Project
from uiproof.workflows.design.state import State
from uiproof.workflows.design.tree import with_descendants
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot, hash_of
from uiproof.workspace.targets import LocalPage

# These are shown by the application folder's index.html.
LOADED_SUFFIXES = (".js", ".mjs", ".css")
# These are of the web too, but cannot be shown without the project's own build.
BUILT_SUFFIXES = (".jsx", ".ts", ".tsx", ".vue", ".svelte", ".scss", ".less", ".cjs")


@dataclass
class Proof:
    blockers: list[Blocker] = field(default_factory=list)
    verdict: Verdict | None = None
    likeness: float | None = None
    screenshot: bytes = b""
    # The files that it rests on, by their names in the project.
    files: dict[str, bytes] = field(default_factory=dict)


class _AtRoute(Inspection):
    route = ""

    async def load(self, tab: Tab) -> Visit:
        tab.url = f"{tab.first_url}#{self.route}"
        return await super().load(tab)


def page_showing(project: Project, state: State) -> str | None:
    """The HTML file to render. None for an application that is not of the web."""
    name = state.application_path
    if name.lower().endswith(PAGE_SUFFIXES):
        return name
    return (
        f"{project.manifest.application_folder}/index.html"
        if name.lower().endswith((*LOADED_SUFFIXES, *BUILT_SUFFIXES))
        else None
    )


async def prove(judge: Judge, project: Project, state: State, name: str, files: Snapshot) -> Proof:
    """Raises UnavailableError where the page is not at fault."""
    site, proof = Site(project.root, name, files), Proof()
    if not site.path(name) or state.application_path.lower().endswith(BUILT_SUFFIXES):
        message = (
            f"There is no {name} to render."
            if not site.path(name)
            else f"{state.application_path} needs a build to be rendered."
        )
        return Proof(
            [
                Blocker(
                    "APPLICATION_MISSING", message, "Give the page an applicationPath that a browser can load as it is."
                )
            ]
        )
    inspection = _AtRoute(judge.bench, LocalPage(project.root / name, project.root, project.root), site=site)
    inspection.route = state.page_id
    async with judge.turns:
        proof.verdict = (await inspection.run()).verdict
        if proof.verdict.retryable:
            raise UnavailableError(proof.verdict.errors[0].code, proof.verdict.errors[0].message)
        proof.blockers = [
            Blocker(each.code, f"{each.location or name}: {each.message}", each.suggestion)
            for each in proof.verdict.errors
        ]
        if all(each.code != "PAGE_UNRESPONSIVE" for each in proof.blockers):
            try:
                async with inspection.tab(Viewport.of_size(*screen_of(state))) as tab:
                    await inspection.load(tab)
                    await tab.reveal()
                    proof.blockers += await _missing(tab, project, state)
                    proof.screenshot = await tab.screenshot(image_format="png")
            except (*NOT_THE_PAGE, TimeoutError, RestlessError):
                raise timed_out(f"{name} could not be shown at the size of its design.") from None
    proof.files = inspection.files
    if state.application_path not in proof.files:
        proof.blockers.append(
            Blocker("NOT_APPLIED", f"{name} does not load {state.application_path}.", "Load it there.")
        )
    if proof.screenshot:
        design = assets.verified(project, project.asset(state.images[0].asset_id, "ui-prototype"))
        proof.likeness = (await asyncio.to_thread(likeness, Look.of(design), proof.screenshot)).score
        if proof.likeness < THRESHOLD:
            message = f"Its likeness to {state.images[0].path} is {proof.likeness:.2f}, below {THRESHOLD}."
            proof.blockers.append(Blocker("UNLIKE_DESIGN", message, "Compare the two in the run's report."))
    return proof


async def _missing(tab: Tab, project: Project, state: State) -> list[Blocker]:
    assert tab.mount
    hidden = with_descendants(state.tree, (node.id for node in state.tree if not node.shows_at_first))
    nodes = [node for node in state.tree if node.id not in hidden]
    texts = list(dict.fromkeys(node.text for node in nodes if node.text.strip() and node.kind in ("text", "button")))
    shown = await tab.probe("showsTexts", [{"text": text} for text in texts])
    found = []
    if absent := [text for text, is_shown in zip(texts, shown, strict=True) if not is_shown]:
        message = f"It lacks {len(absent)} of the tree's {len(texts)} texts: {', '.join(map(quote, absent[:5]))}."
        found.append(Blocker("TEXT_MISSING", message, "Mount the generated module, and generate again after an edit."))
    # By content, since an application may keep its own copy of an asset.
    served = {name: hash_of(content) for name, content in tab.mount.served.items()}
    painted = {served.get(unquote(urlsplit(url).path)[1:]) for url in await tab.probe("shownImages")}
    wanted = [(project.asset(node.sprite, "sprite"), painted) for node in nodes if node.sprite]
    wanted += [(project.asset(node.font, "font"), set(served.values())) for node in nodes if node.font and node.text]
    if lacking := sorted({asset.path for asset, present in wanted if asset.hash not in present}):
        found.append(
            Blocker("ASSET_MISSING", f"The page does not show {', '.join(lacking[:5])}.", "Use the bound assets.")
        )
    return found

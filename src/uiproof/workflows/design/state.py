"""A UI resource: one page's State. Its stage is what the State proves, never what a label says."""

from collections.abc import Callable

import msgspec

from uiproof.designs import STAGES, BlockedError, Blocker, Camel, PageId
from uiproof.workflows.design.project import FORMAT_VERSION, Asset, Files, Project, encoded, short_hash
from uiproof.workflows.design.tree import Node, Reading, structure_faults
from uiproof.workspace.snapshot import hash_of

PREFIX = "ui-workflow."
REFERENCE, STRUCTURE, MERGE, BINDING, APPLICATION, COMPLETED = STAGES


class DesignImage(Camel):
    asset_id: str
    path: str
    width: int
    height: int
    hash: str


class State(Camel, kw_only=True):
    format_version: int = msgspec.field(name="format_version", default=FORMAT_VERSION)
    revision: int = 0
    page_id: PageId
    title: str
    description: str
    application_path: str
    source_asset_id: str
    images: list[DesignImage] = msgspec.field(name="ui_design_images")
    sprite_asset_ids: list[str]
    font_asset_ids: list[str]
    # One for each image that has been read.
    readings: list[Reading] = []
    tree: list[Node] = []
    # The items that the binder has answered for.
    bound: list[str] = []

    @property
    def hash(self) -> str:
        """Of its content, however the file is laid out."""
        return hash_of(msgspec.json.encode(self))

    def items(self) -> dict[str, list[Node]]:
        """What is to be bound, with the nodes that each item stands for."""
        found = {f"sprite:{node.id}": [node] for node in self.tree if node.needs_sprite}
        for node in self.tree if self.font_asset_ids else ():
            if node.text or node.texts:
                found.setdefault(f"font:{node.typeface}", []).append(node)
        return found

    def blockers(self) -> list[Blocker]:
        command = f"uiproof design resolve --source {self.source_asset_id} --page {self.page_id} --node"
        found = [
            Blocker(
                "NEED_REVIEW" if node.review == "NeedReview" else "BLOCKED",
                f"The {node.kind} {node.id}: {node.note or 'no reason was given.'}",
                f"{command} {node.id} --accept (or --remove, --text TEXT, --sprite ID, --font ID)",
                node.id,
            )
            for node in self.tree
            if node.review
        ]
        shown = [node for node in self.tree if node.shows_at_first]
        if self.tree and not found and self.items().keys() <= set(self.bound):
            drawn = any(node.kind in ("button", "input") or node.text.strip() or node.sprite for node in shown)
            advice = "Bind a sprite with `uiproof design resolve`, or add a better design image."
            found += [] if drawn else [Blocker("NOTHING_RENDERABLE", "The tree has nothing to render.", advice)]
        return found

    def stage(self) -> str:
        if len(self.readings) < len(self.images):
            return REFERENCE
        if not self.tree:
            return STRUCTURE
        return BINDING if self.items().keys() <= set(self.bound) and not self.blockers() else MERGE

    def faults(self) -> list[str]:
        found = list(structure_faults(self.tree)) if self.tree else []
        found += [
            f"{node.id} has a sprite that its page does not allow."
            for node in self.tree
            if node.sprite not in (None, *self.sprite_asset_ids)
        ]
        return found + [
            f"{node.id} has a font that its page does not allow."
            for node in self.tree
            if node.font not in (None, *self.font_asset_ids)
        ]


def receipt_path(source_id: str) -> str:
    return f".agent/ui-workflows/{short_hash(source_id)}.json"


def read(project: Project, asset: Asset) -> State:
    """The file as it is, whether or not the manifest vouches for it."""
    if (content := project.content(asset.path)) is None:
        raise BlockedError(
            "RESOURCE_MISSING", f"{asset.path} is missing.", "Put it back, or run prepare to begin again."
        )
    return project.stored(asset.path, State, content)


def load(project: Project, asset: Asset) -> State:
    if (state := read(project, asset)).hash != asset.hash:
        if project.has_moved_on(asset):
            raise _conflict(asset)
        advice = "If that was meant, run `uiproof design add` on it with --kind UI."
        raise BlockedError("STATE_CHANGED", f"{asset.path} was edited outside uiproof.", advice)
    return state


def _conflict(asset: Asset) -> BlockedError:
    return BlockedError("REVISION_CONFLICT", f"Someone else changed {asset.path} meanwhile.", "Run it again.")


def files_for(asset: Asset, state: State) -> Files:
    """Makes the asset stand for the next revision of this State, which voids whatever was finalized."""
    state.revision += 1
    asset.hash, asset.source.generation_kind, asset.source.application = state.hash, PREFIX + state.stage(), None
    return {asset.path: encoded(state), receipt_path(state.source_asset_id): None}


def advance(project: Project, asset_id: str, base: State, edit: Callable[[State], object]) -> State:
    """Edits the State if it is still `base`, and returns the new one."""

    def change() -> Files:
        asset = project.asset(asset_id, "UI")
        if (state := load(project, asset)).hash != base.hash:
            raise _conflict(asset)
        edit(state)
        made.append(state)
        return files_for(asset, state)

    made: list[State] = []
    project.commit(change)
    return made[-1]

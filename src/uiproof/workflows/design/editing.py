"""A person's changes to a State."""

from dataclasses import dataclass

from uiproof.designs import BlockedError
from uiproof.errors import InputError
from uiproof.verdict import quote
from uiproof.workflows.design import state as states
from uiproof.workflows.design.project import Asset, Files, Project
from uiproof.workflows.design.state import State


@dataclass(frozen=True)
class Resolution:
    # None for every node that needs review. A blocked one has to be named.
    node: str | None
    remove: bool
    text: str | None
    sprite: str | None
    font: str | None

    def apply(self, state: State) -> None:
        nodes = [each for each in state.tree if (each.id == self.node if self.node else each.review == "NeedReview")]
        if not nodes:
            raise InputError(f"The page has no node {quote(self.node) if self.node else 'that needs review'}.")
        gone = {node.id for node in nodes if self.remove}
        if state.tree[0].id in gone:
            raise InputError("The root cannot be removed.")
        for node in nodes:
            node.review, node.note = None, ""
            node.text = node.text if self.text is None else self.text
            if self.sprite:
                node.sprite, node.textured = self.sprite, node.kind != "image"
                state.bound = sorted({*state.bound, f"sprite:{node.id}"})
            for other in state.tree if self.font else ():
                other.font = self.font if other.typeface == node.typeface else other.font
        for node in state.tree:
            gone |= {node.id} if node.parent in gone else set()
        state.tree = [node for node in state.tree if node.id not in gone]
        if faults := state.faults():
            raise InputError(f"{faults[0]} Nothing was changed.")


def resolve(project: Project, asset: Asset, resolution: Resolution) -> None:
    if len(resolution.text or "") > 2000:
        raise InputError("A node's text has at most 2,000 characters.")
    try:
        states.advance(project, asset.id, states.load(project, asset), resolution.apply)
    except BlockedError as error:
        raise InputError(f"{error} {error.blocker.next}") from None


def adopt(project: Project, name: str) -> Asset:
    """Takes in a State that was edited by hand."""

    def change() -> Files | None:
        if not (asset := next((each for each in project.all_of("UI") if each.path == name), None)):
            raise InputError("Only prepare and the bridge make a UI resource. An image never becomes one by its label.")
        state = states.read(project, asset)
        if state.hash == asset.hash:
            return None
        own = (state.page_id, state.source_asset_id) == (asset.source.page_id, asset.source.source_asset_id)
        if not own or not state.images or project.application_fault(state.application_path):
            raise InputError(
                f"{name} must keep its page, its source and its images, and its applicationPath within the folder."
            )
        if faults := state.faults():
            raise InputError(f"{name}: {faults[0]}")
        return states.files_for(asset, state)

    project.commit(change)
    return next(each for each in project.all_of("UI") if each.path == name)

"""A person's changes to a State."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import msgspec

from uiproof.designs import BlockedError, blockers_as_bad_input
from uiproof.errors import ConflictError, InputError
from uiproof.verdict import quote
from uiproof.workflows.design import assets, generating
from uiproof.workflows.design import state as states
from uiproof.workflows.design.project import Asset, Files, Kind, Project
from uiproof.workflows.design.state import State
from uiproof.workflows.design.tree import DEEPEST, Node, with_descendants

MOST_EDITED_NODES = 1000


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
        gone = with_descendants(state.tree, (node.id for node in nodes if self.remove))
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
        state.tree = [node for node in state.tree if node.id not in gone]
        if faults := state.faults():
            raise InputError(f"{faults[0]} Nothing was changed.")


def resolve(project: Project, asset: Asset, resolution: Resolution) -> None:
    if len(resolution.text or "") > 2000:
        raise InputError("A node's text has at most 2,000 characters.")
    with blockers_as_bad_input():
        states.advance(project, asset.id, states.load(project, asset), resolution.apply)


def save_tree(project: Project, asset_id: str, nodes: Sequence[Mapping[str, Any]], revision: int) -> None:
    try:
        base = states.load(project, project.asset(asset_id, "UI"))
        if base.revision != revision:
            raise BlockedError(
                "REVISION_CONFLICT", f"The State is at revision {base.revision} by now, not {revision}.", ""
            )
        states.advance(project, asset_id, base, partial(_put_tree, nodes))
    except BlockedError as error:
        stale = error.blocker.code == "REVISION_CONFLICT"
        raise ConflictError(str(error)) if stale else InputError(f"{error} {error.blocker.next}") from None


def rendered(project: Project, asset_id: str, nodes: Sequence[Mapping[str, Any]]) -> dict[str, bytes]:
    """A page that shows this tree, with all that it loads. Nothing is written."""
    state = states.load(project, asset := project.asset(asset_id, "UI"))
    _put_tree(nodes, state)
    used = [project.asset(key, kind) for node in state.tree for key, kind in _bindings(node) if key]
    return {each.path: assets.verified(project, each) for each in used} | generating.standalone(project, asset, state)


def _bindings(node: Node) -> tuple[tuple[str | None, Kind], ...]:
    return (node.sprite, "sprite"), (node.font, "font")


def _put_tree(nodes: Sequence[Mapping[str, Any]], state: State) -> None:
    if not state.tree:
        raise InputError("The page has not been recognised yet, so it has no tree to edit.")
    try:
        given = msgspec.convert(nodes, Annotated[list[Node], msgspec.Meta(min_length=1, max_length=MOST_EDITED_NODES)])
    except msgspec.ValidationError as error:
        raise InputError(f"The tree is not valid: {error}.") from None
    unbound, state.tree = state.items().keys() - set(state.bound), _parents_first(given)
    # What the person has added or bound is settled. What the binder has yet to see stays for it.
    items = state.items().items()
    state.bound = sorted(key for key, each in items if key not in unbound or getattr(each[0], key.partition(":")[0]))
    if faults := state.faults():
        raise InputError(faults[0])


def _parents_first(nodes: list[Node]) -> list[Node]:
    """Otherwise in their order. Those that lead to no root come last, where they are found to be faults."""
    placed: dict[int, Node] = {}
    for _ in range(DEEPEST + 1):
        known = {None, *(node.id for node in placed.values())}
        for node in nodes:
            if node.parent in known:
                placed.setdefault(id(node), node)
                known.add(node.id)
    return [*placed.values(), *(node for node in nodes if id(node) not in placed)]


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

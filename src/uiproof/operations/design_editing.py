"""What an editor needs of a UI resource. Neither the command line nor MCP lists these."""

from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from uiproof.components import Listing
from uiproof.designs import blockers_as_bad_input
from uiproof.operations.base import Host, about
from uiproof.operations.design_assets import DesignOperation, project_for

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge

UiAssetId = Annotated[str, about("the UI resource's id")]


class GetUiState(DesignOperation):
    """Give a UI resource's State, and where its page stands."""

    for_agents = for_people = False
    asset_id: UiAssetId

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.design import state, status

        project = project_for(host)
        asset = project.asset(self.asset_id, "UI")
        with blockers_as_bad_input():
            facts = {"state": state.load(project, asset), "page": status.of_resource(project, asset)}
        return Listing(msgspec.to_builtins(facts), asset.path)


class SaveUiTree(DesignOperation):
    """Replace a UI resource's tree, unless its State has changed since it was read."""

    for_agents = for_people = False
    asset_id: UiAssetId
    tree: Annotated[list[dict[str, Any]], about("every node, in any order")]
    state_revision: Annotated[int, about("the State's revision that the edit began from")]

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.design import editing

        editing.save_tree(project_for(host), self.asset_id, self.tree, self.state_revision)
        return await GetUiState(asset_id=self.asset_id).run(judge, host)

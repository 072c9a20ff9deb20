"""The operations on a design project's assets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import msgspec

from uiproof.components import Listing
from uiproof.designs import FINAL_ROUTE, DesignReport, PageId, blockers_as_bad_input
from uiproof.errors import InputError
from uiproof.operations.base import Host, Operation, about
from uiproof.workspace.roots import DESIGN_MANIFEST, nearest

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.workflows.design.project import Asset, Project

SourceId = Annotated[str, about("the id of the workflow's ui-prototype asset", "ASSET_ID", flag="source")]
ExpectedRevision = Annotated[
    int | None, about("go ahead only if this is still the project's revision", "N", flag="expected-revision")
]


class DesignOperation(Operation):
    flags: ClassVar[tuple[str, ...]] = ()
    needs = DESIGN_MANIFEST


def project_for(host: Host, expected_revision: int | None = None) -> "Project":
    from uiproof.workflows.design.project import Project

    if not (root := nearest(DESIGN_MANIFEST, host.fence)):
        raise InputError("There is no design project here. Run `uiproof design init`.")
    project = Project(root)
    if expected_revision not in (None, project.manifest.revision):
        raise InputError(
            f"The project is at revision {project.manifest.revision}, not {expected_revision}. Read its status again."
        )
    return project


def asset_content(host: Host, asset_id: str) -> tuple[bytes, str]:
    """An image's or a font's bytes as they were registered, with its media type."""
    from uiproof.workflows.design import assets

    project = project_for(host)
    found = next((each for each in project.manifest.assets if each.id == asset_id and each.kind != "UI"), None)
    asset = found or project.asset(asset_id, "sprite")
    return assets.verified(project, asset), asset.media_type


class InitDesign(DesignOperation):
    """Make a folder a design project."""

    command, for_agents = "design init", False
    folder: Annotated[str, about("by default the working directory", "DIR", positional=True)] = "."
    application_folder: Annotated[str, about("where the application's files are (game)", "NAME")] = "game"

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.design import project

        project.create(Path(self.folder).resolve(), self.application_folder)
        return Listing(
            {"project": self.folder}, f"Made a design project. Its manifest is {Path(self.folder, DESIGN_MANIFEST)}."
        )


class RegisterDesignAsset(DesignOperation):
    """Verify an image or a font, register it, and give its id."""

    command = "design add"
    path: Annotated[str, about("the file; one outside the project is copied in", "FILE", positional=True)]
    kind: Annotated[
        Literal["ui-prototype", "sprite", "font", "UI"],
        about("ui-prototype, sprite or font; UI takes in a State edited by hand", "KIND"),
    ]
    page: Annotated[str | None, about("store it as this page's design image", "PAGE_ID")] = None
    resource_id: Annotated[str | None, about("its id in the tool that drew it", "ID")] = None
    asset_object_id: Annotated[str | None, about("its id in an asset store", "ID")] = None

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.design import assets, editing
        from uiproof.workflows.design.project import Source

        host.fence.admit([self.path])
        project, file = project_for(host), Path(self.path).resolve()
        if self.page is not None and (self.kind != "ui-prototype" or not _is_page_id(self.page)):
            raise InputError("A page is named for a ui-prototype alone, by an id of letters, digits, - and _.")
        with blockers_as_bad_input():
            if self.kind == "UI":
                asset = editing.adopt(
                    project, file.relative_to(project.root).as_posix() if file.is_relative_to(project.root) else ""
                )
            else:
                asset = assets.register(
                    project, file, self.kind, self.page, Source(None, self.resource_id, self.asset_object_id)
                )
        return Listing(_facts(project, asset), _line(asset))


class ListDesignAssets(DesignOperation):
    """List a design project's assets, with their ids."""

    command, read_only = "design list", True

    async def run(self, judge: "Judge", host: Host) -> Listing:
        manifest = project_for(host).manifest
        lines = [
            f"Revision {manifest.revision}; the application is in {manifest.application_folder}/",
            *map(_line, manifest.assets),
        ]
        return Listing(msgspec.to_builtins(manifest), "\n".join(lines))


class EnsureUiDesignResourceForPrototype(DesignOperation):
    """Give a ui-prototype's UI resource, made if it has none."""

    command = "design bridge"
    asset_id: Annotated[str, about("its asset id, resourceId or assetObjectId", "ASSET_ID", positional=True)]

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.design import preparing, state, status

        project = project_for(host)
        with blockers_as_bad_input():
            asset, created = preparing.bridge(project, self.asset_id)
        route = FINAL_ROUTE if status.of_resource(project, asset).stage == state.COMPLETED else "reference-analysis"
        return Listing(
            _facts(project, asset) | {"created": created, "route": route}, f"{_line(asset)}; opens at {route}"
        )


class ResolveDesignBlocker(DesignOperation, kw_only=True):
    """Settle a node that is NeedReview or Blocked, or correct any other."""

    command = "design resolve"
    sourceAssetId: SourceId
    page: Annotated[str, about("the page's id", "PAGE_ID")]
    node: Annotated[str | None, about("by default, every node that is NeedReview", "NODE_ID")] = None
    accept: Annotated[bool, about("keep it as it is")] = False
    remove: Annotated[bool, about("remove it, with what it holds")] = False
    text: Annotated[str | None, about("its right text", "TEXT")] = None
    sprite: Annotated[str | None, about("bind it to this sprite", "ASSET_ID")] = None
    font: Annotated[str | None, about("bind its typeface to this font", "ASSET_ID")] = None
    expectedRevision: ExpectedRevision = None

    async def run(self, judge: "Judge", host: Host) -> DesignReport:
        from uiproof.workflows.design import editing
        from uiproof.workflows.design.workflow import Workflow

        if self.accept + self.remove + any(each is not None for each in (self.text, self.sprite, self.font)) != 1:
            raise InputError("Accept the node, or remove it, or give it a text, a sprite or a font.")
        workflow = Workflow(project := project_for(host, self.expectedRevision), self.sourceAssetId, ())
        if self.page not in workflow.resources:
            raise InputError(f"No page {self.page} is prepared for {self.sourceAssetId}.")
        resolution = editing.Resolution(self.node, self.remove, self.text, self.sprite, self.font)
        editing.resolve(project, workflow.resources[self.page], resolution)
        return workflow.report("status")


def _is_page_id(text: str) -> bool:
    try:
        return str(msgspec.convert(text, PageId)).isprintable()
    except msgspec.ValidationError:
        return False


def _facts(project: "Project", asset: "Asset") -> dict[str, Any]:
    return {
        **msgspec.to_builtins(asset),
        "revision": project.manifest.revision,
        "revisionAdvanceCount": project.advances,
    }


def _line(asset: "Asset") -> str:
    font = asset.font and f"{asset.font.family} {asset.font.face}, {asset.font.weight} {asset.font.style}"
    facts = font or asset.source.generation_kind or f"{asset.width}x{asset.height}"
    return f"{asset.id}  {asset.kind}  {asset.path}  {facts}"

"""The operations that write to a component workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from uiproof.components import GateResult, Listing
from uiproof.errors import InputError
from uiproof.operations.base import Host, about
from uiproof.operations.component_base import (
    BaseHash,
    ComponentOperation,
    Edits,
    ImportName,
    PageName,
    PreviewSchema,
    ProjectName,
    Source,
    TypeName,
    workspace_for,
)

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.workflows.component.proposals import Proposal
    from uiproof.workflows.component.store import Workspace

DisplayName = Annotated[str | None, about("its name for people", "TEXT")]
Description = Annotated[str | None, about("what it is for", "TEXT")]


class GatedWrite(ComponentOperation):
    """The whole candidate is checked first, with no need for validate_entity. Failed or unavailable writes nothing."""

    async def run(self, judge: "Judge", host: Host) -> GateResult:
        from uiproof.workflows.component import writes

        workspace = workspace_for(judge, host)
        done = {"create": "created", "restore": "restored"}.get(self.tool_name().partition("_")[0], "changed")
        return await writes.write(judge, workspace, self.proposal(workspace), self.tool_name(), done)

    def proposal(self, workspace: "Workspace") -> "Proposal":
        raise NotImplementedError


class CreateComponent(GatedWrite, kw_only=True):
    """Create a Vue component's draft, if it passes.

    It may import vue, @runtime-kit/NAME.vN, @workspace-components/NAME/v/N and allowed packages, and use Tailwind
    classes. preview_schema has four optional keys. props: {NAME: {type: string|textarea|number|boolean|select|json,
    label, description, required, default, placeholder, options: [{label, value}]}}. slots: {NAME: {label, default:
    [NODE]}}, where NODE is {type: text|html, value} or {type: component, component: IMPORT_PATH, props, children}.
    mocks: {NAME: {label, default}}. presets: [{key, label, props, slots, mocks}], each laid over the defaults. Every
    state must show something. A content component declares a size prop there, such as width or height, and follows it.
    """

    command = "component create"
    import_name: Annotated[str, about("unique, in PascalCase", "IMPORT_NAME", positional=True)]
    type: Annotated[str, about("page, content or atomic", "TYPE")]
    source: Source
    preview_schema: PreviewSchema = None
    name: DisplayName = None
    description: Description = None

    def proposal(self, workspace: "Workspace") -> "Proposal":
        from uiproof.workflows.component import proposals, store

        name = self.import_name if self.name is None else self.name
        details = store.Details(
            name=name, import_name=self.import_name, type=self.type, description=self.description or ""
        )
        return proposals.new_component(workspace, details, self.source, self.preview_schema)


class ApplyComponentEdits(GatedWrite):
    """Edit a draft's source, if the result passes."""

    command = "component edit"
    component: ImportName
    edits: Edits
    base_hash: BaseHash = None

    def proposal(self, workspace: "Workspace") -> "Proposal":
        from uiproof.workflows.component import proposals

        _require(self.edits, "Give at least one edit.")
        return proposals.changed_component(workspace, self.component, edits=self.edits, base_hash=self.base_hash)


class UpdateComponent(GatedWrite):
    """Change a draft's preview schema, type, name or description, if it still passes."""

    command = "component update"
    component: ImportName
    preview_schema: PreviewSchema = None
    type: TypeName = None
    name: DisplayName = None
    description: Description = None
    base_hash: BaseHash = None

    def proposal(self, workspace: "Workspace") -> "Proposal":
        from uiproof.workflows.component import proposals

        given = [each is not None for each in (self.preview_schema, self.type, self.name, self.description)]
        _require(any(given), "Give a preview schema, a type, a name or a description.")
        return proposals.changed_component(
            workspace,
            self.component,
            schema=self.preview_schema,
            base_hash=self.base_hash,
            type=self.type,
            name=self.name,
            description=self.description,
        )


class RestoreComponent(GatedWrite):
    """Replace a draft by one of its published versions, if that passes."""

    command = "component restore"
    component: ImportName
    version: Annotated[int, about("the version's number", "N", positional=True)]

    def proposal(self, workspace: "Workspace") -> "Proposal":
        from uiproof.workflows.component import proposals

        return proposals.restored(workspace, self.component, self.version)


class PublishComponent(ComponentOperation):
    """Publish a draft that passes as the next immutable version, which others can import."""

    command = "component publish"
    component: ImportName

    async def run(self, judge: "Judge", host: Host) -> GateResult:
        from uiproof.workflows.component import writes

        return await writes.publish(judge, workspace_for(judge, host), self.component)


class CreatePage(GatedWrite):
    """Create a project's page, if it passes in that project's settings."""

    command = "component page create"
    project: ProjectName
    page: PageName
    source: Source

    def proposal(self, workspace: "Workspace") -> "Proposal":
        from uiproof.workflows.component import proposals

        return proposals.new_page(workspace, self.project, self.page, self.source)


class ApplyPageEdits(GatedWrite):
    """Edit a page, if the result passes in its project's settings."""

    command = "component page edit"
    project: ProjectName
    page: PageName
    edits: Edits
    base_hash: BaseHash = None

    def proposal(self, workspace: "Workspace") -> "Proposal":
        from uiproof.workflows.component import proposals

        _require(self.edits, "Give at least one edit.")
        return proposals.changed_page(workspace, self.project, self.page, edits=self.edits, base_hash=self.base_hash)


class CreateProject(ComponentOperation):
    """Create a project: a page size, a base font size and a theme for its pages."""

    command, flags = "component project create", ("workspace",)
    project: ProjectName
    width: Annotated[int, about("in pixels (1920)", "PX")] = 1920
    height: Annotated[int, about("in pixels (1080)", "PX")] = 1080
    base_font_size: Annotated[int, about("in pixels (16)", "PX")] = 16
    theme: Annotated[str, about("the name of a file in themes/ (default)", "NAME")] = "default"

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.component import writes

        settings = {name: getattr(self, name) for name in ("width", "height", "base_font_size", "theme")}
        return writes.create_project(workspace_for(judge, host), self.project, **settings)


class InitWorkspace(ComponentOperation):
    """Make a folder a component workspace."""

    command, flags, for_agents = "component init", (), False
    folder: Annotated[str, about("by default the working directory", "DIR", positional=True)] = "."

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.component import writes

        return writes.init(Path(self.folder).resolve())


def _require(given: object, message: str) -> None:
    if not given:
        raise InputError(message)

"""The operations that check or read a component workspace, and leave it as it is."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from uiproof.components import GateResult, Listing
from uiproof.errors import InputError
from uiproof.operations.base import Host, about
from uiproof.operations.component_base import (
    ComponentOperation,
    Edits,
    ImportName,
    InProject,
    PageName,
    PreviewSchema,
    ProjectName,
    TypeName,
    VersionNumber,
    optional_workspace,
    workspace_for,
)
from uiproof.verdict import Report, summarise

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.workflows.component.proposals import Proposal
    from uiproof.workflows.component.store import Workspace

Mode = Literal["current", "content", "edits", "transient"]
Subject = Annotated[str, about("a .vue file, a component's import name, or PROJECT/PAGE", "TARGET", positional=True)]


class ValidateEntity(ComponentOperation):
    """Check a component or a page, and write nothing.

    Worth calling to diagnose what is stored, before a large change, to try a candidate schema, or to confirm that a
    warning has gone. There is no need to call it before a write, which runs the same check. Modes: current (component),
    content (component, source), edits (component, edits), transient (source, type). For a page, give project and page
    instead of component. A component with a project is checked in that project's settings, which does not replace its
    own check.
    """

    command, read_only = "component validate", True
    mode: Annotated[Mode | None, about("by default, as the rest implies", "MODE")] = None
    component: Annotated[str | None, about("a component's import name", "COMPONENT")] = None
    project: InProject = None
    page: Annotated[str | None, about("a page of that project", "PAGE")] = None
    source: Annotated[str | None, about("a whole candidate source", "FILE", in_file=True)] = None
    edits: Edits = ()
    preview_schema: PreviewSchema = None
    type: TypeName = None
    detail: Annotated[bool, about("add each finding's facts and source line")] = False

    async def run(self, judge: "Judge", host: Host) -> GateResult:
        from uiproof.workflows.component import writes

        stored = self.project or (self.component and self.mode != "transient")
        workspace = (workspace_for if stored else optional_workspace)(judge, host)
        proposal = self._proposal(workspace)
        proposal.project = self.project
        verdict = await writes.validated(judge, workspace, proposal, self.tool_name())
        verdict.summary = f"Nothing was written. The check {'was ' * verdict.retryable}{verdict.summary}."
        return writes.result_of(verdict, workspace, proposal, applied=False, detail=self.detail)

    def _proposal(self, workspace: "Workspace") -> "Proposal":
        from uiproof.workflows.component import proposals, store

        named = self.component or self.page
        implied = "edits" if self.edits else "current" if self.source is None else "content" if named else "transient"
        mode = self.mode or implied
        if {mode, implied} - {"content", "transient"} and mode != implied:
            raise InputError(f"These arguments are those of the mode {implied}, not {mode}.")
        if (self.edits and self.source is not None) or (self.component and self.page):
            raise InputError("Give source or edits, and component or page, but not both of either.")
        if (not named and self.source is None) or (self.page and not self.project):
            raise InputError("Name a component, or a project and a page, or give a source.")
        if self.project and self.page:
            exists = workspace.content(store.page_file(self.project, self.page)) is not None
            if self.source is not None and (mode == "transient" or not exists):
                return proposals.new_page(workspace, self.project, self.page, self.source)
            return proposals.changed_page(workspace, self.project, self.page, source=self.source, edits=self.edits)
        if self.component and mode != "transient":
            return proposals.changed_component(
                workspace,
                self.component,
                source=self.source,
                edits=self.edits,
                schema=self.preview_schema,
                type=self.type,
            )
        name = self.component or "Candidate"
        details = store.Details(name=name, import_name=name, type=self.type or "atomic")
        return proposals.new_component(
            workspace, details, self.source or "", self.preview_schema, named=bool(self.component)
        )


class CheckComponent(ComponentOperation):
    """Check a component or a page: contract, compile and render."""

    command, for_agents = "component check", False
    target: Subject
    preview_schema: PreviewSchema = None
    type: TypeName = None
    project: InProject = None
    no_render: Annotated[bool, about("contract and compile alone")] = False

    async def run(self, judge: "Judge", host: Host) -> Report:
        import msgspec

        from uiproof.workflows.component import writes

        workspace, proposal = _subject(judge, host, self)
        if self.no_render:
            workspace.policy = msgspec.structs.replace(workspace.policy, render=False)
        report = summarise([await writes.validated(judge, workspace, proposal, "check")])
        report.summary = report.summary.replace("page", proposal.candidate.kind)
        return report


class PreviewComponent(ComponentOperation):
    """Open a component in your browser, with controls for its props and presets."""

    command, flags, for_agents = "component preview", ("workspace",), False
    target: Subject
    preview_schema: PreviewSchema = None
    type: TypeName = None
    project: InProject = None
    port: Annotated[int, about("by default a free one", "N")] = 0
    no_open: Annotated[bool, about("only print the address")] = False

    async def run(self, judge: "Judge", host: Host) -> Listing:
        import threading
        import webbrowser

        from uiproof.workflows.component import preview

        def ready(url: str) -> None:
            host.serving(url)
            if not self.no_open:
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

        await preview.serve(judge, lambda: _subject(judge, host, self), self.port, ready)
        return Listing({}, "")


class ExportComponent(ComponentOperation):
    """Write a component that passes, with all that it needs, for an ordinary Vite app."""

    command, for_agents = "component export", False
    component: ImportName
    out: Annotated[str, about("a new or empty folder", "DIR")]
    version: VersionNumber = None

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.component import candidate, export, proposals

        workspace, name = workspace_for(judge, host), self.component
        stored = workspace.draft(name) if self.version is None else proposals.published(workspace, name, self.version)
        return await export.export(
            judge, workspace, candidate.Candidate.of(workspace, stored), Path(self.out).resolve()
        )


class ListComponents(ComponentOperation):
    """List the components, projects, assets, theme tokens and kit that there are to use."""

    command, flags, read_only = "component list", ("workspace",), True
    query: Annotated[
        str, about("only components with this in their names or description", "QUERY", positional=True)
    ] = ""

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.component import library

        return library.contents(workspace_for(judge, host), self.query)


class GetComponent(ComponentOperation):
    """Show a component's source, preview schema, hash, versions and users."""

    command, flags, read_only = "component show", ("workspace",), True
    component: ImportName
    version: VersionNumber = None

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.component import library

        return library.component(workspace_for(judge, host), self.component, self.version)


class GetPage(ComponentOperation):
    """Show a page's source and hash."""

    command, flags, read_only = "component page show", ("workspace",), True
    project: ProjectName
    page: PageName

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.component import library

        return library.page(workspace_for(judge, host), self.project, self.page)


class ComponentStats(ComponentOperation):
    """Show figures on past checks: stage times, time-outs, queue depth and truncation."""

    command, flags, for_agents = "component stats", ("workspace",), False

    async def run(self, judge: "Judge", host: Host) -> Listing:
        from uiproof.workflows.component import records

        return records.figures(optional_workspace(judge, host).root)


def _subject(judge: "Judge", host: Host, asked: CheckComponent | PreviewComponent) -> tuple["Workspace", "Proposal"]:
    from uiproof.workflows.component import proposals

    target = asked.target
    if target.lower().endswith(".vue"):
        workspace = optional_workspace(judge, host, Path(target).resolve().parent)
        proposal = proposals.of_file(workspace, Path(target), asked.preview_schema, asked.type)
    elif not re.fullmatch(r"\w[\w-]*(/[\w-]+)?", target):
        raise InputError(f"{target} is not a Vue file (.vue), a component's import name, or PROJECT/PAGE.")
    elif "/" in target:
        proposal = proposals.changed_page(workspace := workspace_for(judge, host), *target.split("/", 1))
    else:
        workspace = workspace_for(judge, host)
        proposal = proposals.changed_component(workspace, target, schema=asked.preview_schema, type=asked.type)
    proposal.project = asked.project or proposal.project
    return workspace, proposal

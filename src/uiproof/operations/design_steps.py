"""The design workflow: one tool for agents, and a command for each of its operations."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from uiproof.designs import DesignReport, PageSpec
from uiproof.operations.base import BaseUrl, Host, Journalled, ModelName, about
from uiproof.operations.design_assets import ExpectedRevision, SourceId, project_for
from uiproof.workspace.roots import DESIGN_MANIFEST

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.operations.session import Session

Verb = Literal["discover", "prepare", "recognize", "status", "generate", "finalize", "run"]


class DesignStep(Journalled):
    flags: ClassVar[tuple[str, ...]] = ()
    needs, for_agents = DESIGN_MANIFEST, False
    sourceAssetId: SourceId
    pages: Annotated[
        tuple[PageSpec, ...],
        about("the pages, as a JSON list; by default those that are declared", "FILE", in_file=True),
    ] = ()
    expectedRevision: ExpectedRevision = None

    @property
    def verb(self) -> str:
        return self.command.rpartition(" ")[2]

    @property
    def no_model(self) -> bool:
        return self.verb not in ("recognize", "run")

    async def run(self, judge: "Judge", host: Host) -> DesignReport:
        from uiproof.operations.session import Session

        return await self.proceed(judge, host, Session.new(self, judge))

    async def proceed(self, judge: "Judge", host: Host, session: "Session") -> DesignReport:
        from uiproof.agent.providers.caller import Waiting
        from uiproof.workflows.design import report as reports
        from uiproof.workflows.design.workflow import Workflow

        # A resumed run has advanced the revision itself.
        project, verb = project_for(host, None if session.run else self.expectedRevision), self.verb
        workflow = Workflow(project, self.sourceAssetId, self.pages)
        if verb in ("prepare", "run"):
            workflow.prepare()
        if verb == "generate":
            await workflow.generate(hosts=False)
        if verb not in ("recognize", "finalize", "run") or workflow.is_stopped:
            return workflow.report(verb)
        async with session.opened(host, f"design {verb}", recorded=True):
            assert session.run
            try:
                if verb != "finalize":
                    host.note("Recognizing")
                    await workflow.recognize(session.model, session.at_once)
                if verb == "run" and not any(
                    page.blockers for page in workflow.report("recognize").pages if page.stage != "binding-ready"
                ):
                    await workflow.generate(hosts=True)
                    verb = verb if workflow.is_stopped else "finalize"
                if verb == "finalize":
                    host.note("Verifying")
                    await workflow.finalize(judge)
            except Waiting as waiting:
                report = workflow.report(self.verb)
                report.status, report.summary, report.request = "waiting", "waiting for an answer", waiting.request
                session.run.wait(report.summary)
                report.mark(session.run.record.id, session.models)
                return report
            report = workflow.report(self.verb)
            report.mark(session.run.record.id, session.models)
            session.run.record.resumable = workflow.unavailable and bool(session.model)
            reports.keep(report, workflow, session.run)
            return report


class _WithModel(DesignStep):
    flags: ClassVar[tuple[str, ...]] = ("offline", "timeout", "jobs", "browser")
    model: ModelName = None
    base_url: BaseUrl = None


class UiWorkflowRun(_WithModel, kw_only=True):
    """Turn design images into bound UI trees and working pages.

    discover lists the declared pages, and the design image that each needs: register those, and never guess a page.
    prepare makes their UI resources. recognize reads and binds them; if the model is you, reply to its request with
    `answer`. generate writes ui/generated-*.js. finalize verifies the application. run does all of that. status only
    reads. The work is complete only when every page is completed and finalStageRoute is set.
    """

    for_agents, for_people = True, False
    operation: Annotated[Verb, about("what to do", "OPERATION", positional=True)]

    @property
    def verb(self) -> str:
        return self.operation


class DesignDiscover(DesignStep):
    """List the pages that the application declares."""

    command = "design discover"


class DesignPrepare(DesignStep):
    """Make a UI resource for each page."""

    command = "design prepare"


class DesignRecognize(_WithModel):
    """Have a model read each design image into a tree, and bind sprites and fonts."""

    command = "design recognize"


class DesignStatus(DesignStep):
    """Show each page's stage, and what blocks it."""

    command = "design status"


class DesignGenerate(DesignStep):
    """Write each bound page as an ES module."""

    command = "design generate"


class DesignFinalize(DesignStep):
    """Verify that the application shows each page, and mark it."""

    command, flags = "design finalize", _WithModel.flags


class DesignRun(_WithModel):
    """Go the whole way, and make a host page where there is none."""

    command = "design run"

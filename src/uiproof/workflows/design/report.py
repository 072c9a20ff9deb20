"""A run's report: each recognised tree drawn over its image, and each page beside its design."""

import contextlib

from uiproof.designs import BlockedError, DesignReport
from uiproof.runs.report import templates
from uiproof.runs.store import Run
from uiproof.workflows.design import state as states
from uiproof.workflows.design.workflow import Workflow


def keep(report: DesignReport, workflow: Workflow, run: Run) -> None:
    project, drawings = workflow.project, {}
    for page_id, asset in workflow.resources.items():
        with contextlib.suppress(BlockedError):
            state = states.load(project, asset)
            flagged = {node.id for node in state.tree if node.review}
            drawings[page_id] = [
                (image, project.content(image.path) or b"", reading.nodes, flagged)
                for image, reading in zip(state.images, state.readings, strict=False)
            ]
    page = templates().get_template("design.html").render(report=report, drawings=drawings, proofs=workflow.proofs)
    report.report = run.keep_text("index.html", page.encode())
    run.finish(report)

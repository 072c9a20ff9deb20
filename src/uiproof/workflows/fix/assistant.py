"""Hands each page that the search has left to the model."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from uiproof.agent import prompts
from uiproof.agent.draft import Draft
from uiproof.agent.loop import Conversation
from uiproof.agent.model import Model
from uiproof.agent.tools import Toolbox
from uiproof.errors import UnavailableError
from uiproof.judge.inspection import together
from uiproof.verdict import conclude, count, diagnostic_of, shorten
from uiproof.workflows.fix.gate import Gate
from uiproof.workflows.fix.job import Job
from uiproof.workflows.fix.standings import Standing, Standings, Talk
from uiproof.workspace.snapshot import path_named
from uiproof.workspace.targets import LocalPage

MOST_FILES_NAMED = 20


@dataclass(frozen=True)
class Assistant:
    model: Model
    task: str | None
    max_rounds: int
    max_tokens: int
    at_once: int
    # Whether pages that were broken off are taken up again. Not on each of the caller's answers.
    retries: bool

    def takes(self, standing: Standing) -> bool:
        return standing.needs_model(task=bool(self.task)) and (self.retries or not standing.talk)

    async def mend_all(self, job: Job, done: Callable[[], object]) -> None:
        """Raises Waiting when the caller is to answer."""
        names = step_names(job.pages)

        async def work(lanes: Iterator[list[LocalPage]]) -> None:
            for page in (page for lane in lanes for page in lane):
                standing = job.standings[page.name]
                if self.takes(standing):
                    standing.talk = await self.converse(job, page, names[page.name])
                    job.standings.save(standing)
                    done()

        for standing in job.standings.values():
            if standing.talk and self.takes(standing):
                standing.talk = None
                job.standings.save(standing)
        lanes = iter(lanes_of(job.pages, job.standings))
        await together(work(lanes) for _ in range(self.at_once))

    async def converse(self, job: Job, page: LocalPage, name: str) -> Talk:
        standing, model = job.standings[page.name], self.model
        draft = Draft(page.site().root, job.ledger.files, [path_named(each) for each in standing.loads])
        gate = Gate(job, page, draft)

        async def opening() -> str:
            return model.redact(self._prompt(job, standing, draft, gate))

        talk = Conversation(
            name,
            prompts.read("fix"),
            await model.journal.step(f"prompt {name}", str, opening),
            model,
            Toolbox(draft, standing.encoding, model.redact),
            gate,
            self.max_rounds,
            self.max_tokens,
        )
        stopped = failure = None
        try:
            stopped = await talk.run()
        except UnavailableError as error:
            failure = diagnostic_of(error)
        transcript = model.redact(talk.request("", talk.turns).transcribed() + f"\n\n{stopped or ''}")
        patch = gate.patch() if stopped or failure else b""
        return Talk(
            rounds=len(talk.turns),
            tokens=talk.tokens,
            tokens_estimated=talk.estimated,
            transcript=job.run.keep_text(f"transcripts/{standing.number}.md", transcript.rstrip().encode() + b"\n"),
            last_patch=job.run.keep_text(f"unverified/{standing.number}.diff", patch) if patch else None,
            stopped=stopped,
            failure=failure,
        )

    def _prompt(self, job: Job, standing: Standing, draft: Draft, gate: Gate) -> str:
        parts = [f"Task: {self.task}"] if self.task else []
        if job.bench.may_change:
            parts.append(f"Content and behaviour may change within: {', '.join(job.bench.may_change)}")
        # Warnings are no reason for a rejection, and would only draw edits.
        verdict = conclude(
            standing.verdict.target, standing.verdict.validation_profile_version, standing.verdict.errors
        )
        parts.append(gate.for_model(verdict.text()))
        if standing.changes:
            parts.append(
                "These automatic layout changes are in the files already, and you may replace them: "
                + shorten(" | ".join(standing.changes), 500)
            )
        draft.hold_loaded()
        sizes = [f"{name} ({count(len(held.splitlines()), 'line')})" for name, (_, held) in draft.held.items()]
        parts.append(f"It loads: {', '.join(sizes[:MOST_FILES_NAMED])}" + ", ..." * (len(sizes) > MOST_FILES_NAMED))
        if standing.encoding.lower() != "utf-8":
            parts.append(f"It is saved as {standing.encoding}. The file tools convert that; shell commands do not.")
        return "\n\n".join(parts)


def step_names(pages: Sequence[LocalPage]) -> dict[str, str]:
    """From the pages' common folder, so that a recording plays wherever the pages are."""
    top = Path(os.path.commonpath([page.path.parent for page in pages] or [Path()]))
    paths = (page.path.relative_to(top).as_posix().encode(errors="replace").decode() for page in pages)
    return {page.name: path + f" {page.route}" * page.is_route for page, path in zip(pages, paths, strict=True)}


def lanes_of(pages: Sequence[LocalPage], standings: Standings) -> list[list[LocalPage]]:
    """Pages whose first error lies in the same file go one after another, since mending one may mend them all."""
    lanes: dict[str, list[LocalPage]] = {}
    for page in pages:
        places = (error.location.file for error in standings[page.name].before.errors if error.location)
        lanes.setdefault(str(page.app or next(places, page.name)), []).append(page)
    return list(lanes.values())

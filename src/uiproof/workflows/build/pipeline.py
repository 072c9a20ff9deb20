"""A build's stages, in order. Each is a step of the journal, so a resumed build goes on after the last one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from uiproof.agent import prompts
from uiproof.agent.failures import ModelError
from uiproof.agent.messages import Image
from uiproof.agent.model import REPLY, Model, UnsoundOutputError
from uiproof.judge.checker import Judge
from uiproof.runs.journal import Journal
from uiproof.verdict import Verdict, quote, shorten
from uiproof.workflows.build.answers import Edits, Files, Vetting, edited, sources_in
from uiproof.workflows.build.app import Sources, listing, whole_app
from uiproof.workflows.build.plan import Plan
from uiproof.workflows.build.reviewer import Checked, Reviewer, Shot
from uiproof.workspace.images import GivenImage
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import write_tree

# Of the limit, so that an answer which runs a little over is not lost.
AIM = 0.75
MOST_SCREENSHOTS = 6
LIKENESS_NOISE = 0.005


@dataclass
class Attempt:
    """A version of the app, and what became of it."""

    name: str
    sources: Sources
    checked: Checked
    kept: bool = True
    note: str = ""


@dataclass
class Pipeline:
    judge: Judge
    model: Model
    brief: str
    references: Sequence[GivenImage]
    out: Path
    vetting: Vetting
    say: Callable[[str], object]
    plan: Plan | None = None
    attempts: list[Attempt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    async def make_plan(self) -> Plan:
        async def faults(plan: Plan) -> list[str]:
            return plan.faults()

        async def ask() -> Plan:
            self.say("Planning")
            return self.plan or await self.model.structured(
                "plan", prompts.read("plan"), self.brief, Plan, self._images, faults
            )

        self.plan = await self.model.journal.step("frozen plan", Plan, ask)
        return self.plan

    async def make_app(self, plan: Plan, fix_rounds: int, *, polish: bool) -> Verdict:
        """The final verdict. The app is delivered only if it is a pass."""
        reviewer = Reviewer(self.judge, self.model.journal, plan, self.references, self.out)
        instructions = prompts.read(
            "build", aim=f"{int(self.vetting.most_characters * AIM):,}", styles=prompts.read("styles")
        )
        prompt = f"Brief:\n{self.brief}\n\n{self._plan_text}"
        self._announce("build", "Writing the app")
        answer = await self.model.structured("build", instructions, prompt, Files, self._images, self.vetting.of_files)
        current = await self._attempt("first draft", sources_in(answer), reviewer)
        discarded = ""
        for number in range(1, fix_rounds + 1):
            if current.checked.verdict.valid:
                break
            prompt = f"{self._plan_text}\n\n{listing(current.sources)}\n\n{self._evidence(current.checked)}{discarded}"
            sources = await self._edited(f"fix {number}", "mend", prompt, current.sources, ())
            attempt = await self._attempt(f"fix round {number}", sources, reviewer)
            if lost := sorted(set(current.checked.achieved) - set(attempt.checked.achieved)):
                attempt.kept, attempt.note = False, f"It lost {shorten(', '.join(lost), 300)}."
                discarded = (
                    f"\n\nYour last edits were discarded. {attempt.note} With them:\n{self._evidence(attempt.checked)}"
                )
            else:
                current, discarded = attempt, ""
        if not current.checked.verdict.valid:
            self.notes.append(f"The fix rounds ran out ({fix_rounds}), so nothing was delivered.")
            return current.checked.verdict
        polished = await self._polished(current, reviewer) if polish else None
        for candidate in filter(None, (polished, current)):
            self.say("Installing, building and reviewing a clean copy")
            # Not journalled: a pass is delivered only by the process that gave it.
            final = Attempt(
                f"clean copy of the {candidate.name}", candidate.sources, await reviewer.clean(candidate.sources)
            )
            self.attempts.append(final)
            if final.checked.verdict.valid:
                write_tree(self.out, {name: text.encode() for name, text in whole_app(plan, final.sources).items()})
                break
            final.kept, final.note = False, "It failed in the real build, so it was not delivered."
        return final.checked.verdict

    async def _polished(self, current: Attempt, reviewer: Reviewer) -> Attempt | None:
        journal = self.model.journal
        shots = _telling(current.checked.shots, journal)
        images = [Image(journal.read_bytes(shot.file), "image/jpeg") for shot in shots]
        captions = "; ".join(f"{number}: {shot.key} at {shot.picture.viewport}" for number, shot in enumerate(shots, 1))
        assert self.plan
        try:
            prompt = f"Design: {self.plan.design}\n\nScreenshots. {captions}\n\n{listing(current.sources)}"
            sources = await self._edited("polish", "polish", prompt, current.sources, images)
        except (ModelError, UnsoundOutputError) as error:
            self.notes.append(f"Not polished. {shorten(str(error), 200)}")
            return None
        if sources == current.sources:
            return None
        attempt = await self._attempt("polish", sources, reviewer)
        attempt.note = _why_worse(current.checked, attempt.checked)
        attempt.kept = not attempt.note
        self.notes.append("The polish was kept." if attempt.kept else f"The polish was discarded. {attempt.note}")
        return attempt if attempt.kept else None

    async def _edited(self, step: str, role: str, prompt: str, sources: Sources, images: Sequence[Image]) -> Sources:
        instructions = prompts.read(role, styles=prompts.read("styles"))
        vet = partial(self.vetting.of_edits, sources)
        self._announce(step, "Polishing" if role == "polish" else "Mending what the review found")
        return edited(sources, await self.model.structured(step, instructions, prompt, Edits, images, vet))

    async def _attempt(self, name: str, sources: Sources, reviewer: Reviewer) -> Attempt:
        async def review() -> Checked:
            self.say(f"Reviewing the {name}")
            return await reviewer.warm(sources)

        self.attempts.append(
            Attempt(name, sources, await self.model.journal.step(f"review of the {name}", Checked, review))
        )
        return self.attempts[-1]

    def _announce(self, step: str, stage: str) -> None:
        """A resumed build passes through its finished stages in silence."""
        if not self.model.journal.steps(f"{REPLY}{step} "):
            self.say(stage)

    def _evidence(self, checked: Checked) -> str:
        verdict = checked.verdict
        text = (
            verdict.text(warnings=False)
            .removeprefix(f"{verdict.target.name}: ")
            .replace(f" {display_name(self.out)}/", " ")
        )
        looks = (error.facts for error in verdict.errors if "reference" in error.facts)
        return "\n\n".join(
            [
                f"The review {text}",
                *(f"The reference:\n{each['reference']}\n\nThe app:\n{each['app']}" for each in looks),
            ]
        )

    @property
    def _plan_text(self) -> str:
        return f"Plan:\n{msgspec.json.encode(self.plan).decode()}"

    @property
    def _images(self) -> list[Image]:
        return [Image(image.content, image.media_type) for image in self.references]


def _telling(shots: list[Shot], journal: Journal) -> list[Shot]:
    """The first page as it opens, then the states that are fullest, each on both screens and none twice."""
    distinct = list({shot.file: shot for shot in reversed(shots)}.values())[::-1]
    fullest = sorted(distinct, key=lambda shot: (shot.key != "page /", -journal.path_of(shot.file).stat().st_size))
    keys = list(dict.fromkeys(shot.key for shot in fullest))[: MOST_SCREENSHOTS // 2]
    return [shot for key in keys for shot in distinct if shot.key == key]


def _why_worse(old: Checked, new: Checked) -> str:
    if not new.verdict.valid:
        return f"It failed the review: {new.verdict.errors[0].code}."
    if len(new.verdict.warnings) > len(old.verdict.warnings):
        return "It had more warnings."
    if any(now.score < was.score - LIKENESS_NOISE for was, now in zip(old.likeness, new.likeness, strict=True)):
        return "It was less like a reference."
    if lost := next((key for key in old.content if new.content.get(key, 0) < old.content[key]), None):
        return f"It showed less in {quote(lost)}."
    return ""

"""Judges an app's sources by its plan. No model takes part."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from uiproof.errors import UnavailableError
from uiproof.judge import profiles
from uiproof.judge.checker import Judge
from uiproof.judge.ignores import Ignores
from uiproof.judge.inspection import Bench
from uiproof.judge.scenarios.review import Review, review
from uiproof.rules import build_failed, request_blocked
from uiproof.runs.journal import Journal
from uiproof.settings import Settings
from uiproof.verdict import Diagnostic, Picture, Target, Verdict, conclude
from uiproof.workflows.build.app import Sources, whole_app
from uiproof.workflows.build.plan import Plan
from uiproof.workflows.build.references import Match, measure
from uiproof.workflows.build.runner import BuildError, Command, clean_preview, warm_build
from uiproof.workspace.built import Fault
from uiproof.workspace.images import GivenImage
from uiproof.workspace.snapshot import digest, display_name
from uiproof.workspace.targets import LocalPage, RemotePage

_IN_BUNDLE = re.compile(r" Called from .*")


class Shot(msgspec.Struct):
    key: str
    # Without its image, which is the journal's `file`.
    picture: Picture
    file: str


class Checked(msgspec.Struct, kw_only=True):
    verdict: Verdict
    achieved: list[str] = []
    likeness: list[Match] = []
    content: dict[str, int] = {}
    shots: list[Shot] = []
    commands: list[Command] = []


@dataclass(frozen=True)
class Reviewer:
    judge: Judge
    journal: Journal
    plan: Plan
    references: Sequence[GivenImage]
    out: Path

    async def warm(self, sources: Sources, *, pictures: bool = True) -> Checked:
        """Raises UnavailableError, as `clean` does, where the app is not at fault."""
        app = whole_app(self.plan, sources)
        try:
            site = await warm_build(self.judge.worker, app, self.out)
        except BuildError as error:
            return self._unbuilt(app, error.faults)
        page = LocalPage(self.out / "index.html", self.out)
        done = await review(
            self._bench,
            self.judge.turns,
            page,
            self.plan.script(),
            site=site,
            pictures=pictures or bool(self.references),
        )
        return await self._checked(app, done)

    async def clean(self, sources: Sources) -> Checked:
        app, commands = whole_app(self.plan, sources), list[Command]()
        try:
            async with clean_preview(app, commands) as url:
                done = await review(self._bench, self.judge.turns, RemotePage(url), self.plan.script(), pictures=True)
            for found in done.verdict.diagnostics:
                # The bundle that it points into is not delivered.
                found.location = found.excerpt = None
            checked = await self._checked(app, done)
        except BuildError as error:
            checked = self._unbuilt(app, error.faults)
        checked.commands = commands
        return checked

    @property
    def _bench(self) -> Bench:
        """The same for every build: no setting or ignore of the project's weakens it."""
        return Bench(self.judge.pool, profiles.PROFILES["app"], Ignores(Settings()), sealed=True)

    async def _checked(self, app: Sources, done: Review) -> Checked:
        if done.verdict.retryable:
            cause = done.verdict.errors[0]
            if cause.code != "DEPENDENCY_UNAVAILABLE":
                raise UnavailableError(cause.code, cause.message, "Run `uiproof resume`.")
        measured = await asyncio.to_thread(measure, self.references, done.pictures)
        for found in done.verdict.diagnostics:
            found.message = _IN_BUNDLE.sub("", found.message)
            found.facts.pop("stack", None)
            if found.code in (request_blocked.RULE.code, "DEPENDENCY_UNAVAILABLE"):
                found.severity, found.source = "error", request_blocked.RULE.source
                found.code, found.suggestion = (
                    request_blocked.RULE.code,
                    "The app must stand alone: load nothing from other sites.",
                )
        verdict = self._verdict(app, [*done.verdict.diagnostics, *measured.diagnostics])
        verdict.scenarios, verdict.stages["compile"] = done.verdict.scenarios, "passed"
        shots = [
            Shot(
                key,
                msgspec.structs.replace(picture, image=b"", boxes=[]),
                self.journal.keep_bytes(picture.image, ".jpg"),
            )
            for key, pictures in done.pictures.items()
            for picture in pictures
            if not picture.close_up
        ]
        return Checked(
            verdict=verdict,
            achieved=sorted(done.achieved),
            likeness=measured.matches,
            content=done.content,
            shots=shots,
        )

    def _unbuilt(self, app: Sources, faults: list[Fault]) -> Checked:
        verdict = self._verdict(
            app,
            [
                build_failed.diagnostic(each, display_name(self.out / each.file), app.get(each.file, ""))
                for each in faults
            ],
        )
        verdict.stages |= {"compile": "failed", "render": "skipped"}
        return Checked(verdict=verdict)

    def _verdict(self, app: Sources, diagnostics: list[Diagnostic]) -> Verdict:
        target = Target("app", display_name(self.out), digest({name: text.encode() for name, text in app.items()}))
        return conclude(target, profiles.VERSION, diagnostics)

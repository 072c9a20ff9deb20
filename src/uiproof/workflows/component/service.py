"""The one validation that every write and every check goes through: contract, compile, render."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from uiproof.browser.discover import find_browser
from uiproof.components import ComponentTarget, ComponentVerdict
from uiproof.errors import UnavailableError
from uiproof.judge.checker import Judge
from uiproof.judge.inspection import NOT_THE_PAGE
from uiproof.toolchain.install import ToolchainError
from uiproof.verdict import MOST_TEXT_ENTRIES, Diagnostic, StageStatus, conclude, diagnostic_of, extend, shorten
from uiproof.workflows.component import contract, records
from uiproof.workflows.component.cache import Slot
from uiproof.workflows.component.candidate import PROFILE_VERSION, Candidate, surroundings_for
from uiproof.workflows.component.compiling import Bundle, compile_graph
from uiproof.workflows.component.graph import Graph
from uiproof.workflows.component.hosting import Hosting
from uiproof.workflows.component.schema import Schema
from uiproof.workflows.component.store import TYPES, Workspace
from uiproof.workspace.snapshot import stamp_of

STAGES = ("contract", "compile", "render")
FAILURES = {"contract": "it breaks the contract", "compile": "it does not compile", "render": "it fails when rendered"}


class Validation:
    def __init__(self, judge: Judge, workspace: Workspace, candidate: Candidate, project: str | None = None) -> None:
        self.candidate = candidate
        self.graph = Graph(workspace, candidate)
        self.schema = Schema()
        self.bundle = Bundle()
        self.surroundings = surroundings_for(workspace, TYPES.get(candidate.type, "atomic"), project)
        self._judge = judge
        self._workspace = workspace
        self._stages: dict[str, StageStatus] = dict.fromkeys(STAGES, "skipped")
        self._found: list[Diagnostic] = []
        self._scenarios: list[dict[str, object]] = []
        target = ComponentTarget(candidate.kind, candidate.file, candidate.hash, component_id=candidate.import_name)
        self._record = records.Record(time=datetime.now(UTC).isoformat(timespec="milliseconds"), target=target)

    async def verdict(self, operation: str, faults: Sequence[Diagnostic] = ()) -> ComponentVerdict:
        """`faults` are those that the operation has found in its own arguments."""
        workspace, record = self._workspace, self._record
        if faults:
            self._ended("contract", [*faults, *contract.field_faults(self.candidate)])
            verdict = self._conclusion()
        elif cached := (slot := self._slot()).get(workspace):
            verdict, cached.cached = cached, True
        else:
            workspace.used.clear()
            verdict = await self._checked(render=workspace.policy.render, wanted=workspace.policy.render)
            # A file that was missing when the page asked for it may be there next time.
            if not verdict.retryable and all(found.code != "RESOURCE_FAILED" for found in verdict.diagnostics):
                slot.put({path: workspace.read[path] for path in workspace.used}, verdict)
        verdict.target = record.target = msgspec.structs.replace(record.target, operation=operation)
        record.status, record.cached = verdict.status, verdict.cached
        record.codes = [found.code for found in verdict.diagnostics]
        cut = {
            "presets": any("unchecked_presets" in found.facts for found in verdict.diagnostics),
            "diagnostics": len(verdict.diagnostics) > MOST_TEXT_ENTRIES,
            "log": any(found.facts.get("truncated") for found in verdict.diagnostics),
        }
        record.truncated = [kind for kind in cut if cut[kind]]
        records.keep(workspace.root, record)
        return verdict

    async def build(self) -> ComponentVerdict:
        """Contract and compile alone, for the sake of `bundle`."""
        return await self._checked(render=False, wanted=True)

    async def hosting(self) -> Hosting:
        return await Hosting.of(self._judge.worker, self._workspace, self.bundle, self.surroundings.theme)

    def _slot(self) -> Slot:
        workspace, browser = self._workspace, None
        with contextlib.suppress(UnavailableError):
            browser = stamp_of(find_browser(self._judge.settings.browser).path) if workspace.policy.render else None
        places = os.fsencode(workspace.root or ""), bytes(Path.cwd())
        return Slot(self.candidate, self.surroundings, workspace.policy, places, browser, self._judge.settings.timeout)

    async def _checked(self, *, render: bool, wanted: bool) -> ComponentVerdict:
        judge, stage = self._judge, "contract"
        # The browser starts while Node does.
        if render:
            judge.pool.warm_up()
        try:
            with self._timed(stage):
                await self._contract(render=render)
            if self._stages["contract"] == "passed":
                with self._timed(stage := "compile"):
                    self.bundle, found = await compile_graph(
                        judge.worker, self.graph, self.surroundings.theme, wanted=wanted
                    )
                    self._ended(stage, found)
            if self._stages["compile"] == "passed" and render:
                with self._timed(stage := "render"):
                    await self._render()
        except NOT_THE_PAGE as error:
            self._record.timed_out = (
                getattr(error, "timed_out", False) or getattr(error, "code", "") == "CHECK_TIMED_OUT"
            )
            found = [diagnostic_of(ToolchainError(shorten(str(error), 300) or "The browser broke off."))]
            found[0].stage, found[0].code = stage, "COMPONENT_CHECK_UNAVAILABLE"
            if isinstance(error, UnavailableError) and error.code == "BROWSER_UNAVAILABLE":
                found[0].suggestion = error.suggestion
            self._found, self._stages[stage] = found, "unavailable"
        return self._conclusion()

    async def _contract(self, *, render: bool) -> None:
        if not (found := contract.field_faults(self.candidate)):
            self.schema, found = contract.schema_of(self.candidate, rendered=render)
            found += await self.graph.resolve(self._judge.worker, self.schema.components())
        self._ended("contract", found)

    async def _render(self) -> None:
        from uiproof.workflows.component.rendering import Rendering

        hosting = await self.hosting()
        rendering = Rendering(self._judge.pool, self.graph, self.schema, hosting)
        found, self._scenarios = await rendering.run(self.surroundings.profiles)
        self._workspace.read |= hosting.files.originals
        self._workspace.used |= hosting.files.originals.keys()
        self._ended("render", found)

    def _ended(self, stage: str, found: Sequence[Diagnostic]) -> None:
        self._found += found
        self._stages[stage] = "failed" if any(each.severity == "error" for each in found) else "passed"

    @contextlib.contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        record, started = self._record, time.perf_counter()
        record.queue_depth = max(record.queue_depth, self._judge.worker.depth)
        try:
            yield
        finally:
            record.stage_ms[stage] = round(1000 * (time.perf_counter() - started), 1)

    def _conclusion(self) -> ComponentVerdict:
        around, stages = self.surroundings, self._stages
        keys = [profile.key for profile in around.profiles]
        for found in self._found:
            found.profile_key = found.profile_key or keys[0]
        verdict = conclude(
            self._record.target, PROFILE_VERSION, self._found, unavailable="unavailable" in stages.values()
        )
        verdict.stages, verdict.scenarios = stages, self._scenarios
        if failed := next((stage for stage in STAGES if stages[stage] == "failed"), None):
            verdict.summary = f"{verdict.summary}: {FAILURES[failed]}"
        elif verdict.valid:
            verdict.summary += f" under {', '.join(keys)}" if stages["render"] == "passed" else "; not rendered"
        else:
            verdict.summary = "unavailable (not judged; do not change the candidate for this)"
        return extend(
            verdict,
            ComponentVerdict,
            profile_keys=keys,
            theme={"key": around.theme_key, "fingerprint": around.theme.fingerprint()},
            dependencies=self.graph.dependencies,
            assets=self.graph.assets,
        )

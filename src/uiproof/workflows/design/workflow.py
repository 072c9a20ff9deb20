"""The workflow of one source prototype: discover, prepare, recognize, generate, finalize, and the status of it all."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import msgspec

from uiproof.agent.model import Model, UnsoundOutputError
from uiproof.designs import (
    FINAL_ROUTE,
    BlockedError,
    Blocker,
    DesignReport,
    PageSpec,
    PageStatus,
    blockers_as_bad_input,
)
from uiproof.errors import InputError, UnavailableError
from uiproof.judge.checker import Judge
from uiproof.judge.inspection import together
from uiproof.verdict import count
from uiproof.workflows.design import discovery, generating, markers, preparing, status
from uiproof.workflows.design import state as states
from uiproof.workflows.design.discovery import Declared
from uiproof.workflows.design.project import FORMAT_VERSION, Application, Asset, Files, Project, encoded
from uiproof.workflows.design.proof import Proof, page_showing, prove
from uiproof.workflows.design.recognition import Recognition
from uiproof.workflows.design.state import APPLICATION, BINDING, COMPLETED, PREFIX, State
from uiproof.workspace.snapshot import Snapshot

NEXT: dict[str | None, str] = {
    None: "prepare",
    **dict.fromkeys((states.REFERENCE, states.STRUCTURE, states.MERGE), "recognize"),
    BINDING: "generate, apply the code, and finalize",
    APPLICATION: "finalize",
}


class Workflow:
    def __init__(self, project: Project, source_id: str, pages: Sequence[PageSpec]) -> None:
        self.project = project
        self.source = project.asset(source_id, "ui-prototype")
        self.proofs: dict[str, Proof] = {}
        self.generated: list[str] = []
        self.unavailable = False
        self._blockers: dict[str, list[Blocker]] = {}
        self._discovered = discovery.discover(project)
        if len(pages) > discovery.MOST_PAGES:
            raise InputError(f"There are {len(pages):,} pages, and the limit is {discovery.MOST_PAGES}.")
        self._given = discovery.checked(project, [Declared(page, None) for page in pages])

    @property
    def resources(self) -> dict[str, Asset]:
        return dict(sorted(preparing.resources_of(self.project, self.source.id).items()))

    @property
    def is_stopped(self) -> bool:
        return bool(self._blockers)

    def prepare(self) -> None:
        pages = [each.page for each in self._given or self._discovered]
        if not pages and not self.resources:
            folder = self.project.manifest.application_folder
            raise InputError(f"No page is declared. List them in {folder}/{discovery.REGISTRY}, or give them as pages.")
        with blockers_as_bad_input():
            for page_id, error in preparing.prepare(self.project, self.source, pages).items():
                self._blockers[page_id] = [error.blocker]

    async def recognize(self, model: Model | None, at_once: int) -> None:
        async def read(asset: Asset, state: State) -> None:
            await Recognition(self.project, asset.id, state, model).run()

        await self._on_each(read, at_once)

    async def generate(self, *, hosts: bool) -> None:
        by_file: dict[str, list[State]] = {}

        async def write(asset: Asset, state: State) -> None:
            self.generated.append(generating.generate(self.project, asset, state))
            by_file.setdefault(state.application_path, []).append(state)

        await self._on_each(write, 1, remembered=False)
        for name, pages in by_file.items() if hosts and not self.is_stopped else ():
            try:
                self.generated += [name] * generating.make_host(self.project, name, pages)
            except BlockedError as error:
                self._blockers[pages[0].page_id] = [error.blocker]

    async def finalize(self, judge: Judge) -> None:
        await self._on_each(partial(self._apply, judge), judge.settings.jobs)
        if not self.unavailable:
            self.project.commit(self._conclude)

    def report(self, operation: str) -> DesignReport:
        pages = self._pages(operation)
        complete = self._is_complete(pages) and self.project.content(states.receipt_path(self.source.id)) is not None
        blocked = sum(bool(page.blockers) for page in pages)
        unfinished = next((page.stage for page in pages if page.stage != COMPLETED), APPLICATION)
        said = "completed" if complete else f"not complete. Next: {NEXT[unfinished]}"
        said = f"not complete, {blocked} held up" if blocked else "found" if operation == "discover" else said
        return DesignReport(
            status="unavailable" if self.unavailable else "failed" if blocked else "passed",
            summary=f"{count(len(pages), 'page')}: {said} (revision {self.project.manifest.revision})",
            results=[proof.verdict for proof in self.proofs.values() if proof.verdict is not None],
            operation=operation,
            source_asset_id=self.source.id,
            revision=self.project.manifest.revision,
            revision_advance_count=self.project.advances,
            pages=pages,
            completed=complete,
            final_stage_route=FINAL_ROUTE if complete else None,
            receipt=states.receipt_path(self.source.id) if complete else None,
            generated=self.generated,
        )

    def _pages(self, operation: str) -> list[PageStatus]:
        """Every page that is declared or prepared: leaving one out of a request does not excuse it."""
        declared = {each.page.page_id: each for each in (*self._discovered, *self._given)}
        resources, pages = {} if operation == "discover" else self.resources, []
        for page_id in sorted({*declared, *resources}):
            if page_id in resources:
                page = status.of_resource(self.project, resources[page_id])
            else:
                page = status.unprepared(declared[page_id].page)
                design = preparing.design_of(self.project, declared[page_id].page)
                page.design_asset_id = design.id if design else None
                if operation not in ("discover", "status", "prepare") and page_id not in self._blockers:
                    page.blockers.append(Blocker("PAGE_MISSING", "It is declared, but not prepared.", "Run prepare."))
            page.discovered_in = next((each.place for each in self._discovered if each.page.page_id == page_id), None)
            own = self._blockers.get(page_id, [])
            page.blockers = [each for each in page.blockers if all(each.code != new.code for new in own)] + own
            pages.append(page)
        return pages

    def _is_complete(self, pages: list[PageStatus]) -> bool:
        return bool(pages) and all(page.stage == COMPLETED and not page.blockers for page in pages)

    async def _on_each(
        self, work: Callable[[Asset, State], Awaitable[None]], at_once: int, *, remembered: bool = True
    ) -> None:
        if not self.resources and not self._discovered and not self._given:
            raise InputError(f"{self.source.id} has no pages. Declare them, and run prepare.")

        async def attempt(page_id: str, asset: Asset) -> list[Blocker]:
            try:
                status.require_assets(self.project, state := states.load(self.project, asset))
                await work(asset, state)
            except BlockedError as error:
                return [error.blocker]
            except UnsoundOutputError as error:
                return [
                    Blocker(
                        "OUTPUT_REFUSED",
                        f"The model's answer was refused. {error}",
                        "Run recognize again, or use another model.",
                    )
                ]
            except UnavailableError as error:
                self.unavailable = True
                return [Blocker(error.facts.get("category", error.code), str(error), error.suggestion)]
            return self.proofs[page_id].blockers if page_id in self.proofs else []

        async def worker() -> None:
            for page_id, asset in queue:
                blockers = await attempt(page_id, asset)
                if remembered:
                    status.remember(self.project, self.project.asset(asset.id, "UI"), blockers)
                if blockers:
                    self._blockers[page_id] = blockers

        queue = iter(self.resources.items())
        await together(worker() for _ in range(at_once))

    async def _apply(self, judge: Judge, asset: Asset, state: State) -> None:
        project, name = self.project, state.application_path
        if state.stage() != BINDING:
            raise BlockedError(
                "NOT_BOUND", f"It is only {state.stage()}.", "Run recognize, and resolve what it reports."
            )
        proof = Proof(files={name: markers.application_text(project, state).encode()})
        if page := page_showing(project, state):
            proof = self.proofs[state.page_id] = await prove(judge, project, state, page, Snapshot())
        proved = Application(
            "passed" if page else "skipped",
            proof.likeness,
            {file: status.text_hash(content) for file, content in proof.files.items()},
        )

        def change() -> Files | None:
            current = project.asset(asset.id, "UI")
            source, files = current.source, Files()
            if current.hash != state.hash or any(
                status.text_hash(project.content(file) or b"") != was for file, was in proved.files.items()
            ):
                raise BlockedError(
                    "REVISION_CONFLICT", "Its State or its files changed while it was verified.", "Run finalize again."
                )
            if proof.blockers:
                # What passed once does not now.
                if not source.application:
                    return None
                source.generation_kind, source.application = PREFIX + BINDING, None
            else:
                text = markers.application_text(project, state)
                if source.application == proved and markers.marked(text, state) == text:
                    return None
                source.generation_kind, source.application = PREFIX + APPLICATION, proved
                files[name] = markers.marked(text, state).encode()
            return files | {states.receipt_path(self.source.id): None}

        project.commit(change)

    def _conclude(self) -> Files | None:
        pages, receipt = self._pages("finalize"), states.receipt_path(self.source.id)
        if not pages or any(page.blockers or page.stage not in (APPLICATION, COMPLETED) for page in pages):
            stages = {page.page_id: BINDING if page.blockers else APPLICATION for page in pages}
            labelled = {
                key: each for key, each in self.resources.items() if each.source.generation_kind == PREFIX + COMPLETED
            }
            for page_id, asset in labelled.items():
                asset.source.generation_kind = PREFIX + stages[page_id]
            return {receipt: None} if labelled or self.project.content(receipt) is not None else None
        if self._is_complete(pages) and self.project.content(receipt) is not None:
            return None
        for asset in self.resources.values():
            asset.source.generation_kind = PREFIX + COMPLETED
        facts = {
            "format_version": FORMAT_VERSION,
            "sourceAssetId": self.source.id,
            "revision": self.project.manifest.revision + 1,
            "revisionAdvanceCount": self.project.advances + 1,
            "finalStageRoute": FINAL_ROUTE,
            "pages": [
                msgspec.structs.replace(page, stage=COMPLETED, generation_kind=PREFIX + COMPLETED) for page in pages
            ],
        }
        return {receipt: encoded(facts)}

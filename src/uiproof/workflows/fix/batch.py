"""The search on many pages: repairs them on one copy, and judges shared changes everywhere."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from uiproof.judge.compare.survey import Survey
from uiproof.judge.inspection import Bench, together
from uiproof.verdict import Picture, Verdict
from uiproof.workflows.fix.combining import groups_of
from uiproof.workflows.fix.repair import Attempt, judge_copy, repair
from uiproof.workflows.fix.sharing import Sharing
from uiproof.workspace.apps import App
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.snapshot import Snapshot
from uiproof.workspace.targets import LocalPage

Keep = Callable[[LocalPage, str, list[Picture]], object]


@dataclass
class Progress:
    """Where one page stands. Only verdicts and the bytes that they rest on are kept, so a batch stays small."""

    page: LocalPage
    is_target: bool
    before: Verdict
    after: Verdict
    judged: dict[Path, bytes]
    worse: bool = False
    descriptions: list[str] = field(default_factory=list)
    # What was changed for this page's own sake.
    patch: bytes = b""
    encoding: str = "utf-8"


class Batch:
    def __init__(
        self,
        bench: Bench,
        turns: asyncio.Semaphore,
        files: Snapshot,
        pages: Sequence[LocalPage],
        sharing: Sharing,
        keep: Keep | None,
    ) -> None:
        """`keep` is handed each page's screenshots, "before" and "after"; without it none are taken."""
        self.original = self.copy = files
        self.progress: dict[str, Progress] = {}
        self._bench = bench
        self._turns = turns
        self._pages = pages
        self._keep = keep
        self._sharing = sharing
        self._app_turns: defaultdict[App, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._epoch_ms = int(time.time() * 1000)

    async def run(self, done: Callable[[], object]) -> None:
        async def first_time(page: LocalPage) -> None:
            await self._repair(page)
            done()

        await together(map(first_time, self._pages))
        while harmed := await self._judge_shared_changes():
            # Start those pages again without the shared files, so that each gets a repair of its own.
            files = changed_paths(harmed, self.copy)
            already = files <= self._sharing.frozen
            self._sharing.frozen |= files
            group = [each for pages in self.groups() if any(page.worse for page in pages) for each in pages]
            dropped = {path for each in group for path in each.judged}
            self.copy = Snapshot(
                self.original.originals, {path: new for path, new in self.copy.changes.items() if path not in dropped}
            )
            for each in group:
                del self.progress[each.page.name]
            await together(self._repair(each.page, edit=not already) for each in group if each.is_target)

    def groups(self) -> list[list[Progress]]:
        """Pages joined by the changed files that they load. Each group's changes stand or fall together."""
        touched = {name: self.copy.changes.keys() & each.judged.keys() for name, each in self.progress.items()}
        groups = groups_of({name: paths for name, paths in touched.items() if paths})
        return [[self.progress[name] for name in names] for _, names in groups]

    async def _repair(self, page: LocalPage, *, edit: bool = True) -> None:
        # An app's routes load the same files, so two repairs at once would only undo each other.
        async with self._app_turns[page.app] if page.app else contextlib.nullcontext(), self._turns:
            original = await self._survey(page, pictures=True)
            verdict = original.judged.verdict
            progress = self.progress[page.name] = Progress(page, True, verdict, verdict, original.loaded)
            progress.encoding = original.encoding
            self._show(page, "before", original)
            # Another page may change a shared file meanwhile; then this one starts again from that.
            while edit and verdict.status == "failed":
                base = self.copy
                start = await judge_copy(original, base) if self._is_stale(original.loaded) else Attempt(original)
                best = await repair(original, start, self._sharing.may_edit)
                ours = (
                    {path: new for path, new in best.files.changes.items() if base.changes.get(path) != new}
                    if best is not start
                    else {}
                )
                if all(self.copy.changes.get(path) == base.changes.get(path) for path in best.survey.loaded):
                    self.copy = self.copy.changed(ours)
                    progress.descriptions = best.descriptions
                    progress.patch = unified_diff({path: base.read(path) or b"" for path in ours}, ours)
                    self._record(progress, best)
                    return

    async def _judge_shared_changes(self) -> list[Progress]:
        """Judges the copy once on each page that has not yet seen it, and returns those that it harms."""
        own = {each.page.path for each in self.progress.values() if not each.page.app}
        changed = [path for path in self.copy.changes if path not in own]
        others = {
            page.name: page
            for path in changed
            for page in self._sharing.bystanders(path) or ()
            if page.name not in self.progress
        }

        async def judge(page: LocalPage) -> None:
            async with self._turns:
                original = await self._survey(page, pictures=False)
                verdict = original.judged.verdict
                progress = self.progress.setdefault(page.name, Progress(page, False, verdict, verdict, original.loaded))
                if self._is_stale(original.loaded):
                    original.pictures = progress.is_target and bool(self._keep)
                    self._record(progress, await judge_copy(original, self.copy))

        behind = [each.page for each in self.progress.values() if self._is_stale(each.judged)]
        await together(map(judge, [*behind, *others.values()]))
        return [each for each in self.progress.values() if each.worse]

    async def _survey(self, page: LocalPage, *, pictures: bool) -> Survey:
        site = replace(page.site(), files=self.original)
        return await Survey(self._bench, page, site, self._epoch_ms, pictures=pictures and bool(self._keep)).take()

    def _record(self, progress: Progress, attempt: Attempt) -> None:
        if attempt.comparison is not None:
            progress.after, progress.judged = attempt.comparison, progress.judged | attempt.survey.loaded
            progress.worse = attempt.comparison.grade in ("worse", None)
            if progress.is_target:
                self._show(progress.page, "after", attempt.survey)

    def _show(self, page: LocalPage, side: str, survey: Survey) -> None:
        if self._keep:
            self._keep(page, side, survey.judged.pictures)

    def _is_stale(self, judged: dict[Path, bytes]) -> bool:
        return any(self.copy.changes.get(path, content) != content for path, content in judged.items())


def changed_paths(group: Iterable[Progress], copy: Snapshot) -> set[Path]:
    return {path for each in group for path in each.judged if path in copy.changes}

"""What mark_complete does: judges a model's copy on every page that it touches, and keeps it if all is well."""

import re
import time
from dataclasses import dataclass, replace
from pathlib import Path

from uiproof.agent.draft import Draft
from uiproof.errors import UnavailableError
from uiproof.judge.compare.comparison import Judgement, plain_diagnostic
from uiproof.judge.compare.survey import Survey
from uiproof.judge.inspection import together
from uiproof.rules import protected_file_changed
from uiproof.suffixes import PAGE_SUFFIXES, SOURCE_SUFFIXES
from uiproof.verdict import Comparison, Verdict, count, quote
from uiproof.workflows.fix.job import Job
from uiproof.workflows.fix.sharing import MOST_BYSTANDERS
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.page_files import why_not_a_page
from uiproof.workspace.promotion import Change, StaleError
from uiproof.workspace.protected import is_protected, is_source
from uiproof.workspace.snapshot import Snapshot, display_name, path_named
from uiproof.workspace.targets import LocalPage

# Neither an unavailable browser nor a file that changed meanwhile is the model's doing, so the gate tries again itself.
MOST_TRIES = 4
MOST_HARMED_SHOWN = 2


@dataclass
class Trial:
    page: LocalPage
    before: Survey
    after: Survey
    comparison: Comparison


class Gate:
    def __init__(self, job: Job, page: LocalPage, draft: Draft) -> None:
        self._job = job
        self._page = page
        self._draft = draft

    async def __call__(self, summary: str) -> str | None:
        """None if the copy was kept; otherwise why not, for the model."""
        if protected := sorted(filter(is_protected, self._draft.changes)):
            self._draft.forget(protected)
            message = f"{quote(', '.join(protected), 120)} may not be changed, and has been taken out of the copy."
            return f"Rejected.\n{plain_diagnostic(protected_file_changed.RULE, message, None).text()}"
        for tries_left in reversed(range(MOST_TRIES)):
            try:
                return await self._try(summary)
            except StaleError as stale:
                if not tries_left:
                    return self.for_model(f"Rejected: {stale} kept changing, or cannot be replaced.")
            except UnavailableError as error:
                # What was too much would be so again.
                if not tries_left or error.code in ("CHECK_TIMED_OUT", "TOO_MANY_CONTROLS"):
                    raise
        raise AssertionError

    def for_model(self, text: str) -> str:
        """With files named from the top of the copy, as the tools take them."""
        root, loads = self._draft.root, self._job.standings[self._page.name].loads
        names = {name: path_named(name).relative_to(root).as_posix() for name in loads if _lies_in(name, root)}
        names[f"{display_name(root)}/"] = ""
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<![\w./-])(?:{longest_first})", lambda found: names[found[0]], text)

    def patch(self) -> bytes:
        """The copy's changes to source files, verified or not."""
        return _diff(self._changes())

    async def _try(self, summary: str) -> str | None:
        job, standing = self._job, self._job.standings[self._page.name]
        if lost := self._draft.catch_up():
            return f"Rejected: {', '.join(lost)} changed meanwhile, and your edits there are gone. Read it again."
        files, changes = job.ledger.files(), self._changes()
        copy = files.changed({change.path: change.after or b"" for change in changes})
        own = await self._judge(self._page, files, copy, owes_change=job.task and not standing.changed_by_model)
        if own.comparison.retryable:
            raise _unavailable(own.comparison)
        if not own.comparison.valid:
            return self.for_model(f"Rejected. {own.comparison.text(warnings=False)}") + self._left_out()
        # A file that the page does not load has not been judged.
        unloaded = [change.path for change in changes if change.path not in own.after.loaded]
        if unloaded and self._page.app:
            # A build reads more than its page loads, so the verdict may have rested on them.
            self._draft.forget(path.relative_to(self._draft.root).as_posix() for path in unloaded)
            return await self._try(summary)
        changes = [change for change in changes if change.path not in unloaded]
        others: dict[str, LocalPage] = {}
        for change in changes:
            if (pages := self._also_loading(change)) is None:
                return self._not_there(
                    change.path, f"it is read-only, or over {MOST_BYSTANDERS} pages or a template use it"
                )
            others |= {page.name: page for page in pages if page.name != self._page.name}
        copy = files.changed({change.path: change.after or b"" for change in changes})
        trials = await together(self._judge(page, files, copy) for page in others.values())
        touched = [trial for trial in trials if any(change.path in trial.after.loaded for change in changes)]
        if rejection := self._harm(touched):
            return rejection
        if changes:
            judged = {path for trial in (own, *touched) for path in (*trial.before.loaded, *trial.after.loaded)}
            job.ledger.keep(changes, {path: files.originals[path] for path in judged & files.originals.keys()})
        self._record(own, touched, changes, summary)
        return None

    def _changes(self) -> list[Change]:
        changes = sorted(self._draft.changes.items())
        return [Change(self._draft.root / name, *sides) for name, sides in changes if is_source(Path(name))]

    async def _judge(self, page: LocalPage, files: Snapshot, copy: Snapshot, *, owes_change: bool = False) -> Trial:
        job, is_own = self._job, page is self._page
        async with job.turns:
            site = replace(page.site(), files=files)
            before = await Survey(job.bench, page, site, int(time.time() * 1000)).take()
            after = before.of(replace(site, files=copy), fenced=True)
            after.pictures = page.name in job.standings
            must_change = is_own and (owes_change or not before.judged.verdict.valid)
            return Trial(
                page, before, after, await Judgement(before, await after.take()).verdict(must_change=must_change)
            )

    def _also_loading(self, change: Change) -> list[LocalPage] | None:
        """None if they cannot all be judged, or the file cannot be written."""
        job, path, name = self._job, change.path, display_name(change.path)
        if change.before is not None and path.exists() and not job.sharing.may_edit(path):
            return None
        if path == self._page.path.resolve() and not self._page.app:
            return []
        if (bystanders := job.sharing.bystanders(path)) is None:
            return None
        # A page that asked for a missing file will now get it.
        asking = job.sharing.targets_naming(path) if change.before is None else set()
        targets = [
            page
            for page in job.pages
            if name in job.standings[page.name].loads
            or page.path.resolve() in asking
            or (page.app and page.app == self._page.app)
        ]
        is_page = (
            not self._page.app and path.suffix.lower() in PAGE_SUFFIXES and path.exists() and not why_not_a_page(path)
        )
        framed = [replace(self._page, path=path, folder=self._draft.root)] if is_page else []
        return [*framed, *bystanders, *targets]

    def _harm(self, trials: list[Trial]) -> str | None:
        for trial in trials:
            if trial.before.judged.verdict.retryable:
                name = self.for_model(trial.page.name)
                return f"Rejected: {name} loads a file that you changed, and cannot be judged. {self._instead()}"
            if trial.comparison.retryable:
                raise _unavailable(trial.comparison)
        if not (harmed := [trial.comparison for trial in trials if trial.comparison.grade == "worse"]):
            return None
        heading = (
            f"Rejected: this page passes, but a file that it shares makes {count(len(harmed), 'other page')} worse."
        )
        return self.for_model("\n".join([heading, *(each.text(warnings=False) for each in harmed[:MOST_HARMED_SHOWN])]))

    def _not_there(self, path: Path, reason: str) -> str:
        name = path.relative_to(self._draft.root).as_posix()
        self._draft.forget([name])
        return f"Rejected: {name} cannot be changed, as {reason}. It has been put back. {self._instead()}"

    def _instead(self) -> str:
        return f"Make the change in {self.for_model(self._page.name)} alone."

    def _left_out(self) -> str:
        odd = [name for name in self._draft.changes if not is_source(Path(name))]
        return f"\nLeft out: {quote(', '.join(odd), 100)}. Only {' '.join(SOURCE_SUFFIXES)} count." if odd else ""

    def _record(self, own: Trial, others: list[Trial], changes: list[Change], summary: str) -> None:
        job, names = self._job, ", ".join(display_name(change.path) for change in changes)
        for trial in (own, *others):
            if not (standing := job.standings.get(trial.page.name)):
                continue
            standing.verdict = trial.after.judged.verdict
            standing.loads = [display_name(path) for path in trial.after.loaded]
            if changes:
                standing.changed = standing.changed_by_model = True
                standing.after_side = "after"
                standing.pictures["after"] = job.run.keep_pictures(
                    standing.number, "after", trial.after.judged.pictures
                )
            if changes and trial is own:
                # The model may have replaced these, and the patch alone tells.
                standing.changes = [f"before the model: {each}" for each in standing.changes]
                standing.changes.append(f"{names}: the model says {quote(summary, 200)}")
                standing.patch += _diff(changes).decode(errors="replace")
            job.standings.save(standing)


def _diff(changes: list[Change]) -> bytes:
    return unified_diff({each.path: each.before for each in changes}, {each.path: each.after for each in changes})


def _lies_in(name: str, root: Path) -> bool:
    return path_named(name).is_relative_to(root)


def _unavailable(verdict: Verdict) -> UnavailableError:
    cause = verdict.errors[0]
    return UnavailableError(cause.code, cause.message, cause.suggestion)

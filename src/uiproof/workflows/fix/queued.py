"""The submitter's part of a queued fix.

Each page is repaired by itself, in a pass. A change to its own file is applied as it comes. Changes to shared files
wait for the end of the pass, and are then judged together on every page that they reach. Whoever loses out goes again.
"""

from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path

import msgspec

from uiproof.agent.failures import LASTING, PASSING
from uiproof.agent.model import MOST_FAILED_REQUESTS
from uiproof.judge import profiles
from uiproof.reports import Tally
from uiproof.runs.journal import Journal
from uiproof.runs.ledger import Ledger
from uiproof.runs.queue.database import hash_of
from uiproof.runs.store import Run
from uiproof.suffixes import PAGE_SUFFIXES
from uiproof.verdict import Diagnostic, Target, conclude
from uiproof.workflows.fix.assistant import Assistant, lanes_of, step_names
from uiproof.workflows.fix.combining import Combination, groups_of
from uiproof.workflows.fix.intake import Intake
from uiproof.workflows.fix.sharing import Sharing
from uiproof.workflows.fix.standings import Standing, Standings, Talk
from uiproof.workflows.jobs.dispatch import Dispatch, Stage
from uiproof.workflows.jobs.job import FORMAT_VERSION, Job, Kind, ModelOrder, Result, name_of, path_of
from uiproof.workspace.promotion import Change
from uiproof.workspace.snapshot import display_name, path_named
from uiproof.workspace.targets import LocalPage

# In the last, no shared file may be changed.
MOST_PASSES = 5
PAGES, FROZEN, TURN, PROPOSAL = "pages", "frozen", "turn", "proposal "
NOT_APPLIED = "Not applied: its files kept changing during the run. Run fix again."


class _Proposal(msgspec.Struct):
    """A page's changes to shared files, with its standing if they are accepted. With no changes, it is to go again."""

    standing: Standing
    # Each file's hash before, and the journal's name for what it becomes.
    changes: dict[str, tuple[str | None, str]] = {}


class Queued:
    def __init__(
        self,
        dispatch: Dispatch,
        run: Run,
        journal: Journal,
        ledger: Ledger,
        pages: Sequence[LocalPage],
        may_change: tuple[str, ...],
    ) -> None:
        if PAGES not in journal:
            journal.record(PAGES, [page.name for page in pages])
        self._numbers = {name: number for number, name in enumerate(journal.read(PAGES, list[str]), 1)}
        self._pages = {page.name: page for page in pages if page.name in self._numbers}
        self.standings = Standings(journal, [])
        self._dispatch, self._run, self._journal, self._ledger = dispatch, run, journal, ledger
        self._intake = Intake(run, journal, ledger, self.standings)
        self._sharing, self._may_change = Sharing(list(self._pages.values()), []), may_change
        self._frozen = set(journal.read(FROZEN, list[str]) if FROZEN in journal else ())
        self._order: ModelOrder | None = None
        self._steps = step_names(list(self._pages.values()))
        self._failed_requests = 0
        # Why no more is asked of the model for now.
        self._pause: Diagnostic | None = None

    async def search(self) -> None:
        await self._passes("search", "search", list(self._pages))

    async def mend(self, assistant: Assistant, budget: int | None) -> None:
        choice, journal = assistant.model.choice, self._journal
        self._order = ModelOrder(
            name=choice.name,
            own_endpoint=choice.uses_own_endpoint,
            task=assistant.task,
            max_rounds=assistant.max_rounds,
            max_tokens=assistant.max_tokens,
            budget=budget,
        )
        # Each turn after a pause has jobs of its own, since the earlier ones have the failure for their result.
        turn = journal.read(TURN, int) if TURN in journal else 1

        def left() -> list[LocalPage]:
            return [page for name, page in self._pages.items() if assistant.takes(self.standings[name])]

        # Mending the first page of a lane may mend them all.
        leaders = [lane[0].name for lane in lanes_of(left(), self.standings) if len(lane) > 1 and not assistant.task]
        await self._passes("model", f"model-{turn}-first", leaders)
        others = [page.name for page in left() if not self.standings[page.name].step.startswith(f"model-{turn}-first")]
        await self._passes("model", f"model-{turn}", others)
        for standing in list(self.standings.values()) if self._pause else ():
            if standing.note or (assistant.takes(standing) and not standing.talk):
                standing.note, standing.talk = None, Talk.broken_off(self._pause)
                self.standings.save(standing)
        journal.record(TURN, turn + 1)

    async def _passes(self, kind: Kind, title: str, names: list[str]) -> None:
        journal = self._journal
        if f"{title} pages" not in journal:
            journal.record(f"{title} pages", names)
        names = journal.read(f"{title} pages", list[str])
        for number in range(1, MOST_PASSES + 1):
            if not names or self._pause:
                return
            step = f"{title}.{number}"
            one = partial(
                self._pass, kind, step, [name for name in names if name in self._pages], last=number == MOST_PASSES
            )
            names = await journal.step(f"{step} left", list[str], one)

    async def _pass(self, kind: Kind, step: str, names: list[str], *, last: bool) -> list[str]:
        """Returns the pages that are to go again."""
        earlier = {name: each for name in names if (each := self.standings.get(name)) and each.step == step}
        well = sum(each.verdict.valid for each in earlier.values())

        def make(page: LocalPage) -> Job:
            job, standing = self._job(kind, page), self.standings.get(page.name)
            own = {name_of(path_named(name)) for name in standing.loads} if standing else set()
            job.frozen = sorted((own if last else own & self._frozen) - {name_of(page.path.resolve())})
            if kind == "model" and self._order:
                job.model = msgspec.structs.replace(self._order, step=self._steps[page.name])
                job.standing = msgspec.Raw(msgspec.json.encode(standing))
            return job

        def receive(page: LocalPage, result: Result) -> bool:
            self._receive(page, result, step)
            standing = self.standings[page.name]
            if standing.talk and self._is_reason_to_pause(standing.talk.failure, result.worker):
                self._dispatch.stop(stage)
            return standing.verdict.valid or f"{PROPOSAL}{step} {page.name}" in self._journal

        pages = [self._pages[name] for name in names if name not in earlier]
        label = "Asking the model" if kind == "model" else "Repairing"
        stage = Stage(step, label, pages, make, receive, Tally(well, len(earlier) - well))
        await self._dispatch.run(stage)
        proposed = {name: key for name in names if (key := f"{PROPOSAL}{step} {name}") in self._journal}
        return await self._combine(step, {name: self._journal.read(key, _Proposal) for name, key in proposed.items()})

    def _receive(self, page: LocalPage, result: Result, step: str) -> None:
        number, old = self._numbers[page.name], self.standings.get(page.name)
        if result.failure:
            return self.standings.save(_broken_off(page, number, old, result.failure, step, asked=bool(self._order)))
        if old:
            result.kept = {name: content for name, content in result.kept.items() if "-before-" not in name}
        new = self._intake.standing_in(result, number)
        new.step, new.note = step, None
        if old and not new.talk:
            # A second search starts from what the first has left.
            new.pictures = old.pictures | ({"after": new.pictures["after"]} if new.changed else {})
            new.after_side = new.after_side if new.changed else old.after_side
            new.before, new.changed = old.before, new.changed or old.changed
            new.changes, new.patch = [*old.changes, *new.changes], old.patch + new.patch
        elif old and old.talk and new.talk and not old.talk.failure:
            new.talk.rounds, new.talk.tokens = new.talk.rounds + old.talk.rounds, new.talk.tokens + old.talk.tokens
        if not result.changes:
            return self.standings.save(new)
        changes = self._intake.changes_in(result, page)
        is_own = changes and all(change.path == page.path.resolve() for change in changes)
        if changes and is_own and self._intake.commit(changes, result.judged, [new]):
            return None
        proposal = _Proposal(new)
        if changes and not is_own:
            proposal.changes = {
                name: (before, self._journal.keep_bytes(after)) for name, (before, after) in result.changes.items()
            }
        self._journal.record(f"{PROPOSAL}{step} {page.name}", proposal)
        return self.standings.save(_without_change(old, new))

    async def _combine(self, step: str, proposals: dict[str, _Proposal]) -> list[str]:
        combination, accepted = Combination(), dict[str, Standing]()
        # What mends the widest overflow is likely to mend the rest.
        for name, proposal in sorted(proposals.items(), key=lambda each: -_overflow(each[1].standing)):
            stored = {
                file: (before, self._journal.read_bytes(after)) for file, (before, after) in proposal.changes.items()
            }
            changes = self._intake.changes_in(Result(changes=stored), self._pages[name]) or []
            if locked := [change.path for change in changes if not self._may_write(change)]:
                self._freeze(locked)
            elif changes and self.standings[name].note and combination.add(changes):
                accepted[name] = proposal.standing
        if changes := combination.changes():
            await self._verify(step, changes, accepted)
        again = []
        for standing in (self.standings[name] for name in proposals):
            if standing.note and standing.verdict.valid and not self._has_task:
                # Another page's change has mended it.
                self.standings.save(msgspec.structs.replace(standing, note=None))
            elif standing.note:
                again.append(standing.name)
        return again

    async def _verify(self, step: str, changes: list[Change], accepted: dict[str, Standing]) -> None:
        copy = {change.path: change.after or b"" for change in changes}
        keys = self._dispatch.packer.store(copy)
        pages, reach = self._reached_by(changes, accepted), dict[str, Result]()
        numbers = {name: number for number, name in enumerate(sorted(pages), 1)}

        def make(page: LocalPage) -> Job:
            job = self._job("verify", page, numbers[page.name])
            job.changes = {name_of(path): keys[name_of(path)] for path in pages[page.name][1]}
            job.pictures, job.fenced = page.name in self._pages, bool(self._order)
            return job

        def note(page: LocalPage, result: Result) -> bool:
            if page.name in self._pages:
                result.pictures = self._run.keep_pictures(self._numbers[page.name], side, result.pictures)
            reach[page.name] = result
            return not result.worse and not result.failure

        # A resumed run finds these jobs again only if it has come to the same copy.
        side = f"shared-{hash_of(repr(sorted(keys.items())).encode())[:16]}"
        everyone = [page for page, _ in pages.values()]
        await self._dispatch.run(Stage(side, "Judging shared files", everyone, make, note, keeps_results=True))
        for paths, names in groups_of({name: touched for name, (_, touched) in pages.items()}):
            results = {name: reach[name] for name in names}
            judged = {file: key for result in results.values() for file, key in result.judged.items()}
            # A change was planned for the files that a page was known to load, and holds for no others.
            unforeseen = any(
                path_of(file) in copy.keys() - pages[name][1] for name in names for file in results[name].judged
            )
            if unforeseen or any(result.worse or result.failure for result in results.values()):
                self._freeze([path for path in paths if all(path != page.path for page in everyone)])
                continue
            standings = [
                _with_change(accepted.get(name), self.standings[name], result, side)
                for name, result in results.items()
                if name in self._pages
            ]
            self._intake.commit([change for change in changes if change.path in paths], judged, standings)

    def _reached_by(
        self, changes: list[Change], accepted: dict[str, Standing]
    ) -> dict[str, tuple[LocalPage, set[Path]]]:
        """Each page that loads a changed file, with those files."""
        changed = {display_name(change.path): change.path for change in changes}
        reached: dict[str, tuple[LocalPage, set[Path]]] = {}
        loads = (
            pair for name, each in (*self.standings.items(), *accepted.items()) for pair in product([name], each.loads)
        )
        pairs = [(self._pages[name], changed[file]) for name, file in loads if file in changed and name in self._pages]
        targets = {page.path.resolve(): page for page in self._pages.values()}
        for change in changes:
            if change.path not in targets:
                pairs += [(page, change.path) for page in self._sharing.bystanders(change.path) or ()]
            # A page that asked for a missing file will now get it.
            if change.before is None:
                pairs += [(targets[path], change.path) for path in self._sharing.targets_naming(change.path)]
        for page, path in pairs:
            reached.setdefault(page.name, (page, set()))[1].add(path)
        return reached

    def _job(self, kind: Kind, page: LocalPage, number: int | None = None) -> Job:
        job = Job(
            format_version=FORMAT_VERSION,
            kind=kind,
            number=number or self._numbers[page.name],
            may_change=self._may_change,
        )
        loads = {path_named(name) for name in standing.loads} if (standing := self.standings.get(page.name)) else set()
        self._dispatch.learnt.setdefault(page.name, set()).update(loads)
        unwritten = self._ledger.unwritten
        # Of a page that is no target, we do not know what it loads.
        if page.name not in self._pages:
            loads = {path for path in unwritten if path.suffix.lower() not in PAGE_SUFFIXES}
        job.unwritten = self._dispatch.packer.store({path: unwritten[path] for path in loads if path in unwritten})
        return job

    def _may_write(self, change: Change) -> bool:
        if change.before is None:
            return self._sharing.bystanders(change.path) is not None
        return name_of(change.path) not in self._frozen and self._sharing.may_edit(change.path)

    def _freeze(self, paths: Sequence[Path]) -> None:
        self._frozen.update(map(name_of, paths))
        self._journal.record(FROZEN, sorted(self._frozen))

    def _is_reason_to_pause(self, failure: Diagnostic | None, worker: str) -> bool:
        category = failure.facts.get("category", "") if failure else ""
        self._failed_requests = self._failed_requests + 1 if category.endswith(PASSING) else 0
        if failure and (category.endswith((*LASTING, "rate-limited")) or self._failed_requests >= MOST_FAILED_REQUESTS):
            where = f" It happened on the worker {worker}." * bool(worker)
            self._pause = self._pause or msgspec.structs.replace(failure, message=failure.message + where)
        return bool(self._pause)

    @property
    def _has_task(self) -> bool:
        return bool(self._order and self._order.task)


def _without_change(old: Standing | None, new: Standing) -> Standing:
    """Where the page stands for as long as its change is not applied."""
    first = Standing(number=new.number, before=new.before, verdict=new.before, loads=new.loads, encoding=new.encoding)
    first.pictures = {"before": new.pictures.get("before", [])}
    talk = new.talk and msgspec.structs.replace(new.talk, stopped=NOT_APPLIED)
    return msgspec.structs.replace(old or first, step=new.step, note=NOT_APPLIED, talk=talk)


def _with_change(proposed: Standing | None, now: Standing, result: Result, side: str) -> Standing:
    assert result.verdict is not None
    standing = msgspec.structs.replace(proposed or now, verdict=result.verdict, changed=True, after_side=side)
    standing.pictures = standing.pictures | {"after": result.pictures}
    standing.loads = sorted(display_name(path_of(name)) for name in result.judged)
    return standing


def _broken_off(
    page: LocalPage, number: int, old: Standing | None, failure: Diagnostic, step: str, *, asked: bool
) -> Standing:
    verdict = conclude(Target("page", page.name), profiles.VERSION, [failure], unavailable=True)
    standing = old or Standing(number=number, before=verdict, verdict=verdict, loads=[], encoding="utf-8")
    if asked:
        standing.talk = Talk.broken_off(failure)
    return msgspec.structs.replace(standing, step=step, verdict=standing.verdict if asked else verdict)


def _overflow(standing: Standing) -> int:
    return max((error.facts.get("overflow_px", 0) for error in standing.before.errors), default=0)

"""A worker's part of a queued fix: one page by itself, with nothing written. The submitter minds the other pages."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from uiproof.agent.failures import ModelError
from uiproof.agent.messages import Reply
from uiproof.agent.model import REPLY, Model
from uiproof.agent.pace import Pace, Paced
from uiproof.agent.providers import ModelChoice
from uiproof.judge.compare.comparison import Judgement
from uiproof.judge.compare.survey import Survey
from uiproof.runs.journal import Journal
from uiproof.runs.ledger import Ledger
from uiproof.runs.queue.database import REPLIES, Database, hash_of
from uiproof.workflows.fix.assistant import Assistant
from uiproof.workflows.fix.job import Job
from uiproof.workflows.fix.searching import search_all
from uiproof.workflows.fix.sharing import Sharing
from uiproof.workflows.fix.standings import Standing, Standings
from uiproof.workflows.jobs.job import Result, name_of, path_of
from uiproof.workflows.jobs.unpacking import Desk
from uiproof.workspace.promotion import Change
from uiproof.workspace.snapshot import Snapshot, digest, path_named
from uiproof.workspace.targets import LocalPage


class _Alone(Sharing):
    def __init__(self, desk: Desk) -> None:
        super().__init__([desk.page], [])
        self.frozen = set(map(path_of, desk.job.frozen))

    def targets_naming(self, path: Path) -> set[Path]:
        return set()

    def _bystanders(self, path: Path) -> list[LocalPage] | None:
        return None if path in self.frozen else []


class _Collected(Ledger):
    """Also remembers what each change rested on."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(None, None, write=False, unwritten=desk.unwritten)
        self.judged: dict[Path, bytes] = {}

    def keep(self, changes: Sequence[Change], judged: Mapping[Path, bytes]) -> None:
        super().keep(changes, judged)
        self.judged = {**judged, **self.judged}


class _KeptReplies(Journal):
    """Replies go to the database as they come, so whoever takes the page over pays for none again."""

    def __init__(self, database: Database, run: str, key: str) -> None:
        super().__init__()
        self._database, self._run, self._key = database, run, key
        for kept in database.replies(run, key).values():
            step, reply = msgspec.json.decode(kept, type=tuple[str, msgspec.Raw])
            super().record(step, reply)

    def record(self, step: str, value: object) -> None:
        super().record(step, value)
        if step.startswith(REPLY):
            row = {self._key + hash_of(step.encode())[:16]: msgspec.json.encode([step, value])}
            self._database.put(REPLIES, self._run, row, tokens=self.read(step, Reply).usage.tokens)

    def keep_bytes(self, content: bytes, suffix: str = "") -> str:
        """Rounds are not kept: they are played again from the replies."""
        return ""


async def search_page(desk: Desk) -> Result:
    ledger, job = _Collected(desk), desk.job
    (standing,) = await search_all(
        desk.bench, desk.turns, [desk.page], _Alone(desk), ledger, desk.run, lambda: None, first=job.number
    )
    return _result(desk, standing, ledger)


async def mend_page(desk: Desk, database: Database, choice: ModelChoice, pace: Pace) -> Result:
    order, run, ledger = desk.job.model, desk.run.record.id, _Collected(desk)
    assert order
    standing, files = msgspec.json.decode(desk.job.standing, type=Standing), ledger.files()
    # Replies fit only the files that they were given for.
    seen = digest({name: files.read(path_named(name)) or b"" for name in standing.loads})
    key = hash_of(f"{order.step} {seen} {desk.job.frozen}".encode())[:32]
    journal = await asyncio.to_thread(_KeptReplies, database, run, key)

    async def within_budget() -> None:
        if order.budget and await asyncio.to_thread(database.tokens, run) >= order.budget:
            raise ModelError("over-budget", detail=f"{order.budget:,} tokens.")

    model = Model(choice, desk.run, journal, Paced(pace, within_budget))
    assistant = Assistant(model, order.task, order.max_rounds, order.max_tokens, 1, True)
    standings = Standings(journal, [standing])
    shared = Job(desk.bench, desk.turns, desk.run, ledger, [desk.page], standings, _Alone(desk), bool(order.task))
    standing.talk = await assistant.converse(shared, desk.page, order.step)
    result = _result(desk, standing, ledger)
    result.replies = {step: msgspec.json.encode(journal.read(step, Reply)) for step in journal.steps(REPLY)}
    return result


async def verify_page(desk: Desk) -> Result:
    """The page with everyone's changes to the files that it shares."""
    files = Snapshot(dict(desk.unwritten))
    async with desk.turns:
        before = await Survey(
            desk.bench, desk.page, replace(desk.page.site(), files=files), int(time.time() * 1000)
        ).take()
        after = before.of(replace(before.site, files=files.changed(desk.changes)), fenced=desk.job.fenced)
        after.pictures = desk.job.pictures
        comparison = await Judgement(before, await after.take()).verdict(must_change=False)
    loaded = {*before.loaded, *after.loaded}
    return Result(
        verdict=after.judged.verdict,
        pictures=[each for each in after.judged.pictures if not each.close_up],
        worse=comparison.grade in ("worse", None) and (comparison.retryable or not loaded.isdisjoint(desk.changes)),
        judged={name_of(path): hash_of(files.originals[path]) if path in files.originals else "" for path in loaded},
    )


def _result(desk: Desk, standing: Standing, ledger: _Collected) -> Result:
    folder = desk.run.folder
    return Result(
        standing=msgspec.json.encode(standing),
        judged={name_of(path): hash_of(content) for path, content in ledger.judged.items()},
        changes={
            name_of(each.path): (None if each.before is None else hash_of(each.before), each.after or b"")
            for each in ledger.changes()
        },
        kept={path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()},
    )

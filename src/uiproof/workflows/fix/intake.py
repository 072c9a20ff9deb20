"""Takes workers' results into the run. Only this side ever writes the user's files, and it writes no change twice."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from uiproof.runs.journal import Journal
from uiproof.runs.ledger import Ledger
from uiproof.runs.queue.database import hash_of
from uiproof.runs.store import Run
from uiproof.workflows.fix.standings import Standing, Standings
from uiproof.workflows.jobs.job import Result, name_of, path_of
from uiproof.workspace.promotion import Change, StaleError
from uiproof.workspace.protected import is_protected, is_source
from uiproof.workspace.snapshot import jailed
from uiproof.workspace.targets import LocalPage

INTENT = "intent"


class _Intent(msgspec.Struct):
    """Written before the files are. After a kill, the files show whether it was carried out."""

    after: dict[str, str]
    standings: list[Standing]


class Intake:
    def __init__(self, run: Run, journal: Journal, ledger: Ledger, standings: Standings) -> None:
        self._run, self._journal, self._ledger, self._standings = run, journal, ledger, standings
        intent = journal.read(INTENT, list[_Intent]) if INTENT in journal else []
        for each in intent:
            self._close(each.standings if self.is_current(each.after) else [])

    def standing_in(self, result: Result, number: int) -> Standing:
        """With its screenshots, transcript and replies kept in the run."""
        standing = msgspec.json.decode(result.standing, type=Standing)
        own = re.compile(rf"screenshots/{number}-[\w-]+\.jpg|transcripts/{number}\.md|unverified/{number}\.diff")
        kept = {
            name: self._run.keep_text(name, content) for name, content in result.kept.items() if own.fullmatch(name)
        }
        self._run.add_events(result.kept.get("events.jsonl", b""))
        for step, reply in result.replies.items():
            if step.startswith("reply "):
                self._journal.record(step, msgspec.Raw(reply))
        if talk := standing.talk:
            talk.transcript = kept.get(f"transcripts/{number}.md", "")
            talk.last_patch = kept.get(f"unverified/{number}.diff") if talk.last_patch else None
        return standing

    def changes_in(self, result: Result, page: LocalPage) -> list[Change] | None:
        """None unless each is to a web source of the page's, which is still as the worker had it."""
        root, files, changes = page.site().root, self._ledger.files(), []
        for name, (before, after) in result.changes.items():
            inner = Path(os.path.relpath(path_of(name), root)).as_posix()
            if not (path := jailed(root, inner)) or not is_source(path) or is_protected(inner):
                return None
            content = files.read(path)
            if before != (None if content is None else hash_of(content)):
                return None
            changes.append(Change(path, content, after))
        return changes if self.is_current(result.judged) else None

    def is_current(self, hashes: Mapping[str, str]) -> bool:
        return self._contents(hashes) is not None

    def commit(self, changes: Sequence[Change], judged: Mapping[str, str], standings: list[Standing]) -> bool:
        """False, with nothing done, if a file that the verdicts rest on has changed."""
        if (contents := self._contents(judged)) is None:
            return False
        after = {name_of(each.path): hash_of(each.after or b"") for each in changes}
        self._journal.record(INTENT, [_Intent(after, standings)])
        try:
            self._ledger.keep(changes, contents)
        except StaleError:
            self._close([])
            return False
        self._close(standings)
        return True

    def _close(self, standings: list[Standing]) -> None:
        for standing in standings:
            self._standings.save(standing)
        self._journal.record(INTENT, [])

    def _contents(self, hashes: Mapping[str, str]) -> dict[Path, bytes] | None:
        """An empty hash stands for a file that was not there."""
        files, contents = self._ledger.files(), dict[Path, bytes]()
        for name, key in hashes.items():
            content = files.read(path := path_of(name).resolve())
            if key != ("" if content is None else hash_of(content)):
                return None
            contents |= {} if content is None else {path: content}
        return contents

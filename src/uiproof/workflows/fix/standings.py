"""Where each page of a run stands, kept in the journal, and the result that this adds up to."""

from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec

from uiproof.judge.compare.comparison import plain_diagnostic
from uiproof.rules import task_not_done
from uiproof.runs.journal import Journal
from uiproof.verdict import OUTCOMES, Diagnostic, Outcome, Picture, Repair, Verdict, conclude, count, extend

SEARCH, PAGE = "search", "page "


class Talk(msgspec.Struct, kw_only=True):
    """How a page's conversation with the model went."""

    rounds: int
    tokens: int
    tokens_estimated: bool
    transcript: str
    last_patch: str | None = None
    # Why it was ended with nothing accepted.
    stopped: str | None = None
    # The model or the browser broke it off. A resumed run takes it up again.
    failure: Diagnostic | None = None

    @classmethod
    def broken_off(cls, failure: Diagnostic | None) -> "Talk":
        return cls(rounds=0, tokens=0, tokens_estimated=False, transcript="", failure=failure)


class Standing(msgspec.Struct, kw_only=True):
    # Its place in the run, from 1.
    number: int
    before: Verdict
    verdict: Verdict
    loads: list[str]
    encoding: str
    # Screenshots without their images, which wait in the run's folder: "before" and "after".
    pictures: dict[str, list[Picture]] = {}
    changed: bool = False
    changed_by_model: bool = False
    changes: list[str] = []
    # What was changed for this page's own sake.
    patch: str = ""
    note: str | None = None
    talk: Talk | None = None
    # In a queued run: the last pass that it has been through, and the name that its "after" screenshots go by.
    step: str = ""
    after_side: str = "after"

    @property
    def name(self) -> str:
        return self.before.target.name

    @property
    def sides(self) -> dict[str, str]:
        """Those that have pictures, each with the name that its files bear."""
        return {"before": "before"} | ({"after": self.after_side} if self.changed else {})

    def needs_model(self, *, task: bool) -> bool:
        over = self.talk and not self.talk.failure
        return not over and not self.verdict.retryable and (task or not self.verdict.valid)

    def result(self, *, task: bool, written: bool) -> Repair:
        verdict, talk = self.verdict, self.talk
        if talk and talk.failure and self.needs_model(task=task):
            verdict = msgspec.structs.replace(
                verdict,
                status="unavailable",
                valid=False,
                retryable=True,
                summary="unavailable (the repair broke off)",
                diagnostics=[talk.failure, *verdict.diagnostics],
            )
        elif task and not verdict.retryable and (not talk or talk.stopped):
            undone = plain_diagnostic(task_not_done.RULE, "No change for the task was accepted.", None)
            found = [undone, *verdict.diagnostics]
            verdict = conclude(verdict.target, verdict.validation_profile_version, found, ignored=verdict.ignored)
        outcome: Outcome = "unavailable" if verdict.retryable else "manual_review_required"
        if verdict.valid:
            outcome = "already_ok" if self.before.valid and not self.changed_by_model else "fixed"
        result = extend(verdict, Repair, outcome=outcome, applied=self.changed and written, changes=self.changes)
        result.note = self.note
        if talk:
            result.rounds, result.tokens, result.tokens_estimated = talk.rounds, talk.tokens, talk.tokens_estimated
            result.transcript = talk.transcript or None
            if not verdict.valid:
                result.note, result.last_patch = talk.stopped or self.note, talk.last_patch
        return result


class Standings(dict[str, Standing]):
    """By the page's name."""

    def __init__(self, journal: Journal, searched: Iterable[Standing]) -> None:
        later = (journal.read(step, Standing) for step in journal.steps(PAGE))
        super().__init__({each.name: each for each in sorted((*searched, *later), key=lambda each: each.number)})
        self._journal = journal

    def save(self, standing: Standing) -> None:
        self[standing.name] = standing
        self._journal.record(PAGE + standing.name, standing)


def summary_of(results: Sequence[Repair]) -> str:
    tally = Counter(result.outcome for result in results)
    return f"{count(len(results), 'page')}: " + ", ".join(f"{tally[each]} {each}" for each in OUTCOMES if tally[each])

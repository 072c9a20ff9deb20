"""The result that every operation returns, and the short text that models read."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar

import msgspec

from uiproof.errors import UnavailableError

Status = Literal["passed", "passed_with_warnings", "failed", "unavailable"]
Severity = Literal["error", "warning"]
StageStatus = Literal["passed", "failed", "skipped", "unavailable"]
# clean: no errors and nothing lost. better: fewer errors and nothing worse.
Grade = Literal["clean", "better", "no_worse", "worse"]
Outcome = Literal["already_ok", "fixed", "manual_review_required", "unavailable"]

SCHEMA_VERSION = 1
MOST_TEXT_ENTRIES = 10
PAST_THE_LIMIT, NEEDS_A_SERVER = "route past the limit", "app with no start command"
# By a reason for skipping: what was skipped, and how the summary says so.
_SKIPPED = {
    PAST_THE_LIMIT: ("route", "not judged (alike, or past the limit)"),
    NEEDS_A_SERVER: ("app", "not judged (no start command)"),
}
LONGEST_EXCERPT = 160
# A proven fault outranks a page that could not be judged: there is something to mend either way.
WORST_FIRST: tuple[Status, ...] = ("failed", "unavailable", "passed_with_warnings", "passed")
OUTCOMES: tuple[Outcome, ...] = ("manual_review_required", "unavailable", "fixed", "already_ok")


class Location(msgspec.Struct, frozen=True):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Excerpt(msgspec.Struct, frozen=True):
    """The located line, or a window on it if it is long, with the part to underline."""

    text: str
    start: int
    length: int

    @classmethod
    def around(cls, line: str, column: int) -> "Excerpt":
        start = max(0, column - 1 - LONGEST_EXCERPT // 2)
        shown = "".join(letter if letter.isprintable() else " " for letter in line[start : start + LONGEST_EXCERPT])
        return cls(shown, column - 1 - start, 1)


class Diagnostic(msgspec.Struct, kw_only=True):
    severity: Severity
    stage: str = "render"
    source: str
    code: str
    message: str
    viewport: str | None = None
    scenario_key: str | None = None
    profile_key: str | None = None
    selector: str | None = None
    location: Location | None = None
    excerpt: Excerpt | None = None
    facts: dict[str, Any] = {}
    suggestion: str = ""

    def text(self, *, with_suggestion: bool = True, also: Sequence[str] = ()) -> str:
        during = self.scenario_key and f"in {quote(self.scenario_key, 60)} at {self.viewport}"
        where = " ".join(str(part) for part in (self.severity, self.code, self.location, during) if part)
        others = ", ".join(also)
        advice = f"\n  fix: {self.suggestion}" if with_suggestion and self.suggestion else ""
        return f"{where}: {self.message}{f' Also causes {others}.' if also else ''}{advice}"


class Target(msgspec.Struct, frozen=True):
    kind: str
    name: str
    candidate_hash: str | None = None

    @property
    def file(self) -> str:
        """A route's name is its file's, a space and its path."""
        return self.name.rpartition(" ")[0] or self.name if self.kind == "route" else self.name


class Verdict(msgspec.Struct, kw_only=True):
    target: Target
    validation_profile_version: str
    status: Status
    valid: bool
    retryable: bool
    summary: str
    stages: dict[str, StageStatus]
    scenarios: list[dict[str, Any]] = []
    diagnostics: list[Diagnostic] = []
    ignored: int = 0

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "warning"]

    def text(self, *, warnings: bool = True) -> str:
        """The short form for models: errors first, one entry per cause, at most ten."""
        causes: dict[object, list[Diagnostic]] = {}
        for error in self.errors:
            causes.setdefault((error.facts.get("proved") and error.location) or id(error), []).append(error)
        entries = [first.text(also=[other.code for other in others]) for first, *others in causes.values()]
        entries += [warning.text(with_suggestion=not causes) for warning in self.warnings if warnings]
        rest = len(entries) - MOST_TEXT_ENTRIES
        more = [f"... and {rest} more."] if rest > 0 else []
        return "\n".join([f"{self.target.name}: {self.summary}", *entries[:MOST_TEXT_ENTRIES], *more])

    def gist(self) -> str:
        """For a row of a table."""
        first, rest = (self.errors or self.warnings)[:1], len(self.errors) - 1
        return "".join(f"{each.code} {each.location or ''}".strip() for each in first) + f" and {rest} more" * (
            rest > 0
        )

    def to_json(self) -> str:
        return to_json(self)

    def __bool__(self) -> bool:
        # `assert uiproof.check(page)` must not pass merely because a verdict came back.
        return self.valid

    def __str__(self) -> str:
        return self.text()


AVerdict = TypeVar("AVerdict", bound=Verdict)


class Baselined(Verdict, kw_only=True):
    """The verdict on a page, leaving out the errors that its baseline has too."""

    old_errors: int = 0


class Comparison(Verdict, kw_only=True):
    """The verdict on a changed page, judged beside the page as it was."""

    grade: Grade | None = None
    errors_before: int = 0


class Repair(Verdict, kw_only=True):
    """A page's final verdict in a run of `fix`."""

    outcome: Outcome
    applied: bool = False
    # Each change in a few words, and why verified changes were not applied, if they were not.
    changes: list[str] = []
    note: str | None = None
    # What the page's conversation with a model took, and where it and its last unverified patch are kept.
    rounds: int = 0
    tokens: int = 0
    tokens_estimated: bool = False
    transcript: str | None = None
    last_patch: str | None = None

    @property
    def effort(self) -> str:
        tokens = f"{'about ' * self.tokens_estimated}{self.tokens:,} tokens"
        return f"{count(self.rounds, 'round')}, {tokens}" if self.rounds or self.tokens else ""

    def gist(self) -> str:
        what = shorten(" | ".join(self.changes), 80) if self.valid else Verdict.gist(self)
        return f"{what} ({self.effort})".strip() if self.effort else what

    def headline(self) -> list[str]:
        """The outcome, then what was changed and what was not."""
        kept = ", ".join(filter(None, (self.transcript, self.last_patch)))
        notes = [*self.changes, self.note, f"Kept: {kept}" if kept and not self.valid else None]
        remarks = "; ".join(filter(None, ("partly repaired" * (self.applied and not self.valid), self.effort)))
        return [self.outcome + (f" ({remarks})" if remarks else ""), *(shorten(n, 300) for n in notes if n)]

    def text(self, *, warnings: bool = True) -> str:
        outcome, *notes = self.headline()
        entries = [] if self.valid else Verdict.text(self, warnings=warnings).split("\n")[1:]
        return "\n".join([f"{self.target.name}: {outcome}", *(f"  {note}" for note in notes), *entries])


class Skipped(msgspec.Struct, frozen=True):
    name: str
    reason: str


class Report(msgspec.Struct, kw_only=True):
    """The verdicts of one run."""

    schema_version: int = SCHEMA_VERSION
    status: Status | Literal["waiting"]
    summary: str
    results: Sequence[Verdict]
    skipped: list[Skipped] = []

    def text(self) -> str:
        """The short form for models: the pages that need attention first, at most ten, and a count of them all."""
        pages = sorted(self.results, key=lambda verdict: WORST_FIRST.index(verdict.status))
        whole = len(pages) != 1 or self.skipped
        return "\n".join([*(verdict.text() for verdict in pages[:MOST_TEXT_ENTRIES]), *([self.summary] * bool(whole))])

    def to_json(self) -> str:
        return to_json(self)

    def __bool__(self) -> bool:
        return is_pass(self.status)


class Picture(msgspec.Struct):
    """A JPEG screenshot, with the box (x, y, width, height) of each diagnostic that shows in it."""

    viewport: str
    image: bytes
    width: float
    height: float
    boxes: list[tuple[Diagnostic, list[float]]]
    close_up: bool = False
    # The left edge and width of the screen within a picture of the whole page.
    screen: tuple[float, float] | None = None


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode()


def extend(verdict: Verdict, kind: type[AVerdict], **fields: object) -> AVerdict:
    return kind(**{name: getattr(verdict, name) for name in Verdict.__struct_fields__}, **fields)  # type: ignore[arg-type]


def is_pass(status: str) -> bool:
    return status in ("passed", "passed_with_warnings")


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index)


def overall_grade(results: Sequence[Comparison]) -> Grade | None:
    grades = {comparison.grade for comparison in results}
    if "worse" in grades or None in grades:
        return "worse" if "worse" in grades else None
    improved = "better" in grades or any(each.grade == "clean" and each.errors_before for each in results)
    return "clean" if grades == {"clean"} else "better" if improved else "no_worse"


def conclude(
    target: Target,
    profile_version: str,
    diagnostics: Sequence[Diagnostic],
    *,
    unavailable: bool = False,
    ignored: int = 0,
) -> Verdict:
    """The verdict that these diagnostics add up to."""
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    warnings = len(diagnostics) - errors
    status: Status = "failed" if errors else "passed_with_warnings" if warnings else "passed"
    counts = [count(number, noun) for number, noun in ((errors, "error"), (warnings, "warning")) if number]
    counts += [f"{ignored} ignored"] if ignored else []
    summary = ("failed" if errors else "passed") + (f" ({', '.join(counts)})" if counts else "")
    render: StageStatus = "failed" if errors else "passed"
    if unavailable:
        status, render, summary = (
            "unavailable",
            "unavailable",
            "unavailable (not judged; do not edit the page for this)",
        )
    return Verdict(
        target=target,
        validation_profile_version=profile_version,
        status=status,
        valid=is_pass(status),
        retryable=unavailable,
        summary=summary,
        stages={
            "contract": "failed" if any(each.stage == "contract" for each in diagnostics) else "passed",
            "compile": "skipped",
            "render": render,
        },
        diagnostics=sorted(diagnostics, key=lambda diagnostic: diagnostic.severity != "error"),
        ignored=ignored,
    )


def diagnostic_of(error: UnavailableError, profile_key: str | None = None) -> Diagnostic:
    return Diagnostic(
        severity="error",
        source="infrastructure",
        code=error.code,
        message=str(error),
        profile_key=profile_key,
        facts=error.facts,
        suggestion=error.suggestion,
    )


def summarise(results: Sequence[Verdict], skipped: Sequence[Skipped] = ()) -> Report:
    tally = {
        "failed": sum(verdict.status == "failed" for verdict in results),
        "unavailable": sum(verdict.status == "unavailable" for verdict in results),
        "passed": sum(verdict.valid for verdict in results),
    }
    summary = f"{count(len(results), 'page')}: " + ", ".join(f"{n} {word}" for word, n in tally.items() if n)
    if ignored := sum(verdict.ignored for verdict in results):
        summary += f"; {count(ignored, 'finding')} ignored"
    if old := old_errors_in(results):
        summary += f"; {count(old, 'old error')}"
    kinds = Counter(_SKIPPED.get(each.reason, ("file", "skipped (templates or fragments)")) for each in skipped)
    summary += "".join(f"; {count(number, noun)} {how}" for (noun, how), number in kinds.items())
    status = worst(verdict.status for verdict in results)
    return Report(status=status, summary=summary, results=results, skipped=list(skipped))


def old_errors_in(results: Sequence[Verdict]) -> int:
    return sum(verdict.old_errors for verdict in results if isinstance(verdict, Baselined))


def combine(report: Report, name: str) -> Verdict:
    """One verdict for a folder. A cause that several pages share is listed once, with those pages."""
    causes: dict[object, Diagnostic] = {}
    for verdict in report.results:
        for found in verdict.diagnostics:
            key = (found.code, found.location, found.facts.get("url")) if found.location else id(found)
            first = causes.setdefault(key, msgspec.structs.replace(found, facts=found.facts | {"pages": []}))
            first.facts["pages"].append(verdict.target.name)
            if not found.location and found.stage != "compile":
                first.message = f"{verdict.target.name}: {found.message}"
    hashes = "".join(verdict.target.candidate_hash or "" for verdict in report.results)
    whole = msgspec.structs.replace(
        next(verdict for verdict in report.results if verdict.status == report.status),
        target=Target("site", name, f"sha256:{hashlib.sha256(hashes.encode()).hexdigest()}"),
        summary=report.summary,
        diagnostics=sorted(causes.values(), key=lambda diagnostic: diagnostic.severity != "error"),
        ignored=sum(verdict.ignored for verdict in report.results),
    )
    return extend(whole, Baselined, old_errors=old_errors_in(report.results)) if isinstance(whole, Baselined) else whole


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, limit: int) -> str:
    """One line with no control characters, so that page text cannot steer a terminal or pose as an entry."""
    line = "".join(filter(str.isprintable, " ".join(text[: limit * 8].split())))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quote(text: str, limit: int = 40) -> str:
    return json.dumps(shorten(text, limit), ensure_ascii=False)

"""Verdicts and progress as a terminal shows them."""

import os
import sys
import unicodedata
from collections.abc import Sequence

from uiproof.reports import BuildReport, CallerRequest, FixReport, RunReport
from uiproof.verdict import MOST_TEXT_ENTRIES, OUTCOMES, Diagnostic, Repair, Report, Verdict, quote

MOST_IN_FULL, WIDEST_NAME = 20, 60
_STYLES = {
    "error": "1;31",
    "failed": "1;31",
    "warning": "1;33",
    "waiting": "1;33",
    "unavailable": "1;35",
    "gutter": "1;34",
    "bold": "1",
    "help": "1;36",
}


def paint(text: str, style: str) -> str:
    wanted = os.environ.get("FORCE_COLOR") or (sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
    return f"\x1b[{_STYLES.get(style, '1;32')}m{text}\x1b[0m" if wanted else text


def print_report(report: Report) -> None:
    shown: set[object] = set()
    for verdict in report.results:
        print_verdict(verdict, shown)
    if len(report.results) > 1 or report.skipped:
        print(paint(report.summary, report.status))


def print_run_report(report: RunReport) -> None:
    repairs = report.results if isinstance(report, FixReport) else []
    print_repairs(repairs)
    if isinstance(report, BuildReport):
        for verdict in report.results:
            print_diagnostics(verdict, set())
    for line in report.lines():
        print(line)
    print(paint(report.summary, report.status))
    if request := report.request:
        images = "".join(f"\nImage: {image}" for image in request.images)
        print(f"\n{request.text()}{images}\n\n{_how_to_answer(request)}")
    if report.report:
        print(f"Report: {report.report}")
    if not report.request and any(result.applied for result in repairs):
        print(f"To take it back: uiproof undo {report.run}")


def _how_to_answer(request: CallerRequest) -> str:
    if request.familiar:
        return f"Next, under the same instructions: uiproof answer {request.id}"
    return (
        "You are the model. Change no file yourself: answer with one or more calls, from this folder.\n"
        f"uiproof answer {request.id} <<'END'\n"
        '[{"tool": "NAME", "arguments": {"NAME": "VALUE"}}]\n'
        "END\n"
        f"If it cannot be done: uiproof answer {request.id} --give-up 'WHY'"
    )


def print_repairs(results: Sequence[Repair]) -> None:
    """Pages that need a person come last, next to the prompt."""
    if len(results) > MOST_IN_FULL:
        return _print_table(results)
    shown: set[object] = set()
    for result in sorted(results, key=lambda result: -OUTCOMES.index(result.outcome)):
        outcome, *notes = result.headline()
        print(f"{paint(result.target.name, 'bold')}: {paint(outcome, result.status)}")
        for note in notes:
            print(f"  {note}")
        if not result.valid:
            print_diagnostics(result, shown)
    return None


def _print_table(results: Sequence[Repair]) -> None:
    """A line for each page that was not sound. The report has the rest."""
    rows = sorted(
        (each for each in results if each.outcome != "already_ok"), key=lambda each: -OUTCOMES.index(each.outcome)
    )
    width = min(max((_cells(each.target.name) for each in rows), default=0), WIDEST_NAME)
    causes: set[str] = set()
    for result in rows:
        outcome = paint(f"{result.outcome:<{max(map(len, OUTCOMES))}}", result.status)
        name = result.target.name + " " * (width - _cells(result.target.name))
        print(f"{outcome}  {name}  {result.gist()}".rstrip())
        causes.update(
            f"{each.message} {each.suggestion}" for each in result.errors[:1] if each.code == "MODEL_UNAVAILABLE"
        )
    for cause in sorted(causes):
        print(cause)


def print_verdict(verdict: Verdict, shown: set[object]) -> None:
    print(f"{paint(verdict.target.name, 'bold')}: {paint(verdict.summary, verdict.status)}")
    print_diagnostics(verdict, shown)


def print_diagnostics(verdict: Verdict, shown: set[object]) -> None:
    """`shown` holds the causes that earlier pages have printed, as those in a shared stylesheet."""
    for diagnostic in verdict.diagnostics[:MOST_TEXT_ENTRIES]:
        key = (diagnostic.code, diagnostic.location, diagnostic.suggestion, diagnostic.scenario_key)
        if diagnostic.location and key in shown:
            print(
                f"{paint(diagnostic.severity, diagnostic.severity)} {diagnostic.code} {diagnostic.location}: as above"
            )
        elif diagnostic.severity == "warning" and not verdict.valid:
            print(diagnostic.text(with_suggestion=False).replace("warning", paint("warning", "warning"), 1))
        else:
            print(_in_full(diagnostic))
        shown.add(key)
    if (rest := len(verdict.diagnostics) - MOST_TEXT_ENTRIES) > 0:
        print(f"... and {rest} more; --format json lists them all.")
    if verdict.diagnostics:
        print()


def _in_full(diagnostic: Diagnostic) -> str:
    lines = [f"{paint(f'{diagnostic.severity} {diagnostic.code}', diagnostic.severity)}: {diagnostic.message}"]
    if diagnostic.scenario_key:
        lines[0] += f" (in {quote(diagnostic.scenario_key, 60)} at {diagnostic.viewport})"
    number = str(diagnostic.location.line) if diagnostic.location else " "
    margin = " " * len(number)
    if diagnostic.location:
        lines.append(f"{margin}{paint('-->', 'gutter')} {diagnostic.location}")
    if excerpt := diagnostic.excerpt:
        before, marked = excerpt.text[: excerpt.start], excerpt.text[excerpt.start : excerpt.start + excerpt.length]
        carets = " " * _cells(before) + paint("^" * max(1, _cells(marked)), diagnostic.severity)
        lines += [f"{paint(f'{number} |', 'gutter')} {excerpt.text}", f"{paint(f'{margin} |', 'gutter')} {carets}"]
    return "\n".join([*lines, f"{margin} {paint('= fix:', 'help')} {diagnostic.suggestion}"])


def _cells(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(letter) in "WF" else not unicodedata.combining(letter) for letter in text
    )

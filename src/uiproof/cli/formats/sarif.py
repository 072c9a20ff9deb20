"""SARIF 2.1.0, for code scanning."""

from typing import Any
from urllib.parse import quote

from uiproof import __version__
from uiproof.cli.formats import checkout, explained, file_of, in_repository, is_url
from uiproof.errors import UNAVAILABLE_CODES
from uiproof.rules import all_rules
from uiproof.verdict import Diagnostic, Report, Verdict, to_json

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(report: Report) -> str:
    findings = [(verdict, found) for verdict in report.results for found in verdict.diagnostics]
    results = [{"ruleId": found.code, **_entry(verdict, found)} for verdict, found in findings if not verdict.retryable]
    # What could not be judged is a fault of the run, and no alert on the code.
    notices = [
        {"descriptor": {"id": found.code}, **_entry(verdict, found)} for verdict, found in findings if verdict.retryable
    ]
    rules = [_rule(code) for code in sorted({result["ruleId"] for result in results})]
    run = {
        "tool": {"driver": {"name": "uiproof", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not notices, "toolExecutionNotifications": notices}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return to_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> dict[str, Any]:
    """Code scanning requires all three texts."""
    manual = rule.manual if (rule := all_rules().get(code)) else UNAVAILABLE_CODES[code]
    summary, prose = manual.partition("\n\n")[0], manual.partition("```")[0]
    return {
        "id": code,
        "shortDescription": _message(" ".join(summary.split())),
        "fullDescription": _message(" ".join(prose.split())),
        "help": _message(manual),
    }


def _entry(verdict: Verdict, found: Diagnostic) -> dict[str, Any]:
    place, file = found.location, file_of(verdict, found)
    physical: dict[str, object] = {"artifactLocation": {"uri": _uri(file)}}
    physical |= {"region": {"startLine": place.line, "startColumn": place.column}} if place else {}
    return {
        "level": found.severity,
        "message": _message(explained(verdict, found)),
        "locations": [{"physicalLocation": physical}],
    }


def _uri(file: str) -> str:
    if not is_url(file):
        return quote(in_repository(file), errors="surrogateescape")
    # Code scanning refuses a whole upload for one address whose scheme is not the checkout's.
    return quote(file.partition("://")[2], safe="%/") if checkout() else quote(file, safe="%/:?=&#@+,;")


def _message(text: str) -> dict[str, str]:
    """A page's words must not read as a placeholder or a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}

"""SARIF 2.1.0, for code scanning."""

from typing import Any
from urllib.parse import quote

from uiproof import __version__
from uiproof.cli.formats import explained, in_repository, is_url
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
    if not (rule := all_rules().get(code)):
        return {"id": code}
    return {"id": code, "shortDescription": _message(" ".join(rule.manual.partition("\n\n")[0].split()))}


def _entry(verdict: Verdict, found: Diagnostic) -> dict[str, Any]:
    place, file = found.location, found.location.file if found.location else verdict.target.file
    uri = quote(file, safe="%/:?=&#@+,;") if is_url(file) else quote(in_repository(file))
    physical: dict[str, object] = {"artifactLocation": {"uri": uri}}
    physical |= {"region": {"startLine": place.line, "startColumn": place.column}} if place else {}
    return {
        "level": found.severity,
        "message": _message(explained(verdict, found)),
        "locations": [{"physicalLocation": physical}],
    }


def _message(text: str) -> dict[str, str]:
    """A page's words must not read as a placeholder or a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}

"""Workflow commands, which GitHub Actions shows as annotations."""

from uiproof.cli.formats import explained, file_of, in_repository, is_url
from uiproof.verdict import Diagnostic, Report, Verdict

_IN_MESSAGE = {ord(letter): f"%{ord(letter):02X}" for letter in "%\r\n"}
_IN_PROPERTY = {ord(letter): f"%{ord(letter):02X}" for letter in "%\r\n:,"}


def render(report: Report) -> str:
    # A step shows only ten annotations of a level, so a line that many pages share takes up one.
    lines: dict[object, str] = {}
    for verdict in report.results:
        for found in verdict.diagnostics:
            key = (found.severity, found.code, found.message, found.location or verdict.target.name)
            lines.setdefault(key, _command(verdict, found))
    return "\n".join([*lines.values(), report.summary])


def _command(verdict: Verdict, found: Diagnostic) -> str:
    place, file = found.location, file_of(verdict, found)
    properties = {"title": f"{found.code} (not judged; retry)" if verdict.retryable else found.code}
    if not verdict.retryable and not is_url(file):
        properties["file"] = in_repository(file)
        properties |= {"line": str(place.line), "col": str(place.column)} if place else {}
    listed = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
    message = explained(verdict, found) + (f"\nAt {place}" if place and is_url(file) else "")
    return f"::{found.severity} {listed}::{message.translate(_IN_MESSAGE)}"

"""A report as CI systems read it. Each module is named after its format, and has `render`."""

import importlib
import os

from uiproof.verdict import Diagnostic, Report, Verdict
from uiproof.workspace.snapshot import relative_name

FORMATS = ("sarif", "junit", "github")


def render(name: str, report: Report) -> str:
    text: str = importlib.import_module(f"{__name__}.{name}").render(report)
    return text


def explained(verdict: Verdict, found: Diagnostic) -> str:
    """For a reader who sees the finding at its line, perhaps in a stylesheet that many pages share."""
    during = f", in {found.scenario_key}" if found.scenario_key else ""
    return f"{verdict.target.name}{during}: {found.message}" + f"\nFix: {found.suggestion}" * bool(found.suggestion)


def file_of(verdict: Verdict, found: Diagnostic) -> str:
    return found.location.file if found.location else verdict.target.file


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def in_repository(name: str) -> str:
    """GitHub looks a path up from the top of the checkout, wherever the step runs."""
    return relative_name(name, os.path.realpath(checkout() or os.curdir))


def checkout() -> str | None:
    """Set only within GitHub Actions."""
    return os.environ.get("GITHUB_WORKSPACE")

"""A real browser decides whether a frontend is done, and names the line at fault."""

# Not from typing, which takes as long to import as Python does to start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from uiproof.api import Checker, answer, build, check, compare, fix, resume, run
    from uiproof.errors import InputError
    from uiproof.reports import BuildReport, FixReport
    from uiproof.verdict import Comparison, Diagnostic, Location, Repair, Report, Verdict

__version__ = "0.1.0"
__all__ = [
    "BuildReport",
    "Checker",
    "Comparison",
    "Diagnostic",
    "FixReport",
    "InputError",
    "Location",
    "Repair",
    "Report",
    "Verdict",
    "answer",
    "build",
    "check",
    "compare",
    "fix",
    "resume",
    "run",
]

_HOMES = {
    "InputError": "errors",
    **dict.fromkeys(("BuildReport", "FixReport"), "reports"),
    **dict.fromkeys(("Checker", "answer", "build", "check", "compare", "fix", "resume", "run"), "api"),
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command line starts quickly.
    if name not in __all__:
        raise AttributeError(f"module 'uiproof' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module(f"uiproof.{_HOMES.get(name, 'verdict')}"), name)

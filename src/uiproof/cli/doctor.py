"""`uiproof doctor`."""

import asyncio
import os
import platform
from argparse import Namespace
from pathlib import Path

from uiproof import __version__
from uiproof.api import Checker
from uiproof.browser.discover import find_browser
from uiproof.cli.main import EXIT_CODES
from uiproof.errors import UnavailableError
from uiproof.scratch import scratch_folder
from uiproof.settings import FILE_NAME
from uiproof.system import system
from uiproof.toolchain.confinement import why_no_sandbox
from uiproof.verdict import SCHEMA_VERSION, to_json

TRIAL_PAGE = '<!doctype html><meta name="viewport" content="width=device-width"><p>Hello'
OTHER_BROWSER = "Try another browser with --browser."


def run(arguments: Namespace) -> int:
    facts = {"uiproof": __version__, "python": platform.python_version(), "system": platform.platform(terse=True)}
    status = "passed"
    try:
        asyncio.run(_try_browser(arguments.browser, facts))
    except UnavailableError as error:
        status = "unavailable"
        facts |= {"problem": str(error), "remedy": OTHER_BROWSER if "doctor" in error.suggestion else error.suggestion}
    reason = why_no_sandbox()
    facts["shell_sandbox"] = f"none, so models get no bash tool: {reason}" if reason else "bubblewrap"
    if arguments.format == "json":
        print(to_json({"schema_version": SCHEMA_VERSION, "status": status, **facts}))
    else:
        print("\n".join(f"{name.replace('_', ' '):<16}{value}" for name, value in facts.items()))
    return EXIT_CODES[status]


async def _try_browser(setting: str | None, facts: dict[str, str]) -> None:
    with scratch_folder("doctor") as folder:
        async with Checker(browser=setting, offline=True, root=str(folder)) as checker:
            file = Path(checker.settings.base, FILE_NAME)
            facts["settings"] = os.path.relpath(file) if file.is_file() else f"no {FILE_NAME}"
            found = find_browser(checker.settings.browser)
            facts |= {"browser": str(found.path), "found_by": found.found_by}
            facts["browser_version"] = (await checker.pool.browser()).version
            facts["sandbox"] = "off, as it must be for root" if system.is_root() else "on"
            (page := folder / "trial.html").write_text(TRIAL_PAGE, "utf-8")
            verdict = await checker.check(page)
    if verdict.errors:
        raise UnavailableError(verdict.errors[0].code, verdict.errors[0].message, OTHER_BROWSER)
    facts["trial_check"] = "passed"

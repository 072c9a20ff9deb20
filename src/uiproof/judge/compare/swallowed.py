"""Finds script errors that a change has only caught and dropped."""

import contextlib

from uiproof.browser.cdp import Json
from uiproof.browser.debugger import on_pause
from uiproof.browser.journal import Position
from uiproof.browser.viewport import Viewport
from uiproof.judge.compare.survey import Survey
from uiproof.rules import Finding, js_error
from uiproof.verdict import Diagnostic, quote


async def still_thrown(survey: Survey, viewport: Viewport, errors: set[str]) -> list[Diagnostic]:
    """Load the page under the debugger, which sees an exception before any `catch` does."""
    thrown: dict[str, list[Position]] = {}
    async with survey.tab(viewport, sealed=True) as tab:

        def paused(event: Json, stack: list[Position]) -> None:
            text = event.get("data", {}).get("description", "").partition("\n")[0]
            if text in errors:
                thrown.setdefault(text, stack)
            tab.session.send("Debugger.resume")

        await on_pause(tab, paused)
        await tab.session.send("Debugger.setPauseOnExceptions", state="all")
        with contextlib.suppress(TimeoutError):
            visit = await survey.load(tab)
            findings = [
                Finding(
                    f"{quote(text, 160)} is still thrown. It is now caught, and the page does no more than before.",
                    "Mend the code that fails instead of catching its error.",
                    frames=frames,
                    key=text,
                )
                for text, frames in thrown.items()
            ]
            await visit.report(js_error.RULE, findings)
            return list(visit.seen.diagnostics.values())
    return []

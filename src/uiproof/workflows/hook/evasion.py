"""Finds errors that went away only because the content that suffered did."""

import time
from dataclasses import replace

from uiproof.judge import profiles
from uiproof.judge.compare.comparison import Judgement, plain_diagnostic
from uiproof.judge.compare.inventory import words_in
from uiproof.judge.compare.survey import Survey
from uiproof.judge.inspection import Bench, together
from uiproof.judge.visit import Visit
from uiproof.rules import behaviour_changed, content_lost, js_error
from uiproof.verdict import Diagnostic, Target, Verdict, conclude
from uiproof.workspace.past import Past
from uiproof.workspace.targets import LocalPage


class _Blocked(Survey):
    """Also reads what the elements with errors hold."""

    named: set[str]

    async def _finish(self, visit: Visit, sweep: tuple[int, int] | None) -> None:
        for _, finding in visit.seen.faults:
            said = await visit.view.tab.probe("contentOf", finding.element["id"]) if finding.element else ""
            self.named.update(words_in(f"{said} {finding.text}"))
        await super()._finish(visit, sweep)


async def evasions(bench: Bench, page: LocalPage, blocked: Past) -> Verdict | None:
    """The verdict, if it is no pass. Whatever else the agent has changed since the block is its own business."""
    site, epoch_ms = page.site(), int(time.time() * 1000)
    if not page.path.is_file():
        gone = plain_diagnostic(content_lost.RULE, "This page is gone.", bench.profile.key)
        return conclude(Target("page", page.name), profiles.VERSION, [gone])
    before, after = _Blocked(bench, page, replace(site, files=blocked), epoch_ms), Survey(bench, page, site, epoch_ms)
    before.named = set()
    await together([before.take(), after.take()])
    comparison = await Judgement(before, after).verdict(must_change=False)
    if comparison.retryable:
        return comparison
    # A script's error names no element, so there anything that is lost or has stopped working counts.
    threw = before.errors_of(js_error.RULE.code) > after.errors_of(js_error.RULE.code)

    def is_evasion(found: Diagnostic) -> bool:
        if found.code == content_lost.RULE.code:
            # An excerpt may end within a word.
            lost = (words_in(excerpt)[:5] for excerpt in found.facts.get("lost", ()))
            return threw or any(before.named.issuperset(words) for words in lost)
        swallowed = found.code == js_error.RULE.code and found not in after.judged.verdict.errors
        return threw and (swallowed or found.code == behaviour_changed.RULE.code)

    found = list(filter(is_evasion, comparison.errors))
    return conclude(comparison.target, profiles.VERSION, found) if found else None

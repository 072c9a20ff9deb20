"""Proves a cause: switch the suspect off in the live page, and measure the defect again."""

from collections.abc import Sequence

from uiproof.browser.cdp import Json
from uiproof.browser.tab import Tab
from uiproof.judge.cause.hypotheses import FAMILIES, LIKELY, PROPERTIES, Hypothesis, Suspect
from uiproof.rules._base import Family

# Each experiment lays the page out again, which takes long on a large one.
MOST_HYPOTHESES = 48


async def prove(tab: Tab, defect: int, families: Sequence[Family]) -> list[Hypothesis]:
    """The fewest, likeliest changes that remove the defect; empty if none was found."""
    suspects = [Suspect(facts, tab.viewport.width) for facts in await tab.probe("suspects", defect, PROPERTIES)]
    every = [hypothesis for family in families for suspect in suspects for hypothesis in FAMILIES[family](suspect)]
    every.sort(key=lambda hypothesis: -hypothesis.weight)
    likely = [hypothesis for hypothesis in every if hypothesis.weight >= LIKELY][:MOST_HYPOTHESES]
    unlikely = [hypothesis for hypothesis in every if hypothesis.weight < LIKELY][:MOST_HYPOTHESES]

    async def first_cure(trials: list[list[Hypothesis]]) -> list[Hypothesis]:
        index = await tab.probe("firstCure", defect, [[_change(one) for one in trial] for trial in trials])
        return trials[index] if index >= 0 else []

    for new, pool in ((likely, likely), (unlikely, likely + unlikely)):
        if cure := await first_cure([[hypothesis] for hypothesis in new]):
            return cure
        # Several causes may hold the defect up together: add until it goes, then drop what was not needed.
        first = len(pool) - len(new)
        if cure := await first_cure([pool[: size + 1] for size in range(max(1, first), len(pool))]):
            for hypothesis in reversed(cure[:-1]):
                cure = await first_cure([[other for other in cure if other is not hypothesis]]) or cure
            return cure
    return []


def _change(hypothesis: Hypothesis) -> Json:
    suspect = hypothesis.suspect
    like = next((name for name in (*hypothesis.blame, *hypothesis.change) if name in PROPERTIES), "display")
    return {"element": suspect.id, "pseudo": suspect.pseudo, "set": hypothesis.change, "like": like}

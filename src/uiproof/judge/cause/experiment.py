"""Proves a cause: switch the suspect off in the live page, and measure the defect again."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from uiproof.browser.cdp import Json
from uiproof.browser.tab import Tab
from uiproof.judge.cause.hypotheses import FAMILIES, LIKELY, PROPERTIES, Hypothesis, Suspect
from uiproof.rules._base import Family

# Each experiment lays the page out again, which takes long on a large one.
MOST_OPTIONS = 48


class Option(Protocol):
    """Declarations to force on an element."""

    @property
    def weight(self) -> int: ...
    @property
    def suspect(self) -> Suspect: ...
    @property
    def change(self) -> dict[str, str]: ...
    @property
    def blame(self) -> tuple[str, ...]: ...


AnOption = TypeVar("AnOption", bound=Option)


async def suspects_of(tab: Tab, defect: int) -> list[Suspect]:
    return [Suspect(facts, tab.viewport.width) for facts in await tab.probe("suspects", defect, PROPERTIES)]


def hypotheses_about(suspects: list[Suspect], families: Sequence[Family]) -> list[Hypothesis]:
    return [hypothesis for family in families for suspect in suspects for hypothesis in FAMILIES[family](suspect)]


async def prove(tab: Tab, defect: int, families: Sequence[Family]) -> list[Hypothesis]:
    return await smallest_cure(tab, defect, hypotheses_about(await suspects_of(tab, defect), families))


async def smallest_cure(tab: Tab, defect: int, options: Sequence[AnOption]) -> list[AnOption]:
    """The fewest, weightiest options that remove the defect; empty if none was found."""
    ranked = sorted(options, key=lambda option: -option.weight)
    likely = [option for option in ranked if option.weight >= LIKELY][:MOST_OPTIONS]
    unlikely = [option for option in ranked if option.weight < LIKELY][:MOST_OPTIONS]

    async def first_cure(trials: list[list[AnOption]]) -> list[AnOption]:
        index = await tab.probe("firstCure", defect, [[_change(one) for one in trial] for trial in trials])
        return trials[index] if index >= 0 else []

    for new, pool in ((likely, likely), (unlikely, likely + unlikely)):
        if cure := await first_cure([[option] for option in new]):
            return cure
        # Several causes may hold the defect up together: add until it goes, then drop what was not needed.
        first = len(pool) - len(new)
        if cure := await first_cure([pool[: size + 1] for size in range(max(1, first), len(pool))]):
            for option in reversed(cure[:-1]):
                cure = await first_cure([[other for other in cure if other is not option]]) or cure
            return cure
    return []


def _change(option: Option) -> Json:
    like = next((name for name in (*option.blame, *option.change) if name in PROPERTIES), "display")
    return {"element": option.suspect.id, "pseudo": option.suspect.pseudo, "set": option.change, "like": like}

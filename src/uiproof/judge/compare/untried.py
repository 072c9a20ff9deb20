"""Exploring takes a sample of a page's controls. This picks those of the rest that a change may have broken."""

import re
from collections.abc import Iterable, Sequence

from uiproof.browser.cdp import Json


def steps_for_untried(
    old: Sequence[Json], new: Sequence[Json], taken: Iterable[Json], *, rescripted: bool
) -> list[Json]:
    """Controls whose attributes or handlers changed come first. A changed script may break any other too."""
    tried = {_identity(step) for step in taken}
    wired_now = {_identity(control["step"]): control["wiring"] for control in new}
    seen: set[object] = set()
    rewired: list[Json] = []
    others: list[Json] = []
    for control in sorted(old, key=lambda each: _identity(each["step"]) not in tried):
        step, was = control["step"], control["wiring"]
        now = wired_now.get(_identity(step))
        # One "Delete" stands for those of all the rows that are wired alike.
        likeness = (step["target"]["label"], was == now, _unnumbered(was), now and _unnumbered(now))
        if likeness not in seen and _identity(step) not in tried:
            (others if was == now else rewired).append(step)
        seen.add(likeness)
    return rewired + others if rescripted else rewired


def _identity(step: Json) -> object:
    target = step["target"]
    return target["tag"], *target["names"][:1], target["place"]


def _unnumbered(wiring: Json) -> object:
    return re.sub(r"\d+", "", wiring["attributes"]), wiring["handlers"]

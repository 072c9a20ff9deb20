"""Asks axe-core, for the rules that it has."""

from uiproof.browser.cdp import Json
from uiproof.rules._base import View


async def violations(view: View, topic: str, *axe_rules: str) -> list[Json]:
    """What axe is sure of. Its "incomplete" results are not failures."""
    if not await view.tab.probe("accessibilitySuspects", topic):
        return []
    await view.tab.load_axe()
    found: list[Json] = await view.tab.probe("accessibilityViolations", topic, axe_rules)
    return found

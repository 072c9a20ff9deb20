"""Replays the same steps on two versions of a page, and finds the first that a person would see go differently."""

from collections.abc import Sequence
from dataclasses import dataclass

from uiproof.browser.cdp import Json
from uiproof.browser.viewport import Viewport
from uiproof.judge.compare.replay import Effect, Player
from uiproof.judge.compare.survey import Survey
from uiproof.judge.inspection import together
from uiproof.verdict import quote

MOST_PASSES = 4
VERBS = {"press": "Pressing", "fill": "Filling in", "enter": "Pressing Enter in", "key": "Pressing the key"}


@dataclass
class Replayed:
    before: Player
    after: Player | None = None
    difference: str | None = None
    # Something now happens that did not.
    gained: bool = False


async def explored(survey: Survey, viewport: Viewport) -> Player:
    async with survey.reopen(viewport) as visit:
        player = await Player(visit.view.tab).begin()
        await player.explore()
        return player


async def replay_on_both(before: Survey, after: Survey, viewport: Viewport, *, mended: bool) -> Replayed:
    result = Replayed(await explored(before, viewport))
    old = result.before
    steps = [effect.step for effect in old.effects]
    result.after = new = await _replayed(after, viewport, steps)
    # A mended script may start the page off in another state, from which the same step rightly shows other words.
    loose = mended and old.first.words() != new.first.words()
    for _ in range(MOST_PASSES):
        for was, now in zip(old.effects, new.effects, strict=True):
            if _may_differ(was, now):
                break
            if difference := _difference(was, now, loose=loose):
                result.difference = f"{VERBS[was.step['action']]} {quote(was.step['target']['label'], 30)} {difference}"
                return result
        else:
            break
        # From here on the versions are rightly in different states, so both start again without such steps.
        parted = [pair for pair in zip(old.effects, new.effects, strict=True) if _may_differ(*pair)]
        result.gained |= any(now.visible for _, now in parted)
        steps = [step for step in steps if all(step["target"] != was.step["target"] for was, _ in parted)]
        old, new = await together(_replayed(survey, viewport, steps) for survey in (before, after))
    return result


async def _replayed(survey: Survey, viewport: Viewport, steps: Sequence[Json]) -> Player:
    async with survey.reopen(viewport) as visit:
        player = await Player(visit.view.tab).begin()
        await player.replay(steps)
        return player


def _may_differ(was: Effect, now: Effect) -> bool:
    """A control that was broken may do anything now. One that has gone is a loss of content, not of behaviour."""
    said = bool(was.appeared or was.vanished or was.notices)
    works_now = (now.visible and not was.visible) or (not said and bool(now.appeared or now.vanished) and not now.error)
    return was.error is not None or was.taken != now.taken or (works_now and not now.error)


def _difference(was: Effect, now: Effect, *, loose: bool) -> str | None:
    if now.error:
        return f"now throws {quote(now.error, 100)}."
    shown = ", ".join(quote(text, 30) for text in was.new_texts[:2] if text)
    if was.visible and not now.visible and (was.appeared - now.words or not was.appeared):
        return f"does nothing now; it {f'showed {shown}' if shown else 'changed the page'} before."
    if loose:
        return None
    if missing := [notice for notice in was.notices if notice not in now.notices]:
        return f"no longer {missing[0].partition(' ')[0]} {quote(missing[0].partition(' ')[2], 60)}."
    if absent := [word for word, number in was.appeared.items() if now.words[word] < number]:
        old = next((text for text in was.new_texts if absent[0] in text.casefold()), absent[0])
        new = next((text for text in now.new_texts if text and text not in was.new_texts), None)
        return f"showed {quote(old)} before, and {f'shows {quote(new)}' if new else 'does not'} now."
    if kept := [word for word in was.vanished if now.words[word] > was.words[word] and not now.vanished[word]]:
        return f"removed {quote(' '.join(kept[:6]))} before, and does not now."
    return None

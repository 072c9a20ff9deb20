"""Replays the same steps on two versions of a page, and finds the first that a person would see go differently."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from uiproof.browser.cdp import Json
from uiproof.browser.viewport import Viewport
from uiproof.judge.compare.inventory import swapped_figures
from uiproof.judge.compare.replay import Effect, Player
from uiproof.judge.compare.survey import Survey
from uiproof.judge.compare.untried import steps_for_untried
from uiproof.judge.inspection import together
from uiproof.verdict import quote

MOST_PASSES = 4
# The controls that exploring left out are used in batches, so that no visit outlasts its time limit.
MOST_BATCHES = 8
VERBS = {
    "wait": "Waiting",
    "press": "Pressing",
    "fill": "Filling in",
    "enter": "Pressing Enter in",
    "key": "Pressing the key",
}


@dataclass
class Replayed:
    before: Player
    after: Player
    difference: str | None = None
    # Something now happens that did not.
    gained: bool = False
    # Controls that the change may have broken, and for which no step was left.
    untried: int = 0


async def explored(survey: Survey, viewport: Viewport) -> Player:
    """Once for a survey, however many candidates are compared with it."""
    if viewport not in survey.explorations:
        async with survey.reopen(viewport) as visit:
            player = await Player(visit.view.tab).begin()
            await player.explore()
        survey.explorations[viewport] = player
    return survey.explorations[viewport]


async def replay_on_both(
    before: Survey, after: Survey, viewport: Viewport, *, mended: bool, rescripted: bool
) -> Replayed:
    async def on_both(steps: Sequence[Json]) -> Sequence[Player]:
        return await together(_replayed(survey, viewport, steps) for survey in (before, after))

    async def difference_between(old: Player, new: Player) -> str | None:
        steps = [effect.step for effect in old.effects]
        working.update(_name(effect) for effect in old.effects if effect.appeared or effect.vanished or effect.notices)
        for _ in range(MOST_PASSES):
            pairs = list(zip(old.effects, new.effects, strict=True))
            for was, now in pairs:
                if _may_differ(was, now, working, mended=mended):
                    break
                if difference := _difference(was, now, leeway):
                    return f"{VERBS[was.step['action']]} {quote(was.step['target']['label'], 30)} {difference}"
            else:
                break
            # From here on the versions are rightly in different states, so both start again without such steps.
            parted = [pair for pair in pairs if _may_differ(*pair, working, mended=mended)]
            result.gained |= any(now.visible for _, now in parted)
            steps = [step for step in steps if all(step["target"] != was.step["target"] for was, _ in parted)]
            if not steps:
                break
            old, new = await on_both(steps)
        return None

    old = await explored(before, viewport)
    sample = [effect.step for effect in old.effects]
    new = await _replayed(after, viewport, sample)
    result, leeway, working = Replayed(old, new), _leeway(old, new, mended=mended), set[str]()
    result.difference = await difference_between(old, new)
    used = (step for step in sample if step["action"] not in ("wait", "key"))
    rest, size = steps_for_untried(old.controls, new.controls, used, rescripted=rescripted), old.budget
    if len(rest) > size * MOST_BATCHES:
        # No pass can be given, but the likeliest may yet show a fault.
        rest, result.untried = rest[:size], len(rest) - size
    for start in range(0, len(rest), size):
        result.difference = result.difference or await difference_between(*await on_both(rest[start : start + size]))
    return result


async def _replayed(survey: Survey, viewport: Viewport, steps: Sequence[Json]) -> Player:
    async with survey.reopen(viewport) as visit:
        player = await Player(visit.view.tab).begin()
        await player.replay(steps)
        return player


def _name(effect: Effect) -> str:
    return f"{effect.step['action']} {effect.step['target'].get('names')} {effect.step['target'].get('place')}"


def _may_differ(was: Effect, now: Effect, working: set[str], *, mended: bool) -> bool:
    """A control that was broken may do anything now. One that has gone is a loss of content, not of behaviour."""
    if was.step["action"] == "wait":
        return False
    # Where a script had died, a form that only reloaded its own page was waiting for its handler.
    if mended and was.notices != now.notices and any(notice.startswith("goes to this page") for notice in was.notices):
        return not now.error
    # A control that worked at another step was not broken here: it was refusing, as at a limit or on bad input.
    works_now = _name(was) not in working and ((now.visible and not was.visible) or bool(now.appeared or now.vanished))
    return was.error is not None or was.taken != now.taken or (works_now and not now.error)


@dataclass(frozen=True)
class Leeway:
    """The ways in which the versions rightly differ before any step is taken."""

    # Words that only one version shows at first, because a mended script now runs to its end.
    mended_words: frozenset[str]
    # The mended script also changed a figure, so later figures may differ too.
    mended_figures: bool
    # Content has moved behind tabs or a menu, so a result may be in the page without showing yet.
    tucked_away: bool
    rearranged: bool
    # Words that were out of reach before the repair, and so seemed to go whenever the page came back.
    regained: frozenset[str]

    def excuses(self, was: Effect, now: Effect) -> bool:
        touched = {*now.appeared, *now.vanished} - {*was.appeared, *was.vanished}
        had_nothing = bool(self.mended_words) and not {"0", "0.00", "nan", "undefined", "no"}.isdisjoint(was.appeared)
        return self.mended_figures or had_nothing or not self.mended_words.isdisjoint(touched)


def _leeway(old: Player, new: Player, *, mended: bool) -> Leeway:
    gone, come = old.first.words() - new.first.words(), new.first.words() - old.first.words()
    return Leeway(
        mended_words=frozenset(gone + come if mended else ()),
        mended_figures=mended and any(letter.isdigit() for word in gone for letter in word),
        tucked_away=bool(gone),
        regained=frozenset(come),
        rearranged=old.first.sequence() != new.first.sequence(),
    )


def _difference(was: Effect, now: Effect, leeway: Leeway) -> str | None:
    if now.error:
        return f"now throws {quote(now.error, 100)}."
    held = now.words + now.unshown if leeway.tucked_away else now.words
    absent = [word for word, number in was.appeared.items() if held[word] < number]
    did_something = (
        was.appeared or was.vanished or was.notices or (was.repainted and not was.step["target"].get("native"))
    )
    if did_something and not now.visible and (absent or not was.appeared):
        shown = ", ".join(quote(text, 30) for text in was.new_texts[:2] if text)
        return f"does nothing now; it {f'showed {shown}' if shown else 'changed the page'} before."
    if leeway.excuses(was, now):
        return None
    if missing := [notice for notice in was.notices if notice not in now.notices]:
        verb, _, what = missing[0].partition(" ")
        return f"no longer {verb} {quote(what, 60)}."
    if absent:
        old = next((text for text in was.new_texts if absent[0] in text.casefold()), absent[0])
        new = next((text for text in now.new_texts if text and text not in was.new_texts), None)
        return f"showed {quote(old)} before, and {f'shows {quote(new)}' if new else 'does not'} now."
    went = (word for word in was.vanished if word not in leeway.regained)
    if kept := [word for word in went if now.words[word] > was.words[word] and not now.vanished[word]]:
        return f"removed {quote(' '.join(kept[:6]))} before, and does not now."
    dropped = [
        word for word, number in now.vanished.items() if number > was.vanished[word] and held[word] < was.words[word]
    ]
    if dropped:
        return f"now removes {quote(' '.join(dropped[:6]))}, which it did not before."
    if swap := swapped_figures(was.sequence, now.sequence):
        return f"showed {quote(swap[0])} where it now shows {quote(swap[1])}."
    if now.appeared and not (was.appeared or was.vanished) and was.step["action"] == "press":
        return f"now shows {quote(next(filter(None, now.new_texts), ''))}, where it showed nothing before."
    # In rearranged markup, only what the step itself sorted says anything about order.
    ordered = was.reordered if leeway.rearranged else was.texts
    orders = zip(_in_order(ordered, now.texts), _in_order(now.texts, ordered), strict=True)
    if first := next((new for old, new in orders if old != new), None):
        return f"now puts things in another order, from {quote(first)} on."
    return None


def _in_order(texts: list[str], others: list[str]) -> list[str]:
    """The texts that stand exactly once in both lists."""
    own, theirs = Counter(texts), Counter(others)
    return [text for text in texts if own[text] == theirs[text] == 1]

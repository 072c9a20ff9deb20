"""Uses a page step by step, and records what a person would see happen."""

import asyncio
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from uiproof.browser.cdp import Json
from uiproof.browser.tab import Tab
from uiproof.judge.compare.inventory import Inventory, Piece, take_inventory, words_in
from uiproof.judge.compare.survey import READING_MS

STEP_MS = 1000
WAIT_MS = 10_000
WAIT: Json = {"action": "wait", "target": {"label": "10 seconds"}}
MOST_INTERRUPTIONS = 4
# Each step reads the whole page, so a large page gets fewer.
MOST_STEPS, FEWEST_STEPS, ELEMENT_READINGS = 80, 8, 60_000
MOST_REPEATS = 30
MOST_LISTENING = 500
COUNTER_REPEATS = 6
KEYS = ("ArrowRight", "ArrowDown", "ArrowLeft", "ArrowUp", " ", "Enter", "Escape")
POINTER_EVENTS = ("click", "mousedown", "pointerdown", "pointerup", "touchstart", "touchend")


@dataclass
class Effect:
    """What followed one step."""

    step: Json
    taken: bool = True
    started_timer: bool = False
    sequence: list[str] = field(default_factory=list)
    words: Counter[str] = field(default_factory=Counter)
    appeared: Counter[str] = field(default_factory=Counter)
    vanished: Counter[str] = field(default_factory=Counter)
    new_texts: list[str] = field(default_factory=list)
    # Words in the document that do not show.
    unshown: Counter[str] = field(default_factory=Counter)
    texts: list[str] = field(default_factory=list)
    # If the step only sorted the texts: those that moved, in their new order.
    reordered: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # Something moved or changed its looks.
    repainted: bool = False
    error: str | None = None

    @property
    def visible(self) -> bool:
        return bool(self.appeared or self.vanished or self.notices or self.repainted)


class Player:
    """One loaded page, and everything that it has shown so far."""

    def __init__(self, tab: Tab) -> None:
        self.effects: list[Effect] = []
        self.first = self.reached = self._now = Inventory()
        # The controls that the page starts with.
        self.controls: list[Json] = []
        self._tab = tab
        self._dormant: dict[int, str | None] = {}
        self._marked: set[int] = set()
        self._hears_keys = False
        self._page_ms = READING_MS
        self._timers = 0

    async def begin(self) -> "Player":
        tab = self._tab
        await tab.reveal()
        await tab.advance_to(READING_MS)
        await tab.probe("stayOnPage")
        self._dormant = dict(await tab.probe("dormant"))
        await self._mark_listeners(handlers=True)
        self.controls = await tab.probe("listControls")
        self._timers = await tab.repeating_timers()
        self.first = self.reached = self._now = await take_inventory(tab, with_paint=True)
        return self

    @property
    def budget(self) -> int:
        return max(FEWEST_STEPS, min(MOST_STEPS, ELEMENT_READINGS // max(1, self.first.elements)))

    @property
    def uncovered(self) -> Inventory:
        """What the page showed at first, and what it then held back and has since shown: no result of the steps."""

        def held(piece: Piece) -> bool:
            data = self._dormant.get(piece.id)
            return data is not None and set(words_in(piece.seen)) <= set(words_in(data))

        things = {thing.id: thing for thing in self.reached.things if thing.id in self._dormant}
        return self.first.plus(filter(held, self.reached.pieces), things.values())

    async def explore(self, *, thorough: bool = False, until: Callable[[Inventory], bool] = lambda _: False) -> None:
        """Choose the steps. A thorough search tries every twin, and keeps on with a control that keeps showing more."""
        budget = self.budget * (1 + thorough)
        for round_number in (1, 2):
            repeats = 0
            while len(self.effects) < budget * round_number / 2 and not until(self.reached):
                known = set(self.reached.words())
                errors = self._tab.journal.error_count
                if not (step := await self._tab.probe("takeNextStep", round_number, thorough, repeats > 0)):
                    break
                await self._observe(step, errors)
                grew = any(not word.isdigit() for word in set(self.reached.words()) - known)
                if thorough:
                    repeats = repeats + 1 if grew and repeats < MOST_REPEATS and self._leads_on(step) else 0
                else:
                    # Twice running shows what accumulates; a counter is pressed on, to find its limit.
                    appeared = self.effects[-1].appeared if round_number == 2 and step["action"] == "press" else ()
                    most = COUNTER_REPEATS if appeared and all(word[0].isdigit() for word in appeared) else 1
                    repeats = repeats + 1 if appeared and repeats < most else 0
        if not thorough:
            await self._interrupt_timers()
        if self._hears_keys and not thorough:
            await self.replay([{"action": "key", "value": key, "target": {"label": key}} for key in KEYS])

    async def scroll_through(self) -> None:
        """Some content slides in as it is scrolled to, and out again on the way back."""
        tab = self._tab
        stops = await tab.probe("prepareReveal", True) if "scroll" in tab.journal.listens else None
        for stop in range(stops or 0):
            await tab.probe("scrollToStop", stop)
            self._page_ms += STEP_MS
            await tab.advance_to(self._page_ms)
            await tab.probe("nextFrame")
            now = await take_inventory(tab)
            self.reached = self.reached.plus(now.pieces, now.things)

    async def replay(self, steps: Sequence[Json]) -> None:
        for step in steps:
            errors = self._tab.journal.error_count
            await self._observe(step, errors, taken=await self._tab.probe("takeStep", step))

    async def _interrupt_timers(self) -> None:
        """If a control starts a timer, watch its rate, and see what each other control does to it while it runs."""
        presses = {repr(effect.step["target"]): effect for effect in self.effects if effect.step["action"] == "press"}
        starter = next((effect.step for effect in self.effects if effect.started_timer), None)
        if starter:
            others = [effect.step for effect in presses.values() if effect.step["target"] != starter["target"]]
            for other in others[-MOST_INTERRUPTIONS:] or [WAIT]:
                await self.replay([starter, WAIT, other, WAIT])
        elif await self._tab.repeating_timers():
            await self.replay([WAIT])

    def _leads_on(self, step: Json) -> bool:
        """Pressing again pages through a carousel or a table, but would only close a menu that has just opened."""
        effect = self.effects[-1]
        return step["action"] == "press" and (bool(effect.vanished) or "more" in step["target"]["label"].lower())

    async def _observe(self, step: Json, errors: int, *, taken: bool = True) -> None:
        tab, before = self._tab, self._now
        self._page_ms += WAIT_MS if step is WAIT else STEP_MS
        await tab.advance_to(self._page_ms)
        timers = self._timers
        self._timers, now, dormant, notices = await asyncio.gather(
            tab.repeating_timers(),
            take_inventory(tab, with_paint=True),
            tab.probe("dormant"),
            tab.probe("takeNotices", tab.journal.dialogs),
        )
        self._now = now
        if now != before or not self.effects:
            self.reached = self.reached.plus(now.pieces, now.things)
        if now.things != before.things:
            await self._mark_listeners()
        sequence = now.sequence()
        old_words, words = self.effects[-1].words if self.effects else before.words(), Counter(sequence)
        old_texts, texts = ([" ".join(piece.seen.split()) for piece in state.pieces] for state in (before, now))
        latest_error = next(reversed(tab.journal.errors.values()), None)
        self.effects.append(
            Effect(
                step,
                taken=taken,
                started_timer=self._timers > timers,
                sequence=sequence,
                words=words,
                appeared=words - old_words,
                vanished=old_words - words,
                new_texts=list(Counter(texts) - Counter(old_texts)),
                unshown=Counter(word for _, data in dormant for word in words_in(data or "")),
                texts=texts,
                reordered=[new for old, new in zip(old_texts, texts, strict=True) if old != new]
                if Counter(texts) == Counter(old_texts)
                else [],
                notices=notices,
                repainted=(now.paint, now.fingerprint) != (before.paint, before.fingerprint) or texts != old_texts,
                error=latest_error.text if latest_error and tab.journal.error_count > errors else None,
            )
        )
        tab.journal.dialogs.clear()

    async def _mark_listeners(self, *, handlers: bool = False) -> None:
        listeners = await self._tab.listeners(handlers=handlers)
        self._hears_keys |= any(listener["type"].startswith("key") for listener in listeners)
        digests: dict[int, int] = {}
        for each in listeners:
            if each["type"] in POINTER_EVENTS and (node := each.get("backendNodeId")):
                source = f"{each['type']} {each.get('handler', {}).get('description')!a}"
                digests[node] = zlib.crc32(source.encode(), digests.get(node, 0))
        if new := sorted(digests.keys() - self._marked)[:MOST_LISTENING]:
            await self._tab.probe_nodes("markListening", {node: digests[node] for node in new})
            self._marked.update(new)

"""Takes a scenario's steps in a tab, with a real pointer and real keys."""

import asyncio
from collections.abc import Awaitable, Callable

import msgspec

from uiproof.browser.cdp import Json
from uiproof.browser.tab import Tab
from uiproof.judge.scenarios import script
from uiproof.judge.scenarios.requests import Stage
from uiproof.judge.scenarios.script import Expect, ExpectAbsent, Interaction, Scenario, Staging, Step
from uiproof.rules import Finding, Rule, scenario_failed, scenario_proves_nothing
from uiproof.verdict import quote, shorten

# Page time. A step waits for what it needs in these strides, 5 seconds in all.
STRIDES_MS = (50, 150, 300, 500, 500, 500, 1000, 1000, 1000)
AFTER_STEP_MS = 20
KEY_CODES = dict(zip(script.KEYS, (13, 27, 9, 8, 46, 32, 37, 38, 39, 40, 36, 35), strict=True))


class _StepError(Exception):
    def __init__(self, what: str, element: Json | None = None, *, lists_controls: bool = False) -> None:
        super().__init__(what)
        self.element = element
        self.lists_controls = lists_controls


class Player:
    def __init__(self, tab: Tab, scenario: Scenario, address_of: Callable[[str], str]) -> None:
        self._tab = tab
        self._scenario = scenario
        self._address_of = address_of
        self._stage = Stage(tab)
        # Those that are still to come.
        self._expectations = [step for step in scenario.steps if isinstance(step, Expect)]
        self._changes_something = False

    async def play(self) -> tuple[Rule, Finding] | None:
        """What is wrong, if anything. The tab is left in the state that was reached."""
        tab, steps = self._tab, self._scenario.steps
        tab.journal.confirms = True
        tab.journal.most_navigations += len(steps)
        loaded = False
        for number, step in enumerate(steps, 1):
            if not loaded and not isinstance(step, Staging):
                tab.url, loaded = self._address_of(self._scenario.route), True
                await tab.load()
            try:
                await self._take(step)
            except _StepError as error:
                return scenario_failed.RULE, await self._failure(number, step, error)
        if self._stage.unused:
            message = f"{self._stage.unused[0]} met no request, so the scenario proves nothing."
            return scenario_proves_nothing.RULE, Finding(message, "The page must fetch that address.")
        if not self._changes_something and any(isinstance(step, Interaction) for step in steps):
            message = f"All that it expects, down to {steps[-1]}, held before its steps were taken."
            return scenario_proves_nothing.RULE, Finding(message, scenario_proves_nothing.RULE.suggestion)
        return None

    async def _take(self, step: Step) -> None:
        tab = self._tab
        if isinstance(step, Expect):
            del self._expectations[0]
            if not await self._until(lambda: self._holds(step)):
                raise _StepError("it is still shown" if isinstance(step, ExpectAbsent) else "it is not shown")
        elif isinstance(step, Staging):
            await self._stage.add(step)
        elif isinstance(step, script.RestoreRequests):
            self._stage.restore()
            await tab.advance_by(AFTER_STEP_MS)
        elif isinstance(step, script.Goto):
            tab.url = self._address_of(step.route)
            await tab.load()
        elif isinstance(step, script.Reload):
            await tab.reload()
        else:
            await self._interact(step)
            await tab.advance_by(AFTER_STEP_MS)

    async def _interact(self, step: Interaction) -> None:
        found = await self._find(step.target) if step.target else {}
        # One expectation that is still to come and does not hold yet is all the proof that is needed.
        for expectation in () if self._changes_something else reversed(self._expectations):
            if not await self._holds(expectation):
                self._changes_something = True
                break
        if isinstance(step, script.Fill | script.Select):
            outcome = await self._tab.probe(
                "prepareField", found["element"]["id"], step.value, isinstance(step, script.Select)
            )
            if outcome == "type":
                await (
                    self._tab.session.send("Input.insertText", text=step.value) if step.value else self._press("Delete")
                )
            elif outcome:
                raise _StepError(f"it {shorten(outcome, 300)}", found["element"])
        elif isinstance(step, script.Press):
            if found:
                await self._tab.probe("focusOn", found["element"]["id"])
            await self._press(step.key)
        elif not isinstance(step, script.Check) or found["checked"] != step.checked:
            send, at = self._tab.session.send, {"x": found["x"], "y": found["y"], "button": "left", "clickCount": 1}
            await asyncio.gather(
                *(send("Input.dispatchMouseEvent", type=kind, **at) for kind in ("mousePressed", "mouseReleased"))
            )

    async def _press(self, name: str) -> None:
        key = " " if name == "Space" else name
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        about = {
            "key": key,
            "code": name if name in KEY_CODES else "",
            "windowsVirtualKeyCode": KEY_CODES.get(name) or ord(name.upper()[0]),
        }
        await self._tab.session.send(
            "Input.dispatchKeyEvent", type="keyDown" if text else "rawKeyDown", text=text, **about
        )
        await self._tab.session.send("Input.dispatchKeyEvent", type="keyUp", **about)

    async def _find(self, target: script.Target) -> Json:
        found: Json = {}

        async def usable() -> bool:
            nonlocal found
            found = await self._tab.probe("findTarget", msgspec.to_builtins(target)) or {}
            return bool(found) and "problem" not in found

        if await self._until(usable):
            return found
        if found:
            raise _StepError(f"it {shorten(found['problem'], 100)}", found["element"])
        raise _StepError("there is none on screen", lists_controls=True)

    async def _holds(self, expectation: Expect) -> bool:
        (shown,) = await self._tab.probe("showsTexts", [msgspec.to_builtins(expectation)])
        return bool(shown != isinstance(expectation, ExpectAbsent))

    async def _until(self, condition: Callable[[], Awaitable[bool]]) -> bool:
        for stride in STRIDES_MS:
            if await condition():
                return True
            await self._tab.advance_by(stride)
        return await condition()

    async def _failure(self, number: int, step: Step, error: _StepError) -> Finding:
        screen = await self._tab.probe("screenFacts", step.within if isinstance(step, Expect) else None)
        seen = f"{'There it shows' if screen['inGroup'] else 'On screen'}: {quote(screen['text'], 300)}."
        if error.lists_controls:
            controls = shorten(", ".join(screen["controls"]), 400) or "none"
            seen = f"Controls: {controls}. On screen: {quote(screen['text'], 160)}."
        return Finding(
            f"Step {number} ({step}): {error}. {seen}",
            scenario_failed.RULE.suggestion,
            error.element or screen["element"],
            {"step": number, "on_screen": shorten(screen["text"], 1500)},
            key=str(number),
        )

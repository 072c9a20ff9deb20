"""The plan: what the app must show and do. Once it is accepted, nothing changes it."""

import re
from pathlib import Path
from typing import Annotated

import msgspec

from uiproof.judge.scenarios import script
from uiproof.judge.scenarios.script import Expect, ExpectAbsent, Interaction, RequiredPage, Scenario, Script, Words
from uiproof.verdict import quote, to_json
from uiproof.workspace.stored import read_json

Notes = Annotated[str, msgspec.Meta(max_length=6000)]


class PlannedPage(msgspec.Struct, forbid_unknown_fields=True):
    route: str
    purpose: Notes
    required_text: Annotated[list[Words], msgspec.Meta(min_length=1, max_length=40)]


class Plan(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    title: Words
    language: Annotated[
        str, msgspec.Meta(pattern=r"^[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*$", description="such as en or zh-CN")
    ]
    design: Notes = ""
    data: Notes = ""
    pages: Annotated[list[PlannedPage], msgspec.Meta(min_length=1, max_length=12)]
    scenarios: Annotated[list[Scenario], msgspec.Meta(min_length=1, max_length=40)]

    def script(self) -> Script:
        pages = [RequiredPage(page.route, page.required_text) for page in self.pages]
        return Script(routing="hash", pages=pages, scenarios=self.scenarios)

    def faults(self) -> list[str]:
        routes = [page.route for page in self.pages]
        found = self.script().faults()
        found += [
            f"The route {quote(each)} must be an address such as /items/1."
            for each in routes
            if not re.fullmatch(r"/[^\s:*#]*", each)
        ]
        found += ['One page must have the route "/".'] * ("/" not in routes)
        found += ["Two pages have the same route."] * (len(set(routes)) < len(routes))
        if not any(isinstance(step, Interaction) for scenario in self.scenarios for step in scenario.steps):
            found.append("At least one scenario must click, fill, select, check or press.")
        for scenario in self.scenarios:
            found += [f"In the scenario {quote(scenario.name)}, {fault}." for fault in self._faults_in(scenario)]
        return found

    def _faults_in(self, scenario: Scenario) -> list[str]:
        steps, found = scenario.steps, []
        visited = [scenario.route or "/", *(step.route for step in steps if isinstance(step, script.Goto))]
        found += [f"the route {quote(route)} must start with /" for route in visited if not route.startswith("/")]
        if scenario.state == "loading" and not any(
            isinstance(step, script.DelayRequest | Interaction) for step in steps
        ):
            found.append("a loading state needs delay_request to hold it")
        # Required text shows from the start, so no step can be what brings it about.
        required = {text.casefold() for page in self.pages if page.route == visited[0] for text in page.required_text}
        expected = [step for step in steps if isinstance(step, Expect)]
        known = all(
            not isinstance(each, ExpectAbsent) and not each.within and each.text.casefold() in required
            for each in expected
        )
        if (
            known
            and all(isinstance(step, Interaction | Expect) for step in steps)
            and len(expected) < len(steps) <= len(expected) + 1
        ):
            found.append("all that is expected is required text of its page, so the steps prove nothing")
        return found


class _PlanFile(Plan, kw_only=True):
    format_version: int = script.FORMAT_VERSION


def versioned(value: msgspec.Struct) -> str:
    return to_json({"format_version": script.FORMAT_VERSION, **msgspec.to_builtins(value)}) + "\n"


def load(file: Path) -> Plan:
    stored = read_json(file, _PlanFile, script.FORMAT_VERSION)
    plan = Plan(**{name: getattr(stored, name) for name in Plan.__struct_fields__})
    script.refuse(file, plan.faults())
    return plan

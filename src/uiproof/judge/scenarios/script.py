"""A scenario file: the text that each page must show, and the flows that must work."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from uiproof.errors import InputError
from uiproof.verdict import quote
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import read_json

FORMAT_VERSION = 1
KEYS = (
    "Enter",
    "Escape",
    "Tab",
    "Backspace",
    "Delete",
    "Space",
    "ArrowLeft",
    "ArrowUp",
    "ArrowRight",
    "ArrowDown",
    "Home",
    "End",
)
Words = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=300)]


class _Part(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Target(_Part):
    role: Words | None = None
    name: Words | None = None
    label: Words | None = None
    text: Words | None = None
    within: Words | None = None

    def __str__(self) -> str:
        kind = self.role or ("field" if self.label else "text" if self.text else "control")
        wanted = self.name or self.label or self.text
        return " ".join(filter(None, (kind, wanted and quote(wanted), self.within and f"within {quote(self.within)}")))


class _Step(_Part, tag_field="action"):
    def __str__(self) -> str:
        values = (getattr(self, name) for name in self.__struct_fields__)
        said = [
            quote(each) if isinstance(each, str) else str(each) for each in values if isinstance(each, str | Target)
        ]
        return " ".join([str(self.__struct_config__.tag), *said])


class Goto(_Step, tag="goto"):
    route: str


class Reload(_Step, tag="reload"):
    pass


class Click(_Step, tag="click"):
    target: Target


class Fill(_Step, tag="fill"):
    target: Target
    value: str


class Select(_Step, tag="select"):
    target: Target
    value: Words


class Check(_Step, tag="check"):
    target: Target
    checked: bool = True


class Press(_Step, tag="press"):
    key: str
    target: Target | None = None


class DelayRequest(_Step, tag="delay_request"):
    url: Words


class FailRequest(_Step, tag="fail_request"):
    url: Words


class RestoreRequests(_Step, tag="restore_requests"):
    pass


class Expect(_Step, tag="expect"):
    text: Words
    within: Words | None = None

    def __str__(self) -> str:
        return f"{self.__struct_config__.tag} {quote(self.text, 60)}" + (
            f" within {quote(self.within)}" if self.within else ""
        )


class ExpectAbsent(Expect, tag="expect_absent"):
    pass


Interaction = Click | Fill | Select | Check | Press
Staging = DelayRequest | FailRequest
Step = Goto | Reload | Interaction | Staging | RestoreRequests | Expect | ExpectAbsent


class Scenario(_Part, kw_only=True):
    name: Words
    # By default, the page that is checked.
    route: str = ""
    state: Literal["loading", "empty", "error", "success"] | None = None
    steps: Annotated[list[Step], msgspec.Meta(max_length=60)]

    def faults(self) -> Iterator[str]:
        if not self.steps or not isinstance(self.steps[-1], Expect):
            yield "it must end with expect or expect_absent"
        yield from filter(None, [route_fault(self.route)])
        for number, step in enumerate(self.steps, 1):
            target = getattr(step, "target", None)
            if target and not (target.role or target.name or target.label or target.text):
                yield f"the target of step {number} needs a role, a name, a label or a text"
            if isinstance(step, Press) and step.key not in KEYS and len(step.key) != 1:
                yield f"the key of step {number} must be one character, or one of {', '.join(KEYS)}"
            if isinstance(step, Goto) and (fault := route_fault(step.route)):
                yield fault


class RequiredPage(_Part):
    route: str
    required_text: Annotated[list[Words], msgspec.Meta(max_length=40)]


class Script(_Part, kw_only=True):
    format_version: int = FORMAT_VERSION
    # With "hash", the route /about is the address #/about.
    routing: Literal["path", "hash"] = "path"
    pages: Annotated[list[RequiredPage], msgspec.Meta(max_length=50)] = []
    scenarios: Annotated[list[Scenario], msgspec.Meta(max_length=200)] = []

    def faults(self) -> list[str]:
        names = [scenario.name for scenario in self.scenarios]
        found = [f"Two scenarios are named {quote(name)}." for name in dict.fromkeys(names) if names.count(name) > 1]
        found += [f"In the scenario {quote(each.name)}, {fault}." for each in self.scenarios for fault in each.faults()]
        found += [f"In the pages, {fault}." for page in self.pages if (fault := route_fault(page.route))]
        return found + ["There is no page and no scenario."] * (not self.pages and not self.scenarios)


def route_fault(route: str) -> str | None:
    leaves = (
        route.startswith("//") or "\\" in route or ":" in route.partition("/")[0].partition("#")[0].partition("?")[0]
    )
    return (
        f"the route {quote(route)} must lie within the site"
        if leaves or not route.isprintable() or route != route.strip()
        else None
    )


def load(file: Path) -> Script:
    script = read_json(file, Script, FORMAT_VERSION)
    refuse(file, script.faults())
    return script


def refuse(file: Path, faults: list[str]) -> None:
    if faults:
        raise InputError(f"{display_name(file)}: {' '.join(faults[:3])}")

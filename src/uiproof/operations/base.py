"""What an operation is, and what it may ask of the interface that runs it.

These modules are read to build the command line, so each imports its workflow only when it runs.
"""

import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol

import msgspec

from uiproof.reports import Tally
from uiproof.schemas import snake_case
from uiproof.verdict import Report
from uiproof.workspace.fence import Fence

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.judge.inspection import Judged
    from uiproof.operations.session import Session


class Host:
    """The interface. This one shows nothing and confines nothing."""

    fence = Fence()
    wants_pictures = False

    def stage(self, label: str, total: int) -> Callable[[], object]:
        """Returns the function to call after each page."""
        return lambda: None

    def began(self, run_id: str) -> None:
        """The work has a run's folder now."""

    def serving(self, url: str) -> None:
        self.say(f"Preview: {url} (Ctrl-C ends it)")

    def progressed(self, label: str, tally: Tally) -> None:
        """A queued stage, about twice a second."""

    def judged(self, page: "Judged") -> None:
        """A page's verdict, with its pictures if they are wanted."""

    def patched(self, patch: bytes) -> None:
        """The patch that was asked for in place of changes, in the files' own encodings."""

    def note(self, text: str) -> None:
        """What is being done now."""

    def say(self, text: str) -> None:
        """A remark that is no part of the result."""


class Result(Protocol):
    @property
    def status(self) -> str: ...

    def text(self) -> str: ...

    def to_json(self) -> str: ...


class Operation(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A subclass gives the operation's name, its summary (the docstring's first line) and its arguments."""

    # Whether it passes each page to `Host.judged`.
    shows_pages: ClassVar[bool] = False
    # The settings that its command takes as flags.
    flags: ClassVar[tuple[str, ...]] = (
        "viewports",
        "root",
        "offline",
        "profile",
        "dark",
        "locale",
        "timeout",
        "jobs",
        "browser",
    )
    # Its command, where that is not its name.
    command: ClassVar[str] = ""
    for_agents: ClassVar[bool] = True
    for_people: ClassVar[bool] = True
    # The file that marks the kind of project that it works on. Without one, MCP does not list it.
    needs: ClassVar[str] = ""
    read_only: ClassVar[bool] = False

    async def run(self, judge: "Judge", host: Host) -> Result:
        raise NotImplementedError

    @classmethod
    def tool_name(cls) -> str:
        return snake_case(cls.__name__)

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def parameters(cls) -> list["Parameter"]:
        found = []
        for field in msgspec.structs.fields(cls):
            kind, meta = typing.get_args(field.type)
            found.append(Parameter(field.name, kind, field.required, meta.description, **meta.extra))
        return found


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any
    required: bool
    description: str
    metavar: str | None = None
    positional: bool = False
    # A model may not set it, so MCP does not offer it.
    users_own: bool = False
    # On the command line: its flag, where that is not its name, and whether the flag names a file that holds the value.
    flag: str | None = None
    in_file: bool = False
    # It names files, so a run's journal keeps it as a relative path.
    is_path: bool = False


def about(description: str, metavar: str | None = None, **traits: bool | str) -> msgspec.Meta:
    return msgspec.Meta(description=description, extra={"metavar": metavar, **traits})


Routes = Annotated[
    tuple[str, ...], about("only this route of an app, such as /about; may be repeated", "PATH", flag="route")
]
ModelName = Annotated[str | None, about("PROVIDER:NAME, codex, caller or replay:FILE", "MODEL", users_own=True)]
BaseUrl = Annotated[str | None, about("the model's endpoint, if it is not the provider's own", "URL", users_own=True)]
Workers = Annotated[
    int | None, about("use the queue, with this many pages at a time on each machine", "N", users_own=True)
]
Budget = Annotated[int | None, about("pause once the whole batch has used this many tokens", "TOKENS", users_own=True)]
DatabaseUrl = Annotated[
    str | None, about("keep the queue in this PostgreSQL, for other machines to join", "URL", users_own=True)
]
RemoteOnly = Annotated[bool, about("leave all pages to those machines", users_own=True)]


class Journalled(Operation):
    """One that can be resumed. If it may use a model, it has `model` and `base_url`."""

    async def proceed(self, judge: "Judge", host: Host, session: "Session") -> Report:
        """Does the work, or what the journal says is left of it."""
        raise NotImplementedError

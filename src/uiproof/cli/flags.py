"""Each command's flags. Those of the operations come from the operations' own fields."""

import argparse
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from uiproof.cli.formats import FORMATS
from uiproof.cli.main import AGENTS
from uiproof.operations import OPERATIONS, Check, Fix, Operation
from uiproof.operations.base import Parameter
from uiproof.reports import Call

GROUPS = {"component project": "projects, whose pages use the components", "component page": "a project's pages"}
SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "viewports": ("judge on this screen only; may be repeated", {"action": "append", "metavar": "WxH"}),
    "root": ("the folder to serve as /", {"metavar": "DIR"}),
    "offline": ("let no request leave", {"action": argparse.BooleanOptionalAction}),
    "profile": (
        "strict makes warnings errors, and goes down to 320px; app adds the rules for a finished app",
        {"choices": ("default", "strict", "app")},
    ),
    "dark": ("as a reader who prefers a dark colour scheme", {"action": argparse.BooleanOptionalAction}),
    "locale": ("as a reader of this language, such as zh-CN", {"metavar": "TAG"}),
    "storage_state": ("log in with the cookies and storage that Playwright saved", {"metavar": "FILE"}),
    "headers": (
        "send 'NAME: VALUE' to the target's origin; may be repeated",
        {"action": "append", "metavar": "HEADER"},
    ),
    "timeout": ("how long a page may take to come to rest (12)", {"type": float, "metavar": "SECONDS"}),
    "jobs": ("pages at a time (one a core, at most 8)", {"type": int, "metavar": "N"}),
    "browser": ("the Chromium-based browser to use", {"metavar": "PATH"}),
    "workspace": ("the component workspace; by default the nearest at or above this folder", {"metavar": "DIR"}),
}


def add_command(commands: "argparse._SubParsersAction[Any]", words: str, summary: str) -> None:
    """`words` are those that lead to it, such as "component page create"."""
    name = words.rpartition(" ")[2]
    operations = {kind.command or key: kind for key, kind in OPERATIONS.items() if kind.for_people}
    operation = operations.get(words)
    description = operation.summary() if operation else f"{summary[0].upper()}{summary[1:]}."
    parser = commands.add_parser(name, help=summary, description=description)
    if operation:
        _add_operation(parser, operation)
    elif below := [each.removeprefix(f"{words} ") for each in operations if each.startswith(f"{words} ")]:
        group = parser.add_subparsers(metavar="COMMAND", required=True)
        for inner in dict.fromkeys(f"{words} {each.partition(' ')[0]}" for each in below):
            said = GROUPS.get(inner) or operations[inner].summary()
            add_command(group, inner, said[0].lower() + said[1:].removesuffix("."))
    else:
        parser.set_defaults(module=name)
        _add_own_flags(parser, name)


def _add_operation(parser: argparse.ArgumentParser, operation: type[Operation]) -> None:
    parser.set_defaults(module="operate", operation=operation)
    _add_format(parser, FORMATS * operation.shows_pages)
    for parameter in operation.parameters():
        _add_parameter(parser, parameter)
    _add_settings(parser, operation.flags)
    if operation is Check:
        parser.add_argument("--watch", action="store_true", help="stay, and judge a page again when its files change")
    if operation.shows_pages:
        parser.add_argument("--report", metavar="DIR", help="write an HTML report with screenshots to DIR/index.html")


def _add_own_flags(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    if name not in ("mcp", "studio", "hook", "worker"):
        _add_format(parser)
    match name:
        case "mcp":
            add("--http", type=int, metavar="PORT", help="serve on 127.0.0.1 with a token; 0 picks a free port")
            for parameter in Fix.parameters():
                if parameter.users_own and parameter.name != "remote_only":
                    _add_parameter(parser, parameter)
            _add_settings(parser, SETTINGS)
        case "studio":
            add("--port", type=int, default=0, metavar="N", help="by default a free one")
            _add_settings(parser, SETTINGS)
        case "init":
            add("--agent", choices=AGENTS, required=True, help="the agent to set up in this folder")
        case "hook":
            add("agent", choices=AGENTS)
        case "trust":
            add("--revoke", action="store_true", help="take the agreement back")
        case "worker":
            add("--database-url", metavar="URL", help="the PostgreSQL that holds the queue")
            add("--model", help="ask this model, whichever a batch names")
            add("--base-url", metavar="URL", help="the model's endpoint, as this machine reaches it")
            add("--serving", nargs=2, help=argparse.SUPPRESS)
            _add_settings(parser, ["offline", "jobs", "browser"])
        case "cancel":
            add("run", nargs="?", metavar="RUN", help="by default the latest")
            add("--database-url", metavar="URL", help="needed if its queue is there and nobody works on the run")
        case "undo":
            add("run", nargs="?", metavar="RUN", help="a run's id; by default the latest that can be undone")
        case "runs":
            add("run", nargs="?", metavar="RUN", help="the run to show")
            add("--prune", type=int, metavar="KEEP", help="remove all but the newest KEEP runs")
        case "explain":
            add("code", nargs="?", metavar="CODE", help="such as PAGE_OVERFLOW")
        case "doctor":
            _add_settings(parser, ["browser"])


def _add_format(parser: argparse.ArgumentParser, more: tuple[str, ...] = ()) -> None:
    parser.add_argument("--format", choices=("text", "json", *more), default="text", help="how to print the result")


def _add_parameter(parser: argparse.ArgumentParser, parameter: Parameter) -> None:
    kind, name = parameter.kind, parameter.name
    flag = f"--{parameter.flag or name.replace('_', '-')}"
    options: dict[str, Any] = {"help": parameter.description, "metavar": parameter.metavar}
    options |= {"type": int} if kind in (int, int | None) else {"action": "append"} if kind == tuple[str, ...] else {}
    literal = next((each for each in (kind, *get_args(kind)) if get_origin(each) is Literal), None)
    options |= {"choices": get_args(literal)} if literal else {}
    if parameter.in_file:
        options["help"] += "; - is stdin"
    if kind == tuple[Call, ...]:
        options["help"] += ", as JSON; by default stdin"
        parser.add_argument(name, nargs="?", **options)
    elif parameter.positional:
        parser.add_argument(name, nargs="+" if kind == list[str] else None if parameter.required else "?", **options)
    elif kind is bool:
        parser.add_argument(flag, action="store_true", help=parameter.description)
    else:
        parser.add_argument(flag, dest=name, required=parameter.required, **options)


def _add_settings(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        summary, options = SETTINGS[name]
        flag = name.removesuffix("s") if options.get("action") == "append" else name.replace("_", "-")
        parser.add_argument(f"--{flag}", dest=name, help=summary, **options)

"""The commands and their flags. Those of the operations come from the operations' own fields."""

import argparse
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from uiproof import __version__
from uiproof.cli.formats import FORMATS
from uiproof.cli.main import AGENTS
from uiproof.operations import OPERATIONS, Check, Fix
from uiproof.operations.base import Parameter
from uiproof.reports import Call

GROUPS = {
    "component": "write Vue components through a gate, and check them",
    "design": "turn design images into UI trees and working pages",
    "component project": "projects, whose pages use the components",
    "component page": "a project's pages",
}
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
PLAIN_FORMATS = ("text", "json")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="uiproof",
        description="A real browser decides whether a frontend is done, and names the line at fault.",
        epilog="Exit codes: 0 passed, 1 failed, 2 bad input, 3 unavailable, 4 waiting for an answer.",
    )
    parser.add_argument("--version", action="version", version=f"uiproof {__version__}")
    groups = {"": parser.add_subparsers(metavar="COMMAND", required=True)}

    def command(words: str, summary: str, formats: tuple[str, ...] = PLAIN_FORMATS) -> argparse.ArgumentParser:
        group, _, name = words.rpartition(" ")
        if group not in groups:
            groups[group] = command(group, GROUPS[group], formats=()).add_subparsers(metavar="COMMAND", required=True)
        added: argparse.ArgumentParser = groups[group].add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        added.set_defaults(module=name)
        if formats:
            added.add_argument("--format", choices=formats, default="text", help="how to print the result")
        return added

    for name, operation in (each for each in OPERATIONS.items() if each[1].for_people):
        summary = operation.summary()[0].lower() + operation.summary()[1:-1]
        added = command(operation.command or name, summary, PLAIN_FORMATS + FORMATS * operation.shows_pages)
        added.set_defaults(module="operate", operation=operation)
        for parameter in operation.parameters():
            _add_parameter(added, parameter)
        _add_settings(added, operation.flags)
        if operation is Check:
            added.add_argument(
                "--watch", action="store_true", help="stay, and judge a page again when its files change"
            )
        if operation.shows_pages:
            added.add_argument(
                "--report", metavar="DIR", help="write an HTML report with screenshots to DIR/index.html"
            )

    mcp = command("mcp", "offer the operations to a coding agent", formats=())
    mcp.add_argument("--http", type=int, metavar="PORT", help="serve on 127.0.0.1 with a token; 0 picks a free port")
    for parameter in Fix.parameters():
        if parameter.users_own and parameter.name != "remote_only":
            _add_parameter(mcp, parameter)
    _add_settings(mcp, SETTINGS)

    studio = command("studio", "see and steer every workflow in your browser", formats=())
    studio.add_argument("--port", type=int, default=0, metavar="N", help="by default a free one")
    _add_settings(studio, SETTINGS)

    init = command("init", "put the gate into a coding agent: its stop hook, the MCP server and a skill")
    init.add_argument("--agent", choices=AGENTS, required=True, help="the agent to set up in this folder")

    hook = command("hook", "answer a coding agent's start or stop event, which comes on stdin", formats=())
    hook.add_argument("agent", choices=AGENTS)

    trust = command("trust", "agree to the model, endpoint and start command that uiproof.toml names")
    trust.add_argument("--revoke", action="store_true", help="take the agreement back")

    worker = command("worker", "do the jobs of batches that others have submitted", formats=())
    worker.add_argument("--database-url", metavar="URL", help="the PostgreSQL that holds the queue")
    worker.add_argument("--model", help="ask this model, whichever a batch names")
    worker.add_argument("--base-url", metavar="URL", help="the model's endpoint, as this machine reaches it")
    worker.add_argument("--serving", nargs=2, help=argparse.SUPPRESS)
    _add_settings(worker, ["offline", "jobs", "browser"])

    cancel = command("cancel", "end a run that is under way, waits or was broken off")
    cancel.add_argument("run", nargs="?", metavar="RUN", help="by default the latest")
    cancel.add_argument(
        "--database-url", metavar="URL", help="needed if its queue is there and nobody works on the run"
    )

    undo = command("undo", "restore the files that a run changed")
    undo.add_argument("run", nargs="?", metavar="RUN", help="a run's id; by default the latest that can be undone")

    runs = command("runs", "list past runs, show one, or remove old ones")
    runs.add_argument("run", nargs="?", metavar="RUN", help="the run to show")
    runs.add_argument("--prune", type=int, metavar="KEEP", help="remove all but the newest KEEP runs")

    explain = command("explain", "describe a rule, or list them all")
    explain.add_argument("code", nargs="?", metavar="CODE", help="such as PAGE_OVERFLOW")

    doctor = command("doctor", "show which browser was found, and try it")
    _add_settings(doctor, ["browser"])
    return parser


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

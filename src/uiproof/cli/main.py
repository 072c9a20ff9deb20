"""Parses the command line. Each command's module is imported only when it runs."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from uiproof import __version__
from uiproof.errors import InputError
from uiproof.operations import OPERATIONS, Fix
from uiproof.operations.base import Parameter
from uiproof.verdict import Call

EXIT_CODES = {"passed": 0, "passed_with_warnings": 0, "failed": 1, "unavailable": 3, "waiting": 4}
BAD_INPUT, INTERRUPTED = 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="uiproof",
        description="A real browser decides whether a frontend is done, and names the line at fault.",
        epilog="Exit codes: 0 passed, 1 failed, 2 bad input, 3 unavailable, 4 waiting for an answer.",
    )
    parser.add_argument("--version", action="version", version=f"uiproof {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str, *, reports: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(module=name)
        if reports:
            added.add_argument("--format", choices=("text", "json"), default="text", help="how to print the result")
        return added

    for name, operation in OPERATIONS.items():
        added = command(name, operation.summary()[0].lower() + operation.summary()[1:-1])
        added.set_defaults(module="operate")
        for parameter in operation.parameters():
            _add_parameter(added, parameter)
        if not operation.continues:
            _add_judging_options(added)
        if operation.shows_pages:
            added.add_argument(
                "--report", metavar="DIR", help="write an HTML report with screenshots to DIR/index.html"
            )

    mcp = command("mcp", "offer check, compare and fix to a coding agent", reports=False)
    mcp.add_argument("--http", type=int, metavar="PORT", help="serve on 127.0.0.1 with a token; 0 picks a free port")
    for parameter in Fix.parameters():
        if parameter.users_own:
            _add_parameter(mcp, parameter)
    _add_judging_options(mcp)

    trust = command("trust", "agree to the model and endpoint that uiproof.toml names")
    trust.add_argument("--revoke", action="store_true", help="take the agreement back")

    undo = command("undo", "restore the files that a run changed")
    undo.add_argument("run", nargs="?", metavar="RUN", help="a run's id; by default the latest that can be undone")

    runs = command("runs", "list past runs, show one, or remove old ones")
    runs.add_argument("run", nargs="?", metavar="RUN", help="the run to show")
    runs.add_argument("--prune", type=int, metavar="KEEP", help="remove all but the newest KEEP runs")

    explain = command("explain", "describe a rule, or list them all")
    explain.add_argument("code", nargs="?", metavar="CODE", help="such as PAGE_OVERFLOW")

    doctor = command("doctor", "show which browser was found, and try it")
    doctor.add_argument("--browser", metavar="PATH", help="the Chromium-based browser to use")
    return parser


def _add_parameter(parser: argparse.ArgumentParser, parameter: Parameter) -> None:
    kind, name = parameter.kind, parameter.name
    options: dict[str, Any] = {"help": parameter.description, "metavar": parameter.metavar}
    if kind == tuple[Call, ...]:
        options["help"] += ", as JSON; by default stdin"
        parser.add_argument(name, nargs="?", **options)
    elif parameter.positional:
        parser.add_argument(name, nargs="+" if kind == list[str] else None if parameter.required else "?", **options)
    elif kind is bool:
        parser.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=parameter.description)
    else:
        options |= {"action": "append"} if kind == tuple[str, ...] else {"type": int} if kind == int | None else {}
        parser.add_argument(f"--{name.replace('_', '-')}", **options)


def _add_judging_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--viewport",
        action="append",
        dest="viewports",
        metavar="WxH",
        help="judge on this screen only; may be repeated",
    )
    add("--root", metavar="DIR", help="the folder to serve as /")
    add("--offline", action=argparse.BooleanOptionalAction, help="let no request leave")
    add("--profile", choices=("default", "strict"), help="strict makes warnings errors, and goes down to 320px")
    add("--timeout", type=float, metavar="SECONDS", help="how long a page may take to come to rest (12)")
    add("--jobs", type=int, metavar="N", help="pages at a time (one a core, at most 8)")
    add("--browser", metavar="PATH", help="the Chromium-based browser to use")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        code: int = importlib.import_module(f"uiproof.cli.{arguments.module}").run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"uiproof: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("uiproof: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_CODES["failed"]
    except OSError as error:
        print(f"uiproof: {error}", file=sys.stderr)
        return EXIT_CODES["unavailable"]
    return code

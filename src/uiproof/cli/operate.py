"""Runs any operation from the command line, and prints its result."""

import asyncio
import contextlib
import signal
import sys
import time
import typing
from argparse import Namespace
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from types import FrameType

import msgspec

from uiproof.cli import formats
from uiproof.cli.main import EXIT_CODES
from uiproof.cli.progress import progress, tallies
from uiproof.cli.terminal import paint, print_report, print_run_report, print_verdict
from uiproof.components import DETAIL_HINT
from uiproof.errors import InputError
from uiproof.judge.checker import Judge
from uiproof.judge.inspection import Judged
from uiproof.operations import Check, Host, Operation
from uiproof.operations.base import Parameter, Result
from uiproof.reports import Call, RunReport, Tally
from uiproof.runs.report import HtmlReport
from uiproof.settings import JUDGING
from uiproof.verdict import Report
from uiproof.workspace.snapshot import display_name, read_given
from uiproof.workspace.stored import reading, text_in


class Terminal(Host):
    def __init__(self, report_folder: str | None) -> None:
        self.wants_pictures = bool(report_folder)
        self.html: HtmlReport | None = None
        self.patch: bytes | None = None
        self.bar = contextlib.ExitStack()
        self._report_folder = report_folder
        self._tallies: Callable[[str, Tally], None] | None = None

    def stage(self, label: str, total: int) -> Callable[[], object]:
        # Only now is the input known to be sound, so bad input leaves no folder behind.
        self.html = self.html or (HtmlReport(Path(self._report_folder)) if self._report_folder else None)
        self.bar.close()
        self._tallies = None
        return self.bar.enter_context(progress(label, total))

    def progressed(self, label: str, tally: Tally) -> None:
        self._tallies = self._tallies or self.bar.enter_context(tallies())
        self._tallies(label, tally)

    def judged(self, page: Judged) -> None:
        if self.html:
            self.html.add(page.verdict, page.pictures)

    def patched(self, patch: bytes) -> None:
        self.patch = patch

    def note(self, text: str) -> None:
        if sys.stderr.isatty():
            self.say(f"{text}...")

    def say(self, text: str) -> None:
        print(text, file=sys.stderr)


def judge_for(arguments: Namespace) -> Judge:
    return Judge(**{name: getattr(arguments, name, None) for name in JUDGING})


def run(arguments: Namespace) -> int:
    operation, terminal = _operation_of(arguments), Terminal(getattr(arguments, "report", None))

    async def work() -> Result:
        with terminal.bar:
            async with judge_for(arguments) as judge:
                if isinstance(operation, Check) and arguments.watch:
                    await _watch(operation.watch(judge, terminal), arguments.format)
                return await operation.run(judge, terminal)

    signal.signal(signal.SIGTERM, _interrupt)
    report, as_text = asyncio.run(work()), arguments.format == "text"
    if arguments.format == "json":
        print(report.to_json())
    elif isinstance(report, Report) and not as_text:
        print(formats.render(arguments.format, report))
    elif isinstance(report, RunReport):
        sys.stdout.buffer.write(terminal.patch or b"")
        with contextlib.redirect_stdout(sys.stdout if terminal.patch is None else sys.stderr):
            print_run_report(report)
    elif isinstance(report, Report):
        print_report(report)
    else:
        print(report.text().replace(DETAIL_HINT, "Next: for details, run `uiproof component validate` with --detail."))
    if terminal.html and isinstance(report, Report):
        print(f"Report: {display_name(terminal.html.finish(report))}", file=sys.stdout if as_text else sys.stderr)
    return EXIT_CODES[report.status]


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Ends as Ctrl-C does, with all cleared up. A background job ignores that signal, and so has no handler for it."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


async def _watch(reports: AsyncIterator[Report], form: str) -> None:
    if form != "text":
        raise InputError("--watch prints text only.")
    async for report in reports:
        shown: set[object] = set()
        for verdict in report.results:
            print_verdict(verdict, shown)
        print(f"{time.strftime('%X')} {paint(report.summary, report.status)}. Watching; Ctrl-C stops.", flush=True)


def _operation_of(arguments: Namespace) -> Operation:
    kind: type[Operation] = arguments.operation
    values = {}
    for parameter in kind.parameters():
        value = getattr(arguments, parameter.name)
        if parameter.kind == tuple[Call, ...]:
            value = () if arguments.give_up and value is None else _calls_in(value)
        elif parameter.in_file and value is not None:
            value = _held_in(value, parameter)
        if value is not None:
            values[parameter.name] = tuple(value) if parameter.kind == tuple[str, ...] else value
    return kind(**values)


def _held_in(name: str, parameter: Parameter) -> object:
    """A file's text; or for a list, the JSON that it holds."""
    with reading(name):
        text = text_in(read_given(None if name == "-" else Path(name)))
        return msgspec.json.decode(text, type=parameter.kind) if typing.get_origin(parameter.kind) is tuple else text


def _calls_in(given: str | None) -> tuple[Call, ...]:
    if given is None and sys.stdin.isatty():
        raise InputError("Give the calls as an argument or on stdin.")
    try:
        text = text_in(read_given(None)) if given in (None, "-") else str(given)
        calls = msgspec.json.decode(text, type=tuple[Call, ...] | Call)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        shape = '[{"tool": NAME, "arguments": {...}}, ...]'
        raise InputError(f"The calls must be JSON of the form {shape}. {error}. Nothing was run.") from None
    return calls if isinstance(calls, tuple) else (calls,)

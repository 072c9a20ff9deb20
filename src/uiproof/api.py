"""The public operations: on a warm browser through `Checker`, or as plain functions with a browser each."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import msgspec

from uiproof import operations
from uiproof.errors import InputError
from uiproof.judge.checker import Judge, Location
from uiproof.operations import Host
from uiproof.reports import BuildReport, FixReport, RunReport
from uiproof.settings import JUDGING
from uiproof.verdict import Comparison, Report, Verdict, combine, extend, overall_grade

T = TypeVar("T")
Calls = Iterable[Mapping[str, Any]]


class Checker(Judge):
    """Keeps a browser warm between operations. Options left out come from UIPROOF_* variables, then uiproof.toml."""

    async def check(
        self,
        target: Location,
        *,
        routes: Sequence[str] = (),
        scenarios: Location | None = None,
        baseline: Location | None = None,
    ) -> Verdict:
        """The verdict on a file or a URL; for a folder, one verdict on all of its pages."""
        name = os.fspath(target)
        report: Report = await self.run("check", targets=[name], routes=routes, scenarios=scenarios, baseline=baseline)
        return combine(report, name) if os.path.isdir(name) or len(report.results) > 1 else report.results[0]  # noqa: PTH112

    async def check_all(self, targets: Iterable[Location]) -> Report:
        """A verdict for each page."""
        return await operations.Check(targets=[os.fspath(target) for target in targets]).run(self, Host())

    async def compare(self, before: Location, after: Location) -> Comparison:
        """The verdict on a change from one file or folder to another."""
        report = await operations.Compare(before=os.fspath(before), after=os.fspath(after)).run(self, Host())
        results = cast(list[Comparison], report.results)
        if not os.path.isdir(after):  # noqa: PTH112
            return results[0]
        errors_before = sum(each.errors_before for each in results)
        whole = combine(report, os.fspath(after))
        return extend(whole, Comparison, grade=overall_grade(results), errors_before=errors_before)

    async def fix(self, *targets: Location, **arguments: Any) -> FixReport:
        """Repair files or folders. The arguments are the flags of `uiproof fix`, such as `diff`, `model` and `task`."""
        fix = _built(operations.Fix, targets=[], **arguments)
        fix.targets = [os.fspath(target) for target in targets]
        return await fix.run(self, Host())

    async def build(self, brief: Location, out: Location, **arguments: Any) -> BuildReport:
        """Build an app. The arguments are the flags of `uiproof build`, such as `model` and `references`."""
        references = [os.fspath(each) for each in arguments.pop("references", ())]
        return cast(BuildReport, await self.run("build", brief=brief, out=out, references=references, **arguments))

    async def answer(self, request: str, calls: Calls = (), *, give_up: str | None = None) -> RunReport:
        """Answer a report's `request`, by its id, with calls such as `{"tool": ..., "arguments": {...}}`."""
        return cast(RunReport, await self.run("answer", request=request, calls=list(calls), give_up=give_up))

    async def resume(self, run: str | None = None, **arguments: Any) -> RunReport:
        """Go on with a run. The arguments are the flags of `uiproof resume`."""
        return cast(RunReport, await self.run("resume", run_id=run, **arguments))

    async def run(self, operation: str, /, **arguments: Any) -> Any:
        """Any operation by its name, such as "create_component", with the arguments that its tool takes."""
        if operation not in operations.OPERATIONS:
            raise InputError(f"There is no operation {operation!r}. There are: {', '.join(operations.OPERATIONS)}.")
        plain = {name: os.fspath(each) if isinstance(each, os.PathLike) else each for name, each in arguments.items()}
        return await _built(operations.OPERATIONS[operation], **plain).run(self, Host())


def run(operation: str, /, **arguments: Any) -> Any:
    """Any operation by its name. The arguments are its own, and the options of `Checker`."""
    options = {name: arguments.pop(name) for name in JUDGING if name in arguments}
    return _once(lambda checker: checker.run(operation, **arguments), options)


def check(
    target: Location,
    *,
    routes: Sequence[str] = (),
    scenarios: Location | None = None,
    baseline: Location | None = None,
    **options: Any,
) -> Verdict:
    """Judge a file, a folder or a URL. The options are those of `Checker`."""
    return _once(lambda checker: checker.check(target, routes=routes, scenarios=scenarios, baseline=baseline), options)


def compare(before: Location, after: Location, **options: Any) -> Comparison:
    """Judge the change from one file or folder to another."""
    return _once(lambda checker: checker.compare(before, after), options)


def fix(*targets: Location, **options: Any) -> FixReport:
    """Repair files or folders. The options are those of `Checker` and of `Checker.fix`."""
    arguments = {name: options.pop(name) for name in operations.Fix.__struct_fields__ if name in options}
    return _once(lambda checker: checker.fix(*targets, **arguments), options)


def build(brief: Location, out: Location, **options: Any) -> BuildReport:
    """Build an app from a brief, which is text or a file. The options are those of `Checker` and `Checker.build`."""
    arguments = {name: options.pop(name) for name in operations.Build.__struct_fields__ if name in options}
    return _once(lambda checker: checker.build(brief, out, **arguments), options)


def answer(request: str, calls: Calls = (), *, give_up: str | None = None) -> RunReport:
    """Answer the request that a run with `model="caller"` waits on."""
    return _once(lambda checker: checker.answer(request, calls, give_up=give_up), {})


def resume(run: str | None = None, **arguments: Any) -> RunReport:
    """Go on with a run that waits or was broken off; by default the latest."""
    return _once(lambda checker: checker.resume(run, **arguments), {})


def _built(kind: type[T], /, **arguments: object) -> T:
    try:
        return msgspec.convert(arguments, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"Bad argument: {error}") from None


def _once(operation: Callable[[Checker], Awaitable[T]], options: dict[str, Any]) -> T:
    async def work() -> T:
        async with Checker(**options) as checker:
            return await operation(checker)

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook, or a test that uses Playwright, already has a loop on this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work()).result()
    return asyncio.run(work())

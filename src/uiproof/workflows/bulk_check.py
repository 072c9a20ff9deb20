"""`check` as durable jobs."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec

from uiproof.judge import profiles
from uiproof.judge.inspection import Inspection, Judged
from uiproof.reports import Tally
from uiproof.runs.journal import Journal
from uiproof.verdict import Picture, Target, Verdict, conclude
from uiproof.workflows.jobs.dispatch import Dispatch, Stage
from uiproof.workflows.jobs.job import FORMAT_VERSION, Job, Result
from uiproof.workspace.targets import LocalPage

if TYPE_CHECKING:
    from uiproof.workflows.jobs.unpacking import Desk

PAGES, CHECKED = "pages", "checked "


class _Pages(msgspec.Struct):
    names: list[str]
    pictures: bool


class _Checked(msgspec.Struct):
    verdict: Verdict
    # Each with the name of its image in the journal.
    pictures: list[tuple[Picture, str]]


async def check_page(desk: "Desk") -> Result:
    async with desk.turns:
        judged = await Inspection(desk.bench, desk.page, pictures=desk.job.pictures).run()
    return Result(verdict=judged.verdict, pictures=judged.pictures)


async def check_all(
    dispatch: Dispatch,
    journal: Journal,
    pages: Sequence[LocalPage],
    each: Callable[[Judged], object],
    *,
    pictures: bool,
) -> list[Verdict]:
    """`each` is told of every page at the end, those of before a resume too."""
    if PAGES not in journal:
        journal.record(PAGES, _Pages([page.name for page in pages], pictures))
    wanted = journal.read(PAGES, _Pages)
    numbers = {name: number for number, name in enumerate(wanted.names, 1)}
    pages = [page for page in pages if page.name in numbers]

    def receive(page: LocalPage, result: Result) -> bool:
        verdict = result.verdict
        if verdict is None:
            found = [result.failure] if result.failure else []
            verdict = conclude(Target("page", page.name), profiles.VERSION, found, unavailable=True)
        kept = [
            (msgspec.structs.replace(each, image=b""), journal.keep_bytes(each.image, ".jpg"))
            for each in result.pictures
        ]
        journal.record(CHECKED + page.name, _Checked(verdict, kept))
        return verdict.valid

    def make(page: LocalPage) -> Job:
        return Job(format_version=FORMAT_VERSION, kind="check", number=numbers[page.name], pictures=wanted.pictures)

    earlier = [journal.read(step, _Checked).verdict.valid for step in journal.steps(CHECKED)]
    left = [page for page in pages if CHECKED + page.name not in journal]
    await dispatch.run(Stage("check", "Judging", left, make, receive, Tally(sum(earlier), len(earlier) - sum(earlier))))
    verdicts = []
    for checked in (journal.read(CHECKED + name, _Checked) for name in wanted.names if CHECKED + name in journal):
        shown = [msgspec.structs.replace(picture, image=journal.read_bytes(name)) for picture, name in checked.pictures]
        each(Judged(checked.verdict, shown))
        verdicts.append(checked.verdict)
    return verdicts

"""`check` as a run: each verdict is kept as it comes, from workers or from this process."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from uiproof.judge import profiles
from uiproof.judge.inspection import Inspection, Judged
from uiproof.reports import Tally
from uiproof.runs.journal import Journal
from uiproof.verdict import Picture, Target, Verdict, conclude
from uiproof.workflows.jobs.dispatch import Dispatch, Stage
from uiproof.workflows.jobs.job import FORMAT_VERSION, Job, Result
from uiproof.workspace.targets import LocalPage, Page, only_local

if TYPE_CHECKING:
    from uiproof.workflows.jobs.unpacking import Desk

PAGES, CHECKED = "pages", "checked "


class _Pages(msgspec.Struct):
    names: list[str]
    pictures: bool


class Checked(msgspec.Struct):
    verdict: Verdict
    # Each with the name of its image in the journal.
    pictures: list[tuple[Picture, str]]


async def check_page(desk: "Desk") -> Result:
    async with desk.turns:
        judged = await Inspection(desk.bench, desk.page, pictures=desk.job.pictures).run()
    return Result(verdict=judged.verdict, pictures=judged.pictures)


class Log:
    def __init__(self, journal: Journal, pages: Sequence[Page], *, pictures: bool) -> None:
        if PAGES not in journal:
            journal.record(PAGES, _Pages([page.name for page in pages], pictures))
        wanted, self._journal = journal.read(PAGES, _Pages), journal
        self.pictures = wanted.pictures
        self.numbers = {name: number for number, name in enumerate(wanted.names, 1)}
        self.left = [page for page in pages if page.name in self.numbers and CHECKED + page.name not in journal]

    @staticmethod
    def read(journal: Journal) -> Iterator[Checked]:
        names = journal.read(PAGES, _Pages).names if PAGES in journal else []
        return (journal.read(CHECKED + name, Checked) for name in names if CHECKED + name in journal)

    def keep(self, page: Judged) -> None:
        journal = self._journal
        kept = [
            (msgspec.structs.replace(each, image=b""), journal.keep_bytes(each.image, ".jpg")) for each in page.pictures
        ]
        journal.record(CHECKED + page.verdict.target.name, Checked(page.verdict, kept))

    def judged(self) -> Iterator[Judged]:
        """Those of before a resume too."""
        for each in self.read(self._journal):
            shown = [msgspec.structs.replace(one, image=self._journal.read_bytes(name)) for one, name in each.pictures]
            yield Judged(each.verdict, shown)

    async def fill_through(self, dispatch: Dispatch) -> None:
        def receive(page: LocalPage, result: Result) -> bool:
            found = [result.failure] if result.failure else []
            unjudged = conclude(Target("page", page.name), profiles.VERSION, found, unavailable=True)
            self.keep(Judged(verdict := unjudged if result.verdict is None else result.verdict, result.pictures))
            return verdict.valid

        def make(page: LocalPage) -> Job:
            return Job(
                format_version=FORMAT_VERSION, kind="check", number=self.numbers[page.name], pictures=self.pictures
            )

        earlier = [each.verdict.valid for each in self.read(self._journal)]
        tally = Tally(sum(earlier), len(earlier) - sum(earlier))
        await dispatch.run(Stage("check", "Judging", only_local(self.left), make, receive, tally))

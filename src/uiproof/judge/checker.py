"""The check and compare operations."""

import asyncio
import ipaddress
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, Self
from urllib.parse import urlsplit

from uiproof import settings
from uiproof.browser.pool import Pool
from uiproof.errors import InputError
from uiproof.judge.ignores import Ignores
from uiproof.judge.inspection import Bench, Inspection, Judged, together
from uiproof.judge.profiles import profile_for
from uiproof.verdict import Comparison, Report, Verdict, combine, extend, overall_grade, summarise
from uiproof.workspace.targets import Page, RemotePage, find_pages

if TYPE_CHECKING:
    from uiproof.judge.compare.pairs import Pair

Location = str | os.PathLike[str]


class Judge:
    """A warm browser and the settings to judge by."""

    def __init__(
        self,
        *,
        profile: Literal["default", "strict"] | None = None,
        viewports: Sequence[str] | None = None,
        root: Location | None = None,
        offline: bool | None = None,
        browser: Location | None = None,
        timeout: float | None = None,
        jobs: int | None = None,
    ) -> None:
        self.settings = settings.load(
            profile=profile,
            viewports=viewports,
            root=root,
            offline=offline,
            browser=browser,
            timeout=timeout,
            jobs=jobs,
        )
        self.profile = profile_for(self.settings)
        self._ignores = Ignores(self.settings)
        self.turns = asyncio.Semaphore(self.settings.jobs)
        self._pool: Pool | None = None

    async def __aenter__(self) -> Self:
        chosen = self.settings
        self._pool = Pool(browser=chosen.browser, offline=chosen.offline, tabs=2 * chosen.jobs, timeout=chosen.timeout)
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._pool:
            await self._pool.close()
        self._pool = None

    @property
    def pool(self) -> Pool:
        if not self._pool:
            raise RuntimeError("Use the Checker as `async with uiproof.Checker() as checker:`.")
        return self._pool

    @property
    def bench(self) -> Bench:
        return Bench(self.pool, self.profile, self._ignores)

    async def check(self, target: Location) -> Verdict:
        """The verdict on a file or a URL; for a folder, one verdict on all of its pages."""
        report = await self.check_all([target])
        return combine(report, os.fspath(target)) if os.path.isdir(target) else report.results[0]  # noqa: PTH112

    async def check_all(self, targets: Iterable[Location]) -> Report:
        """A verdict for each page."""
        pages, skipped = find_pages(targets, self.settings.root)
        return summarise(await self.judge_all(pages), skipped)

    async def compare(self, before: Location, after: Location) -> Comparison:
        """The verdict on a change from one file or folder to another."""
        from uiproof.judge.compare.pairs import pair_pages  # A plain check does not pay for this import.

        pairs, skipped = pair_pages(os.fspath(before), os.fspath(after), self.settings.root)
        results = await self.compare_all(pairs)
        if not os.path.isdir(after):  # noqa: PTH112
            return results[0]
        whole = combine(summarise(results, skipped), os.fspath(after))
        return extend(
            whole, Comparison, grade=overall_grade(results), errors_before=sum(each.errors_before for each in results)
        )

    async def compare_all(
        self, pairs: list["Pair"], each: Callable[[Judged], object] | None = None, *, pictures: bool = False
    ) -> list[Comparison]:
        from uiproof.judge.compare.pairs import compare_pairs

        return await compare_pairs(self.bench, pairs, self.turns, each, pictures=pictures)

    async def judge_all(
        self, pages: Sequence[Page], each: Callable[[Judged], object] | None = None, *, pictures: bool = False
    ) -> list[Verdict]:
        """`each` is told of every page as it is finished; pictures are not kept beyond that."""
        for page in pages:
            if self.settings.offline and isinstance(page, RemotePage) and not _on_this_machine(page.url):
                raise InputError(f"{page.name} is on another machine, and --offline lets no request leave this one.")

        async def judge(page: Page) -> Verdict:
            async with self.turns:
                judged = await Inspection(self.bench, page, pictures=pictures).run()
            if each:
                each(judged)
            return judged.verdict

        return await together(map(judge, pages))


def _on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

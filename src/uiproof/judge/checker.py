"""A warm browser, and the settings to judge by."""

import asyncio
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, Self

from uiproof import settings
from uiproof.browser.pool import Pool
from uiproof.errors import InputError
from uiproof.judge.ignores import Ignores
from uiproof.judge.inspection import Bench, Inspection, Judged, together
from uiproof.judge.profiles import profile_for
from uiproof.verdict import Verdict
from uiproof.workspace.fence import on_this_machine
from uiproof.workspace.targets import LocalPage, Page, RemotePage

if TYPE_CHECKING:
    from uiproof.toolchain.worker import Worker
    from uiproof.workspace.past import Past

Location = str | os.PathLike[str]


class Judge:
    def __init__(
        self,
        *,
        profile: Literal["default", "strict", "app"] | None = None,
        viewports: Sequence[str] | None = None,
        root: Location | None = None,
        offline: bool | None = None,
        browser: Location | None = None,
        timeout: float | None = None,
        jobs: int | None = None,
        workspace: Location | None = None,
        dark: bool | None = None,
        locale: str | None = None,
    ) -> None:
        self.settings = settings.load(
            profile=profile,
            viewports=viewports,
            root=root,
            offline=offline,
            browser=browser,
            timeout=timeout,
            jobs=jobs,
            workspace=workspace,
            dark=dark,
            locale=locale,
        )
        self.profile = profile_for(self.settings)
        self._ignores = Ignores(self.settings)
        self.turns = asyncio.Semaphore(self.settings.jobs)
        self._pool: Pool | None = None
        self._worker: Worker | None = None

    async def __aenter__(self) -> Self:
        chosen = self.settings
        self._pool = Pool(browser=chosen.browser, offline=chosen.offline, tabs=2 * chosen.jobs, timeout=chosen.timeout)
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._pool:
            await self._pool.close()
        if self._worker:
            await self._worker.close()
        self._pool = self._worker = None

    @property
    def worker(self) -> "Worker":
        """The compiler, which starts when it is first asked."""
        from uiproof.toolchain.worker import Worker

        self._worker = self._worker or Worker()
        return self._worker

    @property
    def pool(self) -> Pool:
        if not self._pool:
            raise RuntimeError("Use the Checker as `async with uiproof.Checker() as checker:`.")
        return self._pool

    @property
    def bench(self) -> Bench:
        return Bench(self.pool, self.profile, self._ignores)

    def require_reachable(self, pages: Sequence[Page]) -> None:
        for page in pages:
            if self.settings.offline and isinstance(page, RemotePage) and not on_this_machine(page.url):
                raise InputError(f"{page.name} is on another machine, and --offline lets no request leave this one.")

    async def judge_all(
        self,
        pages: Sequence[Page],
        each: Callable[[Judged], object] | None = None,
        *,
        pictures: bool = False,
        past: "Past | None" = None,
    ) -> list[Verdict]:
        """`each` is told of every page as it is finished; pictures are not kept beyond that."""
        self.require_reachable(pages)

        async def judge(page: Page) -> Verdict:
            async with self.turns:
                if past and isinstance(page, LocalPage):
                    from uiproof.judge.baseline import judge_against

                    judged = await judge_against(self.bench, page, past, pictures=pictures)
                else:
                    judged = await Inspection(self.bench, page, pictures=pictures).run()
            if each:
                each(judged)
            return judged.verdict

        return await together(map(judge, pages))

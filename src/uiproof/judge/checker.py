"""A warm browser, and the settings to judge by."""

import asyncio
import copy
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from uiproof import settings
from uiproof.browser.pool import Pool
from uiproof.errors import InputError
from uiproof.judge.apps import Apps
from uiproof.judge.ignores import Ignores
from uiproof.judge.inspection import Bench, Inspection, Judged, together
from uiproof.judge.login import Login
from uiproof.judge.profiles import profile_for
from uiproof.judge.routes import on_server, routes_of
from uiproof.settings import Settings
from uiproof.verdict import Skipped, Verdict
from uiproof.workspace import trust
from uiproof.workspace.fence import Fence, on_this_machine
from uiproof.workspace.targets import LocalPage, Page, RemotePage, find_pages

if TYPE_CHECKING:
    from uiproof.toolchain.worker import Worker
    from uiproof.workspace.past import Past

Location = str | os.PathLike[str]


class Judge:
    _worker: "Worker | None"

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
        storage_state: Location | None = None,
        headers: Sequence[str] | None = None,
    ) -> None:
        chosen = settings.load(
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
            storage_state=storage_state,
            headers=headers,
        )
        self._adopt(chosen)

    @classmethod
    def under(cls, chosen: Settings) -> Self:
        """With these settings, whatever the working directory's are."""
        judge = cls.__new__(cls)
        judge._adopt(chosen)
        return judge

    def but(self, **changes: object) -> Self:
        """With some other settings, on the same browser and compiler. It is not closed by itself."""
        other = copy.copy(self)
        other._worker = self.worker
        other.settings = settings.overridden(self.settings, **changes)
        other.profile = profile_for(other.settings)
        return other

    def _adopt(self, chosen: Settings) -> None:
        self.settings = chosen
        self.profile = profile_for(self.settings)
        self._ignores = Ignores(self.settings)
        self.turns = asyncio.Semaphore(self.settings.jobs)
        self._pool: Pool | None = None
        self._worker = None
        self._apps = Apps()
        self.login = Login(self.settings) if self.settings.storage_state or self.settings.headers else None

    async def __aenter__(self) -> Self:
        chosen = self.settings
        self._pool = Pool(
            browser=chosen.browser,
            offline=chosen.offline,
            tabs=2 * chosen.jobs,
            timeout=chosen.timeout,
            logged_in=bool(self.login),
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._pool:
            await self._pool.close()
        await self._apps.close()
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
        return Bench(self.pool, self.profile, self._ignores, apps=self._apps, login=self.login)

    async def find(
        self,
        targets: Sequence[str],
        fence: Fence,
        routes: Sequence[str] | None = None,
        *,
        root: str | None = None,
        confined: bool = False,
    ) -> tuple[list[Page], list[Skipped]]:
        """The pages of files, folders, apps and URLs. With no routes given, an app has those of the settings."""
        chosen = self.settings
        fence.admit(targets)
        named, skipped = find_pages(targets, root, trust.started_app(chosen))
        named = [fence.around(page) for page in named]
        if self.login:
            self.login.require_one_origin(named)
        if routes and all(isinstance(page, LocalPage) and not page.app for page in named):
            raise InputError("Routes are for an app or a URL, and these are plain files.")
        pages: list[Page] = []
        for page in named:
            if isinstance(page, RemotePage):
                pages += on_server(page, routes or ())
            elif page.app:
                if page.app.start:
                    trust.require_start(chosen)
                given = chosen.routes * (not page.route) if routes is None else routes
                found, left = await routes_of(
                    replace(self.bench, confined=confined), self.turns, page, given, chosen.max_routes
                )
                pages, skipped = [*pages, *found], [*skipped, *left]
            else:
                pages.append(page)
        return list({page.name: page for page in pages}.values()), skipped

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

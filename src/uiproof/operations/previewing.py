"""Shows one thing at a time in the user's own browser, from a server that holds nothing else."""

import asyncio
import secrets
from typing import Any

from uiproof.browser.server import FileServer, Mount
from uiproof.designs import BlockedError
from uiproof.errors import InputError
from uiproof.judge.checker import Judge
from uiproof.operations import viewing
from uiproof.operations.base import Host
from uiproof.operations.component_reads import PreviewComponent
from uiproof.operations.design_assets import project_for
from uiproof.runs.store import Run
from uiproof.workflows.build.runner import BuildError, warm_build
from uiproof.workflows.component.hosting import CLOSED_POLICY, NO_ASSETS
from uiproof.workflows.design import editing
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot


class _Listening(Host):
    def __init__(self) -> None:
        self.address: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def serving(self, url: str) -> None:
        self.address.set_result(url)


class Preview:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._server: FileServer | None = None
        self._component: asyncio.Task[object] | None = None
        self._turn = asyncio.Lock()
        # What is being served, and where. A second tab that asks for it must not end the first one's.
        self._served: dict[tuple[str, str], str] = {}

    async def of_app(self, run: Run) -> str:
        app = {name: content.decode(errors="replace") for name, content in viewing.delivered_app(run).items()}
        async with self._turn:
            if url := self._served.get(("app", run.record.id)):
                return url
            try:
                site = await warm_build(self._judge.worker, app, NO_ASSETS)
            except BuildError as error:
                raise InputError(f"The app no longer builds: {error.faults[0].message}") from None
            # Each app has storage of its own on a new port.
            await self.close()
            return self._served.setdefault(("app", run.record.id), await self._show(site))

    async def of_tree(self, asset_id: str, tree: list[dict[str, Any]]) -> str:
        try:
            files = await asyncio.to_thread(editing.rendered, project_for(Host()), asset_id, tree)
        except BlockedError as error:
            raise InputError(str(error)) from None
        async with self._turn:
            contents = {NO_ASSETS / name: content for name, content in files.items()}
            return await self._show(Site(NO_ASSETS, "index.html", Snapshot(changes=contents)))

    async def of_component(self, name: str) -> str:
        async with self._turn:
            if url := self._served.get(("component", name)):
                return url
            await self.close()
            host = _Listening()
            task = self._component = asyncio.create_task(
                PreviewComponent(target=name, no_open=True).run(self._judge, host)
            )
            ends: list[asyncio.Future[Any]] = [task, host.address]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                task.result()
            return self._served.setdefault(("component", name), host.address.result())

    async def close(self) -> None:
        await self._end_served()
        if self._server:
            self._server.close()
        self._server = None

    async def _show(self, site: Site) -> str:
        await self._end_served()
        self._server = self._server or FileServer()
        host = f"127.0.0.1:{self._server.port}"
        self._server.mounts[host] = Mount(site, f"http://{host}", lifetime=0, policy=CLOSED_POLICY)
        return f"http://{host}/index.html?{secrets.token_hex(4)}"

    async def _end_served(self) -> None:
        self._served.clear()
        if task := self._component:
            self._component = None
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

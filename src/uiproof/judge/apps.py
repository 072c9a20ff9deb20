"""Gets a page of an app ready for a tab, and says so when the app does not build."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from uiproof.browser.tab import Tab
from uiproof.errors import InputError
from uiproof.rules import build_failed
from uiproof.verdict import Diagnostic
from uiproof.workspace.apps import App
from uiproof.workspace.built import Built, Fault
from uiproof.workspace.fence import on_this_machine
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot, display_name

if TYPE_CHECKING:
    from uiproof.toolchain.builder import Builder


class UnbuiltError(Exception):
    def __init__(self, built: Built | None, faults: list[Fault]) -> None:
        self._built = built or Built(Path.cwd(), {})
        self._faults = faults

    def diagnostics(self) -> list[Diagnostic]:
        built, found = self._built, {}
        for fault in self._faults:
            text = built.sources.get(fault.file, b"").decode("utf-8-sig", "replace")
            each = build_failed.diagnostic(fault, display_name(built.path_of(fault.file)), text)
            found[each.location or each.message] = each
        return list(found.values())


class Apps:
    """The tools for apps are imported only once there is one."""

    def __init__(self) -> None:
        self._builder: Builder | None = None

    @contextlib.asynccontextmanager
    async def ready(self, source: Site | str, *, confined: bool) -> AsyncIterator[tuple[Site | str, Built | None]]:
        if isinstance(source, str):
            yield source, project_behind(source)
        elif not source.app:
            yield source, None
        else:
            from uiproof.toolchain.builder import Builder
            from uiproof.toolchain.server import fetch

            self._builder = self._builder or Builder()
            async with self._builder.ready(source.app, source.files, confined=confined) as built:
                # The build may be an earlier one of the same bytes, which the snapshot must hold as well.
                for name in built.sources:
                    source.files.read(built.path_of(name))
                url = built.url and built.url.rstrip("/") + (source.route or "/")
                if url and not built.faults and url not in built.warmed:
                    # Compiling a page on demand is no part of the time that it has to load.
                    await asyncio.to_thread(fetch, url)
                    built.warmed.add(url)
                yield url or replace(source, built=built), built

    async def close(self) -> None:
        if self._builder:
            await self._builder.close()


async def require_no_overlay(tab: Tab) -> None:
    """A dev server's overlay hides the page, so there is nothing else to judge."""
    if not tab.mount and (shown := await tab.probe("errorOverlay")):
        from uiproof.toolchain.messages import explained

        built = tab.built or Built(Path.cwd(), {})
        fault = explained(Fault(f"{shown['message']}\n\n{shown['place']}\n\n{shown['rest']}"), built)
        # What the server itself threw has no other way to be seen. An error of the page's has a better one.
        if shown["compiling"] or fault.line or not tab.journal.errors:
            fault.message = f"The dev server shows an error: {fault.message.replace(f'{built.root}/', '')}"
            raise UnbuiltError(built, [fault])


class _ServedSources(Mapping[str, bytes]):
    """Those of the project around the working directory, if the server runs in it. Read only for a finding."""

    def __init__(self, folder: Path, url: str) -> None:
        self._folder = folder
        self._url = url

    @cached_property
    def _files(self) -> dict[str, bytes]:
        from uiproof.toolchain.server import is_served_from
        from uiproof.workspace.tree import Tree

        with contextlib.suppress(InputError):
            if is_served_from(self._folder, self._url):
                return Tree.of(App(self._folder), Snapshot()).sources
        return {}

    def __getitem__(self, name: str) -> bytes:
        return self._files[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


def project_behind(url: str) -> Built | None:
    folder = next((each for each in App(Path.cwd()).ancestry() if (each / "package.json").is_file()), None)
    return Built(folder, _ServedSources(folder, url)) if folder and on_this_machine(url) else None

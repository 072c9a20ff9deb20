"""Builds an app and serves it: in memory on the warm toolchain, or for real from a clean copy."""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping
from pathlib import Path

import msgspec

from uiproof.scratch import scratch_folder
from uiproof.system import system
from uiproof.toolchain import install
from uiproof.toolchain.install import ToolchainError
from uiproof.toolchain.worker import Worker
from uiproof.verdict import shorten
from uiproof.workflows.build.app import SCAFFOLD
from uiproof.workspace.built import Fault
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot
from uiproof.workspace.stored import write_tree

COMMAND_SECONDS = 120
_ENTRY_TAG = '<script type="module" src="/src/main.jsx"></script>'


class BuildError(Exception):
    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults


class Command(msgspec.Struct):
    command: str
    succeeded: bool
    seconds: float


class _Built(msgspec.Struct):
    errors: list[Fault] = []
    files: dict[str, str] = {}
    sheets: list[str] = []


class _InMemory(Snapshot):
    """Whatever lies in the folder on disk is no part of the app."""

    def read(self, path: Path) -> bytes | None:
        return self.changes.get(path)

    def has(self, path: Path) -> bool:
        return path in self.changes


async def warm_build(worker: Worker, app: Mapping[str, str], root: Path) -> Site:
    """`root` is where the app will be, so that findings name its files there."""
    packages = await asyncio.to_thread(install.packages, SCAFFOLD)
    sources = {name: text for name, text in app.items() if name.startswith("src/")}
    built = await worker.ask("buildApp", _Built, files=sources, packages=str(packages))
    if built.errors:
        raise BuildError(built.errors)
    # Each sheet is served as it was written, so the browser's lines are the source's.
    links = "".join(f'<link rel="stylesheet" href="{name}">' for name in built.sheets)
    page = (
        app["index.html"]
        .replace(_ENTRY_TAG, '<script type="module" src="app.js"></script>')
        .replace("</head>", f"{links}</head>")
    )
    public = {name.removeprefix("public/"): text for name, text in app.items() if name.startswith("public/")}
    served = {**public, **sources, **built.files, "index.html": page}
    return Site(root, "index.html", _InMemory(changes={root / name: text.encode() for name, text in served.items()}))


@contextlib.asynccontextmanager
async def clean_preview(app: Mapping[str, str], commands: list[Command]) -> AsyncIterator[str]:
    """Installs, builds and previews a copy as its user will, and yields its address. `commands` is told of each."""

    @contextlib.contextmanager
    def recorded(command: str) -> Iterator[None]:
        started = time.monotonic()
        commands.append(Command(command, False, 0))
        try:
            yield
            commands[-1].succeeded = True
        finally:
            commands[-1].seconds = round(time.monotonic() - started, 1)

    with scratch_folder("app") as scratch:
        write_tree(folder := scratch / "app", {name: text.encode() for name, text in app.items()})
        with recorded("npm ci --ignore-scripts"):
            await asyncio.to_thread(install.install_in, folder)
        with recorded("npm run build"):
            async with _npm(folder, "run", "build") as (process, output):
                printed = (await _in_time(output.read())).decode(errors="replace")
                printed = printed.replace(f"{folder.as_posix()}/", "")
                if (status := await process.wait()) and "error during build" not in printed.lower():
                    raise ToolchainError(f"`npm run build` ended with {status} before it had judged the source.")
                if status:
                    raise BuildError([Fault(shorten(re.split("(?i)error during build:", printed)[1], 400))])
        async with _npm(folder, "run", "preview", "--", "--host", "127.0.0.1", "--port", "0") as (_, output):
            with recorded("npm run preview"):
                while not (url := re.search(rb"http://127\.0\.0\.1:\d+/", line := await _in_time(output.readline()))):
                    if not line:
                        raise ToolchainError("`npm run preview` ended before it served the app.")
            yield url[0].decode()


@contextlib.asynccontextmanager
async def _npm(folder: Path, *arguments: str) -> AsyncIterator[tuple[asyncio.subprocess.Process, asyncio.StreamReader]]:
    command, environment = install.npm(*arguments)
    environment = {name: value for name, value in environment.items() if name not in ("CI", "NODE_ENV", "FORCE_COLOR")}
    output = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    async with system.running(command, cwd=folder, env=environment, **output) as process:
        assert process.stdout
        yield process, process.stdout


async def _in_time(reading: Awaitable[bytes]) -> bytes:
    try:
        return await asyncio.wait_for(reading, COMMAND_SECONDS)
    except TimeoutError:
        raise ToolchainError(f"An npm command took more than {COMMAND_SECONDS} s.", timed_out=True) from None

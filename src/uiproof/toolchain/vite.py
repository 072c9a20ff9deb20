"""Builds an app with the Vite and the configuration that it has."""

import asyncio
import re
import tempfile
from pathlib import Path

import msgspec

from uiproof.errors import UnavailableError
from uiproof.suffixes import STYLE_SUFFIXES
from uiproof.toolchain import install
from uiproof.toolchain.install import ToolchainError
from uiproof.toolchain.messages import explained, require_packages
from uiproof.toolchain.workplace import SCRIPTS, Workplace
from uiproof.verdict import shorten
from uiproof.workspace.built import Built, Fault
from uiproof.workspace.tags import JSX_SUFFIXES, MARKUP_SUFFIXES, traced
from uiproof.workspace.tree import Tree

BUILD_SECONDS = 300
LARGEST_ANSWER = 2**30
# Starts the line of the answer, among whatever plugins print.
MARK = "\0uiproof\0"


class _Answer(msgspec.Struct):
    inputs: list[str]
    configuration: list[str]
    proxied: list[str]
    places: list[tuple[str, int, int]]
    faults: list[Fault] = []
    outputs: dict[str, bytes] = {}
    base: str = "/"
    root: str = ""
    public: str | None = None


async def build(tree: Tree, place: Workplace) -> tuple[Built, list[str]]:
    """Also returns the name of every file that the build is known to have read."""
    app, texts = tree.app, _traced(tree)
    if not app.installed("vite"):
        require_packages(app, ["vite"])
    answer = await _run(tree, place, texts)
    if answer.faults and texts:
        # Only what fails as it was written is a fault, and only there are the columns right.
        answer = await _run(tree, place, texts := {})
    for fault in answer.faults:
        fault.message = place.plain(fault.message)
        if re.search(
            r"native binding|@(?:rollup|rolldown|esbuild)/\S*(?:linux|darwin|win32)|ENOSPC|EACCES|EROFS", fault.message
        ):
            message = f"The project's tools do not run here: {shorten(fault.message, 160)}"
            raise UnavailableError("PACKAGES_MISSING", message, f"Run `{app.install_command()}`, and check the disk.")
        require_packages(app, [name for name in app.missing_packages() if name in fault.message])
    read = {*answer.inputs, *answer.configuration}
    # A partial that holds only variables leaves no trace in a map, so every stylesheet counts.
    sources = {
        name: content
        for name, content in tree.sources.items()
        if (answer.faults or name in read or name.endswith(STYLE_SUFFIXES) or "tailwind.config" in name)
        and name not in answer.configuration
    }
    built = Built(app.folder, sources, outputs=answer.outputs, traced=texts, places=answer.places)
    built.base, built.pages, built.public, built.proxied = answer.base, answer.root, answer.public, answer.proxied
    built.faults = [explained(fault, Built(app.folder, tree.sources)) for fault in answer.faults]
    return built, sorted(read)


def _traced(tree: Tree) -> dict[str, str]:
    texts = {}
    for name, content in tree.sources.items():
        if name.lower().endswith((*JSX_SUFFIXES, *MARKUP_SUFFIXES)) and not name.startswith(("public/", "dist/")):
            text = content.decode("utf-8-sig", "replace")
            if (marked := traced(name, text)) != text:
                texts[name] = marked
    return texts


async def _run(tree: Tree, place: Workplace, texts: dict[str, str]) -> _Answer:
    with tempfile.TemporaryFile() as log:
        options, variables = tree.app.vite_call()
        out = tempfile.mkdtemp(dir=place.scratch)
        job = {"traced": texts, "options": options, "out": out, "mark": MARK}
        (file := Path(f"{out}.json")).write_bytes(msgspec.json.encode(job))
        command = [str(install.node()), "--no-warnings", str(SCRIPTS / "build.mjs"), str(file)]
        async with place.running(command, log, **variables) as process:
            try:
                await asyncio.wait_for(process.wait(), BUILD_SECONDS)
            except TimeoutError:
                raise ToolchainError(f"The build took more than {BUILD_SECONDS} s.", timed_out=True) from None
        log.seek(0)
        printed, _, answer = log.read(LARGEST_ANSWER).partition(MARK.encode())
        try:
            return msgspec.json.decode(answer.partition(b"\n")[0], type=_Answer)
        except msgspec.MsgspecError:
            said = place.plain(printed.decode(errors="replace"))[-300:]
            raise ToolchainError(f"Vite ended before it had built the app: {shorten(said, 300)}") from None

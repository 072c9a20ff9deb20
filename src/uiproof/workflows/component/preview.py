"""Serves a component with controls for its props and presets, and compiles it again when its files change."""

import asyncio
import secrets
from collections.abc import Callable
from pathlib import Path

import msgspec

from uiproof.browser.server import FileServer, Mount
from uiproof.errors import InputError
from uiproof.judge.checker import Judge
from uiproof.workflows.component import hosting
from uiproof.workflows.component.proposals import Proposal
from uiproof.workflows.component.service import Validation
from uiproof.workflows.component.store import Workspace
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot

POLL_SECONDS = 0.4
SHELL = ("preview.html", "preview.css", "preview.js")

Subject = Callable[[], tuple[Workspace, Proposal]]


async def serve(judge: Judge, subject: Subject, port: int, ready: Callable[[str], object]) -> None:
    """Until it is cancelled."""
    site, read = await _site(judge, *subject(), None)
    try:
        server = FileServer(port)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port}: {error}") from None
    try:
        host = f"127.0.0.1:{server.port}"
        mount = server.mounts[host] = Mount(site, f"http://{host}", lifetime=0)
        ready(f"{mount.origin}/{hosting.FOLDER}/preview.html")
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if any(Snapshot().read(path) != content for path, content in read.items()):
                try:
                    mount.site, read = await _site(judge, *subject(), mount.site)
                except InputError as error:
                    read = {path: Snapshot().read(path) for path in read}
                    mount.site = _with_shell(mount.site, {"problem": str(error)})
    finally:
        server.close()


async def _site(
    judge: Judge, workspace: Workspace, proposal: Proposal, last: Site | None
) -> tuple[Site, dict[Path, bytes | None]]:
    """With the files to watch. While the source is broken, the last one that compiled stays on show."""
    candidate = proposal.candidate
    validation = Validation(judge, workspace, candidate, proposal.project)
    if not (verdict := await validation.build()).valid:
        empty = hosting.site_of(hosting.NO_ASSETS, {}, Snapshot())
        return _with_shell(last or empty, {"problem": verdict.text(detail=True)}), workspace.read
    profile, scenarios = validation.surroundings.profiles[0], validation.schema.scenarios()
    site = (await validation.hosting()).site(profile, scenarios[0].state, hosting.CLOSED_POLICY)
    left, _, width, _ = profile.frame
    facts: dict[str, object] = {
        "problem": None,
        "name": candidate.import_name or Path(candidate.file).stem,
        "about": f"{candidate.plain_type} · {candidate.file}",
        "size": [width + 2 * left, profile.screen[1]],
        "schema": validation.schema,
        "scenarios": scenarios,
    }
    return _with_shell(site, facts), workspace.read


def _with_shell(site: Site, facts: dict[str, object]) -> Site:
    own = {name: hosting.host_file(name).encode() for name in SHELL}
    own["preview.json"] = msgspec.json.encode(facts | {"revision": secrets.token_hex(4)})
    return hosting.site_of(site.root, own, site.files)

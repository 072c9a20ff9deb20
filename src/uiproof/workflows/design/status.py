"""Where each page truly stands, from the files alone. Nothing here writes to the project."""

import contextlib
import re

import msgspec

from uiproof.designs import BlockedError, Blocker, PageSpec, PageStatus
from uiproof.runs.store import FOLDER, make_ignored
from uiproof.workflows.design import assets, markers
from uiproof.workflows.design import state as states
from uiproof.workflows.design.project import FORMAT_VERSION, Asset, Project, encoded
from uiproof.workflows.design.state import APPLICATION, BINDING, COMPLETED, PREFIX, State
from uiproof.workspace.snapshot import hash_of

_MARKER_LINE = re.compile(rb"(?m)^\S+ " + markers.WORD.encode() + rb" \{[^{}\n]*\}( \S{2,3})?$\n?")


class _LastAttempt(msgspec.Struct):
    """Why the last attempt at a page stopped. It is no part of the project, and advances no revision."""

    format_version: int
    state: str
    blockers: list[Blocker]


def remember(project: Project, asset: Asset, blockers: list[Blocker]) -> None:
    with contextlib.suppress(OSError):
        path = project.path(_attempt_file(asset))
        if not blockers:
            return path.unlink(missing_ok=True)
        make_ignored(project.path(f"{FOLDER}/"))
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(encoded(_LastAttempt(FORMAT_VERSION, asset.hash, blockers)))
    return None


def text_hash(content: bytes) -> str:
    """The same whatever a checkout did to the line ends, and whichever markers are in it."""
    return hash_of(_MARKER_LINE.sub(b"", content.replace(b"\r\n", b"\n")).rstrip(b"\n"))


def unprepared(page: PageSpec) -> PageStatus:
    return PageStatus(
        page_id=page.page_id,
        title=page.title,
        description=page.description,
        application_path=page.application_path,
        required_design_asset_path=assets.design_path(page.page_id),
    )


def require_assets(project: Project, state: State) -> None:
    for image in state.images:
        if (design := project.asset(image.asset_id, "ui-prototype")).hash != image.hash:
            raise BlockedError("DESIGN_CHANGED", f"{image.path} has been replaced.", "Run prepare again.")
        assets.verified(project, design)
    for sprite in {node.sprite for node in state.tree if node.sprite}:
        assets.verified(project, project.asset(sprite, "sprite"))
    for font in {node.font for node in state.tree if node.font}:
        assets.verified(project, project.asset(font, "font"))


def of_resource(project: Project, asset: Asset) -> PageStatus:
    status = unprepared(PageSpec(str(asset.source.page_id), "", "", ""))
    status.ui_asset_id, status.design_asset_id = asset.id, asset.source.resource_id
    try:
        state = states.load(project, asset)
        status.title, status.description, status.application_path = (
            state.title,
            state.description,
            state.application_path,
        )
        status.state_revision, status.stage, status.blockers = state.revision, state.stage(), state.blockers()
        require_assets(project, state)
        if status.stage == BINDING:
            _add_application(project, asset, state, status)
    except BlockedError as error:
        status.blockers.append(error.blocker)
    status.generation_kind = status.stage and PREFIX + status.stage
    with contextlib.suppress(msgspec.MsgspecError):
        last = msgspec.json.decode(project.content(_attempt_file(asset)) or b"", type=_LastAttempt)
        if last.state == asset.hash and status.stage != COMPLETED:
            status.blockers += [each for each in last.blockers if each not in status.blockers]
    return status


def _add_application(project: Project, asset: Asset, state: State, status: PageStatus) -> None:
    name, proved = state.application_path, asset.source.application
    content = (None if project.application_fault(name) else project.content(name)) or b""
    marker = markers.marker_for(state)
    if marker.encode() not in content:
        if proved or f"{marker.partition(',')[0]},".encode() in content:
            message = f"{name} has no marker for revision {state.revision} of the State."
            raise BlockedError("MARKER_STALE", message, "Generate the code again, then run finalize.")
        return
    # A marker that finalize did not write proves nothing.
    if not proved:
        return
    if changed := [file for file, was in proved.files.items() if text_hash(project.content(file) or b"") != was]:
        raise BlockedError(
            "APPLICATION_CHANGED", f"{changed[0]} has changed since it was verified.", "Run finalize again."
        )
    status.stage = COMPLETED if asset.source.generation_kind == PREFIX + COMPLETED else APPLICATION
    status.rendering, status.likeness = proved.rendering, proved.likeness


def _attempt_file(asset: Asset) -> str:
    return f"{FOLDER}/design/{asset.id}.json"

"""Finds the component workspace or the design project that a command is meant for."""

from pathlib import Path

from uiproof.errors import InputError
from uiproof.settings import folder_with
from uiproof.workspace.fence import Fence

MANIFEST, DESIGN_MANIFEST = "uiproof-workspace.toml", "uiproof-design.json"


def nearest(manifest: str, fence: Fence, start: Path | None = None) -> Path | None:
    return folder_with(manifest, start, fence.folder)


def find_root(named: str | None, fence: Fence, start: Path | None = None) -> Path | None:
    """The component workspace that the user named, else the nearest."""
    if named and not (Path(named) / MANIFEST).is_file():
        raise InputError(f"{named} is no component workspace. `uiproof component init {named}` makes it one.")
    return Path(named).resolve() if named else nearest(MANIFEST, fence, start)

"""Finds the component workspace or the design project that a command is meant for."""

from pathlib import Path

from uiproof.errors import InputError
from uiproof.workspace.fence import Fence

MANIFEST, DESIGN_MANIFEST = "uiproof-workspace.toml", "uiproof-design.json"


def nearest(manifest: str, fence: Fence, start: Path | None = None) -> Path | None:
    """The folder with that file, at or above `start`, within the repository and the fence."""
    here = start or Path.cwd()
    for folder in (here, *here.parents):
        if (folder / manifest).is_file():
            return folder
        if (folder / ".git").exists() or folder == fence.folder:
            break
    return None


def find_root(named: str | None, fence: Fence, start: Path | None = None) -> Path | None:
    """The component workspace that the user named, else the nearest."""
    if named and not (Path(named) / MANIFEST).is_file():
        raise InputError(f"{named} is no component workspace. `uiproof component init {named}` makes it one.")
    return Path(named).resolve() if named else nearest(MANIFEST, fence, start)

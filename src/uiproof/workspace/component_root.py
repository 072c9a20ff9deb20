"""Finds the component workspace that a command is meant for."""

from pathlib import Path

from uiproof.errors import InputError
from uiproof.workspace.fence import Fence

MANIFEST = "uiproof-workspace.toml"


def find_root(named: str | None, fence: Fence, start: Path | None = None) -> Path | None:
    """The one that the user named, else the nearest at or above `start`, within the repository and the fence."""
    if named:
        if not (Path(named) / MANIFEST).is_file():
            raise InputError(f"{named} is no component workspace. `uiproof component init {named}` makes it one.")
        return Path(named).resolve()
    here = start or Path.cwd()
    for folder in (here, *here.parents):
        if (folder / MANIFEST).is_file():
            return folder
        if (folder / ".git").exists() or folder == fence.folder:
            break
    return None

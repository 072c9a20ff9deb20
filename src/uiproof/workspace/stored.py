"""Reading and writing the files that uiproof keeps. Each is JSON with a `format_version`."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import TypeVar

import msgspec

from uiproof.errors import InputError
from uiproof.workspace.snapshot import display_name

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    format_version: int


def read_stored(file: Path, kind: type[T], newest_version: int) -> T:
    return decode_stored(file, file.read_bytes(), kind, newest_version)


def decode_stored(file: Path, content: bytes, kind: type[T], newest_version: int) -> T:
    try:
        if msgspec.json.decode(content, type=_Versioned).format_version > newest_version:
            raise InputError(f"{display_name(file)} was written by a newer uiproof. Upgrade to open it.")
        return msgspec.json.decode(content, type=kind)
    except msgspec.MsgspecError as error:
        raise InputError(f"{display_name(file)} is damaged: {error}.") from None


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old bytes or the new, never a part; the file's mode and owner stay."""
    draft = draft_of(path)
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
                with contextlib.suppress(PermissionError):
                    os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[:60]}.uiproof-draft")

"""Reading and writing the files that uiproof keeps. Each is JSON with a `format_version`."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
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


@contextlib.contextmanager
def reading(name: str) -> Iterator[None]:
    """Names what is wrong with a file that a person may have written or edited."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8. Save it as UTF-8.") from None
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"Cannot read {name}: {error}.") from None


def read_json(file: Path, kind: type[T], newest_version: int | None = None) -> T:
    with reading(name := display_name(file)):
        value = msgspec.json.decode(file.read_text(encoding="utf-8-sig"))
        version = value.get("format_version") if isinstance(value, dict) else None
        if newest_version and isinstance(version, int) and version > newest_version:
            raise InputError(f"{name} was written by a newer uiproof. Upgrade to open it.")
        return msgspec.convert(value, kind)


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


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{display_name(folder)} exists and is not an empty folder.")
    # The folder is replaced as a whole, which would leave a shell standing in one that is gone.
    if folder == Path.cwd():
        raise InputError("The working directory cannot be the output. Name a new folder within it.")


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    """The folder appears whole or not at all, and only where there is none or an empty one."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".uiproof-draft-") as scratch:
            for name, content in files.items():
                (file := Path(scratch, "tree", name)).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            Path(scratch, "tree").replace(folder)
    except OSError as error:
        require_empty(folder)
        raise InputError(f"Cannot write {display_name(folder)}: {error.strerror}.") from None


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[:60]}.uiproof-draft")

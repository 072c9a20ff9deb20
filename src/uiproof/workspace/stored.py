"""Reading the files that uiproof keeps or is handed, and writing files whole."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import webencodings

from uiproof.errors import InputError, unwritable
from uiproof.workspace.snapshot import display_name, read_given

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    format_version: int


def read_stored(file: Path, kind: type[T], newest_version: int) -> T:
    return decode_stored(file, file.read_bytes(), kind, newest_version)


def decode_stored(file: Path, content: bytes, kind: type[T], newest_version: int) -> T:
    """One of our own files, which is JSON with a `format_version`."""
    with reading(name := display_name(file)):
        content = text_in(content).encode()
        try:
            _refuse_newer(name, _parsed(content, _Versioned).format_version, newest_version)
            return _parsed(content, kind)
        except msgspec.MsgspecError as error:
            raise InputError(f"{name} is damaged: {error}.") from None


def text_in(content: bytes) -> str:
    """UTF-8, or whatever a byte order mark says: PowerShell's `>` writes UTF-16."""
    return str(webencodings.decode(content, "utf-8", errors="strict")[0])


@contextlib.contextmanager
def reading(name: str) -> Iterator[None]:
    """Names what is wrong with a file that a person may have written or edited."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"Cannot read {name}: it is not UTF-8. Save it as UTF-8.") from None
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"Cannot read {name}: {error}.") from None


def read_json(file: Path, kind: type[T], newest_version: int | None = None) -> T:
    with reading(name := display_name(file)):
        value = _parsed(text_in(read_given(file)).encode(), object)
        if newest_version and isinstance(value, dict):
            _refuse_newer(name, value.get("format_version"), newest_version)
        return msgspec.convert(value, kind)


def _refuse_newer(name: str, version: object, newest: int) -> None:
    if isinstance(version, int) and version > newest:
        raise InputError(f"{name} was written by a newer uiproof. Upgrade to open it.")


def _parsed(content: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        # An editor shows lines, and msgspec counts bytes.
        if b"\n" in content and (at := re.search(r"\(byte (\d+)\)$", str(error))):
            line = content.count(b"\n", 0, int(at[1])) + 1
            raise msgspec.DecodeError(f"{at.string[: at.start()]}(line {line})") from None
        raise


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old bytes or the new, never a part; the file's mode and owner stay."""
    draft = draft_of(path)
    # A checkout may hold a link of that name, and writing would follow it.
    if draft.is_symlink():
        draft.unlink()
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
                if sys.platform != "win32":
                    with contextlib.suppress(PermissionError):
                        os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        # A failed write names no file, and a failed open names the draft.
        error.filename = display_name(path)
        raise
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
            # Windows renames nothing onto a folder, even an empty one.
            with contextlib.suppress(FileNotFoundError):
                folder.rmdir()
            Path(scratch, "tree").replace(folder)
    except OSError as error:
        require_empty(folder)
        raise unwritable(display_name(folder), error) from None


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[:60]}.uiproof-draft")

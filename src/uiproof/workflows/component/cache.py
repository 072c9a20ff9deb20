"""Results by all that they rest on. They are kept with the user, so that no checkout can bring a pass along."""

import contextlib
import hashlib
import os
import time
import uuid
from functools import cache
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

import uiproof
from uiproof.components import ComponentVerdict
from uiproof.workflows.component.store import Workspace
from uiproof.workspace.snapshot import hash_of, stamp_of

FORMAT_VERSION = 1
LIFETIME_SECONDS = 24 * 3600
CODE = ("browser", "rules", "toolchain", "workflows/component")


class _Entry(msgspec.Struct):
    format_version: int
    # Each file that the check read, with its hash, or None if it was not there.
    read: dict[str, str | None]
    verdict: ComponentVerdict


@cache
def code_version() -> str:
    """Changes with any rule, probe, kit file, compiler script or pinned package."""
    top = Path(uiproof.__file__).parent
    stamps = []
    for folder, subfolders, names in (found for each in CODE for found in os.walk(top / each)):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        stamps += [(name, stamp_of(Path(folder, name))) for name in sorted(names)]
    return hashlib.sha256(repr((uiproof.__version__, stamps)).encode()).hexdigest()


class Slot:
    def __init__(self, *key: object) -> None:
        name = hashlib.sha256(msgspec.json.encode([FORMAT_VERSION, code_version(), key])).hexdigest()
        self._file = user_cache_path("uiproof") / "component-checks" / name[:2] / f"{name[2:]}.json"

    def get(self, workspace: Workspace) -> ComponentVerdict | None:
        try:
            if time.time() - self._file.stat().st_mtime > LIFETIME_SECONDS:
                return None
            entry = msgspec.json.decode(self._file.read_bytes(), type=_Entry)
        except (OSError, msgspec.MsgspecError):
            return None
        same = all(_digest(workspace.content_at(Path(name))) == digest for name, digest in entry.read.items())
        return entry.verdict if same else None

    def put(self, read: dict[Path, bytes | None], verdict: ComponentVerdict) -> None:
        entry = _Entry(FORMAT_VERSION, {str(path): _digest(content) for path, content in read.items()}, verdict)
        # A cache that cannot be written only costs time.
        with contextlib.suppress(OSError, UnicodeError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            for other in self._file.parent.iterdir():
                if time.time() - other.stat().st_mtime > LIFETIME_SECONDS:
                    other.unlink()
            draft = self._file.with_name(uuid.uuid4().hex)
            draft.write_bytes(msgspec.json.encode(entry))
            draft.replace(self._file)


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hash_of(content)

"""A line for each check, and the figures that they add up to."""

import contextlib
from collections import Counter
from pathlib import Path

import msgspec
from platformdirs import user_state_path

from uiproof.components import ComponentTarget, Listing
from uiproof.runs.store import FOLDER, make_ignored

FORMAT_VERSION = 1
# At this size the file becomes the previous one, and the one before that goes.
LARGEST_FILE = 4 * 2**20


class Record(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    time: str
    target: ComponentTarget
    status: str = "unavailable"
    codes: list[str] = []
    cached: bool = False
    stage_ms: dict[str, float] = {}
    queue_depth: int = 0
    timed_out: bool = False
    # What was cut short: "presets", "diagnostics" or "log".
    truncated: list[str] = []


def _files(root: Path | None) -> tuple[Path, Path]:
    folder = root / FOLDER if root else user_state_path("uiproof")
    return folder / "component-checks.previous.jsonl", folder / "component-checks.jsonl"


def keep(root: Path | None, record: Record) -> None:
    previous, current = _files(root)
    # A read-only workspace can still be checked. A link, which may have come with a checkout, is not written through.
    with contextlib.suppress(OSError):
        if current.is_symlink() or (root and current.parent.is_symlink()):
            return
        if not current.exists():
            make_ignored(current.parent)
        with current.open("ab") as file:
            file.write(msgspec.json.encode(record) + b"\n")
            if file.tell() > LARGEST_FILE:
                current.replace(previous)


def figures(root: Path | None) -> Listing:
    records = []
    for line in (line for file in _files(root) if file.is_file() for line in file.read_bytes().splitlines()):
        # A kill may have cut a line short.
        with contextlib.suppress(msgspec.MsgspecError):
            records.append(msgspec.json.decode(line, type=Record))
    stages = {}
    for stage in ("contract", "compile", "render"):
        if times := sorted(record.stage_ms[stage] for record in records if stage in record.stage_ms):
            stages[stage] = {"median": times[len(times) // 2], "p95": times[int(len(times) * 0.95)], "max": times[-1]}
    data = {
        "checks": len(records),
        "statuses": dict(Counter(record.status for record in records)),
        "cache_hits": sum(record.cached for record in records),
        "timeouts": sum(record.timed_out for record in records),
        "deepest_queue": max((record.queue_depth for record in records), default=0),
        "truncated": dict(Counter(kind for record in records for kind in record.truncated)),
    }

    def plain(value: object) -> str:
        return (
            ", ".join(f"{name} {each}" for name, each in value.items()) or "0"
            if isinstance(value, dict)
            else str(value)
        )

    rows = data | {f"{stage} ms": times for stage, times in stages.items()}
    return Listing(
        data | {"stage_ms": stages}, "\n".join(f"{n.replace('_', ' '):<15}{plain(v)}" for n, v in rows.items())
    )

"""What runs have kept, as plain data for a person to look through. Nothing here writes."""

import contextlib
import io
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from uiproof.errors import InputError
from uiproof.runs.journal import Journal
from uiproof.runs.store import Run, Runs
from uiproof.verdict import Diagnostic, Picture, Repair, Verdict
from uiproof.workflows import bulk_check
from uiproof.workflows.build.report import DELIVERED
from uiproof.workflows.fix.standings import SEARCH, Standing, Standings
from uiproof.workspace.protected import is_source
from uiproof.workspace.snapshot import Snapshot, jailed, jailed_path, stamp_of

MOST_EVENTS = 200
CONTEXT_LINES = 12
LONGEST_TEXT = 200_000

Json = dict[str, Any]


class _Heading(msgspec.Struct):
    """A run's record without its results, which may be thousands."""

    id: str
    command: str
    started: str
    status: str
    summary: str = ""
    resumable: bool = False
    undone: bool = False
    files: list[str] = []


class _Page(msgspec.Struct):
    verdict: Verdict
    # By side, each with its file's name in the run.
    pictures: dict[str, list[tuple[Picture, str]]] = {}
    before: Verdict | None = None
    patch: str = ""


def headings(runs: Runs) -> list[Json]:
    """Newest first. One that cannot be read is listed as such."""
    return [_described(file) for file in runs.records()]


def overview(run: Run, after: int) -> Json:
    """`after` is the offset of the events that have been seen."""
    events, offset = _events(run, after)
    rows = [
        {
            "name": page.verdict.target.name,
            "status": getattr(page.verdict, "outcome", page.verdict.status),
            "gist": page.verdict.gist(),
        }
        for page in _pages(run)
    ]
    texts = {name: _text(run, f"{name}.json") for name in ("plan", "report")}
    kept = {"has_report": file_of(run, "index.html") is not None, "has_app": (run.folder / DELIVERED).is_dir()}
    build = msgspec.json.decode(texts["report"]) if texts["report"] else None
    return (
        _described(run.folder / "run.json")
        | kept
        | {"pages": rows, "events": events, "offset": offset, "plan": texts["plan"], "build": build}
    )


def page(run: Run, number: int) -> Json:
    found = _page(run, number)
    listed = found.verdict if found.before is None else found.before
    transcript = getattr(found.verdict, "transcript", None)
    return {
        "verdict": found.verdict,
        "before": found.before,
        "pictures": {
            side: [
                _drawn(picture, file, (listed if side == "before" else found.verdict).diagnostics)
                for picture, file in each
            ]
            for side, each in found.pictures.items()
        },
        "patch": found.patch[:LONGEST_TEXT],
        "transcript": _text(run, f"transcripts/{Path(transcript).name}") if transcript else "",
    }


def source(run: Run, number: int, file: str, line: int) -> Json:
    """The lines around a finding, as they are today. Only a web source of the project's that a finding names."""
    found, name = _page(run, number), Path(file).resolve()
    named = [*found.verdict.diagnostics, *(() if found.before is None else found.before.diagnostics)]
    finding = next(
        (each for each in named if each.location and (each.location.file, each.location.line) == (file, line)), None
    )
    path = jailed_path(run.project, name)
    if not finding or not path or not is_source(path) or (content := Snapshot().read(path)) is None:
        raise InputError("That file is not at hand here.")
    lines, first = [each.decode(errors="replace") for each in content.splitlines()], max(1, line - CONTEXT_LINES)
    same = finding.excerpt and "".join(finding.excerpt.text.split()) in "".join("".join(lines[line - 1 : line]).split())
    return {
        "first": first,
        "lines": [each[:400] for each in lines[first - 1 : line + CONTEXT_LINES]],
        "changed": not same,
    }


def file_of(run: Run, name: str) -> Path | None:
    path = jailed(run.folder.resolve(), name)
    return path if path and Snapshot().has(path) else None


def delivered_app(run: Run) -> dict[str, bytes]:
    top = run.folder.resolve() / DELIVERED
    files = (path for path in top.rglob("*") if path.is_file() and path.resolve() == path)
    if not (app := {path.relative_to(top).as_posix(): path.read_bytes() for path in files}):
        raise InputError(f"Run {run.record.id} holds no app.")
    return app


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            archive.writestr(f"app/{name}", content)
    return packed.getvalue()


def _described(file: Path) -> Json:
    heading = _heading(file, stamp_of(file))
    return heading | {"running": heading["status"] == "unfinished" and Run.is_held(file.parent)}


@lru_cache(maxsize=8192)
def _heading(file: Path, stamp: object) -> Json:
    try:
        heading = msgspec.json.decode(file.read_bytes(), type=_Heading)
    except (OSError, msgspec.MsgspecError):
        heading = _Heading("", "?", "", "unreadable", "Its run.json is damaged.")
    return msgspec.structs.asdict(heading) | {"id": file.parent.name, "files": len(heading.files)}


def _page(run: Run, number: int) -> _Page:
    if not 0 <= number < len(pages := _pages(run)):
        raise InputError("The run has no such page.")
    return pages[number]


def _pages(run: Run) -> list[_Page]:
    return _pages_at(run.folder, stamp_of(run.journal_file), stamp_of(run.folder / "run.json"))


@lru_cache(maxsize=1)
def _pages_at(folder: Path, *stamps: object) -> list[_Page]:
    """A person looks at one run at a time, and reading a large one's journal takes a while."""
    run = Run.at(folder)
    return _read_pages(run, Journal(file_of(run, run.journal_file.name)))


def _read_pages(run: Run, journal: Journal) -> list[_Page]:
    if run.record.command == "check":
        kept = bulk_check.Log.read(journal)
        return [
            _Page(each.verdict, {"before": [(one, f"files/{name}") for one, name in each.pictures if not one.close_up]})
            for each in kept
        ]
    if run.record.command != "fix":
        return [_Page(each) for each in msgspec.convert(run.record.results, list[Verdict])]
    final = {each.target.name: each for each in msgspec.convert(run.record.results, list[Repair])}
    standings = Standings(journal, journal.read(SEARCH, list[Standing]) if SEARCH in journal else [])
    pages = {name: _Page(result) for name, result in final.items()}
    for name, each in standings.items():
        pictures = {
            side: [(one, run.screenshot_name(each.number, called, one)) for one in each.pictures.get(side, [])]
            for side, called in each.sides.items()
        }
        result = final[name] if name in final else each.result(task=False, written=True)
        pages[name] = _Page(result, pictures, each.before if each.changed else None, each.patch)
    return list(pages.values())


def _drawn(picture: Picture, file: str, listed: list[Diagnostic]) -> Json:
    boxes = [{"finding": listed.index(found), "box": box} for found, box in picture.boxes if found in listed]
    return {
        "file": file,
        "viewport": picture.viewport,
        "width": picture.width,
        "height": picture.height,
        "boxes": boxes,
    }


def _events(run: Run, after: int) -> tuple[list[Json], int]:
    if not (file := file_of(run, "events.jsonl")):
        return [], 0
    with file.open("rb") as stream:
        stream.seek(after)
        *lines, unfinished = stream.read().split(b"\n")
        events = []
        for line in lines[-MOST_EVENTS:]:
            with contextlib.suppress(msgspec.MsgspecError):
                events.append(msgspec.json.decode(line, type=Json))
        return events, stream.tell() - len(unfinished)


def _text(run: Run, name: str) -> str:
    return file.read_text(encoding="utf-8", errors="replace")[-LONGEST_TEXT:] if (file := file_of(run, name)) else ""

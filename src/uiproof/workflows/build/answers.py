"""What a model may hand in as source files or as edits, and why an answer is refused."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from uiproof.runs.redaction import MARKS
from uiproof.toolchain.references import Reference, references_in
from uiproof.toolchain.worker import Worker
from uiproof.verdict import quote
from uiproof.workflows.build.app import ENTRY, Sources, scaffold
from uiproof.workspace.protected import is_protected

PACKAGES = ("react", "react-dom", "react-router", "lucide-react")
_PATH = re.compile(r"src/(?:[\w-]+/){0,4}[\w-]+\.(?:jsx?|css|json)|public/(?:[\w-]+/){0,4}[\w-]+\.(?:json|svg)")
# Edits may add to an app that is at the limit already.
GROWTH = 1.5


class File(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    content: str


class Files(msgspec.Struct, forbid_unknown_fields=True):
    files: list[File]


class Edit(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    old_text: str
    new_text: str


class Edits(msgspec.Struct, forbid_unknown_fields=True):
    edits: list[Edit]


@dataclass(frozen=True)
class Vetting:
    worker: Worker
    most_files: int
    most_characters: int

    async def of_files(self, answer: Files) -> list[str]:
        sources = sources_in(answer)
        if faults := [*self._size_faults(sources, 1), *_path_faults([file.path for file in answer.files])]:
            return faults
        return [f"There is no {ENTRY}."] if ENTRY not in sources else await self._content_faults(sources)

    async def of_edits(self, sources: Sources, answer: Edits) -> list[str]:
        if (size := sum(len(edit.new_text) for edit in answer.edits)) > self.most_characters:
            return [f"The edits have {size:,} characters, and the limit is {self.most_characters:,}."]
        try:
            changed = edited(sources, answer)
        except ValueError as error:
            return [str(error)]
        return [*self._size_faults(changed, GROWTH), *_path_faults(list(changed))] or await self._content_faults(
            changed
        )

    def _size_faults(self, sources: Sources, factor: float) -> Iterator[str]:
        if len(sources) > self.most_files:
            yield f"There are {len(sources)} files, and the limit is {self.most_files}."
        if (size := sum(map(len, sources.values()))) > (limit := int(self.most_characters * factor)):
            yield f"The files have {size:,} characters, and the limit is {limit:,}."

    async def _content_faults(self, sources: Sources) -> list[str]:
        faults = []
        for name, text in sources.items():
            faults += [
                f"{name} holds {mark}, which stands for text that is kept from you." for mark in MARKS if mark in text
            ]
            if name.endswith((".js", ".jsx", ".css")):
                references = await references_in(self.worker, text, "css" if name.endswith(".css") else "jsx")
                faults += [
                    f"{name}:{each.line}: {fault}" for each in references if (fault := _reference_fault(name, each))
                ]
        return faults


def sources_in(answer: Files) -> dict[str, str]:
    return {_plain(file.path): file.content for file in answer.files}


def edited(sources: Sources, answer: Edits) -> dict[str, str]:
    changed = dict(sources)
    for number, edit in enumerate(answer.edits, 1):
        name = _plain(edit.path)
        if name not in changed and not edit.old_text:
            changed[name] = edit.new_text
        elif name not in changed:
            raise ValueError(f"Edit {number}: {quote(name, 80)} is none of the files that you can change.")
        elif not edit.old_text or (times := changed[name].count(edit.old_text)) != 1:
            fault = f"occurs {times} times in {name}" if edit.old_text else f"is empty, but {name} exists"
            raise ValueError(f"Edit {number}: its old_text {quote(edit.old_text, 60)} {fault}.")
        else:
            changed[name] = changed[name].replace(edit.old_text, edit.new_text)
    return changed


def _plain(path: str) -> str:
    return path.removeprefix("./")


def _path_faults(paths: Sequence[str]) -> Iterator[str]:
    fixed, seen = {name.casefold() for name in scaffold()}, set()
    for path in map(_plain, paths):
        if path.startswith(("/", "~")) or "\\" in path or ".." in path.split("/"):
            yield f"{quote(path, 80)} leaves the app."
        elif path.casefold() in fixed or is_protected(path):
            yield f"{quote(path, 80)} is a manifest, configuration or part of the scaffold, which you cannot write."
        elif not _PATH.fullmatch(path) or len(path.encode()) > 150:
            yield f"{quote(path, 80)} must be src/NAME.jsx, .js, .css or .json, or public/NAME.json or .svg."
        elif path.casefold() in seen:
            yield f"{path} is given twice."
        seen.add(path.casefold())


def _reference_fault(name: str, reference: Reference) -> str | None:
    path = reference.text
    if reference.kind == "forbidden":
        return f"{path} is not allowed."
    if reference.kind != "import":
        return f"CSS cannot refer to {quote(path, 80)}. Import sheets from a script, and show pictures with <img>."
    if path.startswith("."):
        inside = posixpath.normpath(posixpath.join(posixpath.dirname(name), path)).startswith("src/")
        return (
            None if inside and re.fullmatch(r"[\w./-]+", path) else f"{quote(path, 80)} is no plain path within src/."
        )
    return None if path in PACKAGES else f"{quote(path, 80)} is not allowed. Import only {', '.join(PACKAGES)}."

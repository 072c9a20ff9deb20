"""Puts together the whole candidate that a write would store. Validation alone takes the same ones."""

import contextlib
import difflib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from uiproof.components import SourceEdit
from uiproof.errors import InputError
from uiproof.rules import component_baseline_changed
from uiproof.verdict import Diagnostic, quote, to_json
from uiproof.workflows.component import schema as schemas
from uiproof.workflows.component.candidate import Candidate, diagnostic
from uiproof.workflows.component.contract import field_fault
from uiproof.workflows.component.editing import edited, plain
from uiproof.workflows.component.store import (
    DETAILS,
    IMPORT_NAME,
    PLAIN_NAME,
    SCHEMA,
    SOURCE,
    TYPES,
    Details,
    Stored,
    Version,
    Workspace,
    page_file,
    text_of,
)
from uiproof.workspace.snapshot import display_name, refuse_if_large

LONGEST_NAME, LONGEST_DESCRIPTION = 120, 2000


@dataclass
class Proposal:
    candidate: Candidate
    # What is wrong with the request itself.
    faults: list[Diagnostic] = field(default_factory=list)
    # The texts to store, by their names in the workspace.
    files: dict[str, str] = field(default_factory=dict)
    # The project whose settings it is checked in.
    project: str | None = None
    old_source: str | None = None

    def canonical_diff(self) -> str | None:
        if self.old_source is None or self.old_source == self.candidate.source:
            return None
        old, new = (text.split("\n") for text in (self.old_source, self.candidate.source))
        return "\n".join(difflib.unified_diff(old, new, self.candidate.file, self.candidate.file, lineterm="")) + "\n"


def baseline_changed(what: str) -> Diagnostic:
    return diagnostic(component_baseline_changed.RULE, "contract", f"{what} changed since it was read.")


def schema_text(given: object) -> str:
    """A schema comes as a value or as JSON text. Text that is no JSON stays as it is, for the contract to report."""
    try:
        text = plain(given) if isinstance(given, str) else json.dumps({} if given is None else given)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The preview schema cannot be written as JSON: {error}.") from None
    with contextlib.suppress(schemas.SchemaError):
        return json.dumps(schemas.loads(text), indent=2, ensure_ascii=False) + "\n"
    return text


def new_component(
    workspace: Workspace, details: Details, source: str, schema: object, *, named: bool = True
) -> Proposal:
    """Unless it is `named`, its import name only stands in for one that is yet to be chosen."""
    name, faults = details.import_name, []
    if not IMPORT_NAME.fullmatch(name):
        faults.append(field_fault(f"The import_name {quote(name)} must be PascalCase: up to 64 letters and digits."))
        name = "Unnamed"
    elif named and (taken := _taken(name, workspace.names_in("components"), workspace, f"components/{{}}/{SOURCE}")):
        faults.append(field_fault(f"The import_name {taken} is taken. Choose another, or edit that component."))
    proposal = _storing(workspace, Stored(f"components/{name}", details, plain(source), schema_text(schema)), None)
    proposal.faults += faults
    if not named:
        proposal.candidate = replace(proposal.candidate, file=SOURCE, schema_file="", import_name=None)
    return proposal


def of_file(workspace: Workspace, file: Path, schema: object, kind: str | None) -> Proposal:
    """A file of the workspace is checked as what it is there. Any other is atomic, unless it is said to be more."""
    path = file.resolve()
    if (content := workspace.content_at(path)) is None:
        refuse_if_large(path)
        raise InputError(f"{file} does not exist, or cannot be read.")
    parts = path.relative_to(workspace.root).parts if workspace.root and path.is_relative_to(workspace.root) else ()
    match parts:
        case ("components", name, "index.vue") if workspace.content(f"components/{name}/{DETAILS}") is not None:
            return changed_component(workspace, name, schema=schema, type=kind)
        case ("projects", project, "pages", _):
            return changed_page(workspace, project, path.stem)
    schema_file = ""
    if schema is None and path.name == SOURCE and (beside := workspace.content_at(path.with_name(SCHEMA))) is not None:
        schema_file = display_name(path.with_name(SCHEMA))
        schema = text_of(beside, schema_file)
    source = text_of(content, display_name(path))
    return Proposal(Candidate(display_name(path), schema_file, source, schema_text(schema), kind or "atomic"))


def changed_component(
    workspace: Workspace,
    import_name: str,
    *,
    source: str | None = None,
    edits: Sequence[SourceEdit] = (),
    schema: object = None,
    base_hash: str | None = None,
    **details: str | None,
) -> Proposal:
    old = workspace.draft(import_name)
    text, faults = edited(old.source if source is None else plain(source), edits)
    given = {name: value for name, value in details.items() if value is not None}
    new = Stored(
        old.folder,
        msgspec.structs.replace(old.details, **given),
        text,
        old.schema if schema is None else schema_text(schema),
    )
    proposal = _storing(workspace, new, old)
    stale = base_hash is not None and base_hash != Candidate.of(workspace, old).hash
    proposal.faults += [baseline_changed(import_name)] if stale else faults
    return proposal


def restored(workspace: Workspace, import_name: str, number: int) -> Proposal:
    version = published(workspace, import_name, number)
    return changed_component(
        workspace, import_name, source=version.source, schema=version.schema, type=version.details.type
    )


def published(workspace: Workspace, import_name: str, number: int) -> Stored:
    workspace.draft(import_name)
    if not (stored := workspace.version(import_name, number)):
        raise InputError(f"{import_name} has no version {number}.")
    assert isinstance(stored.details, Version)
    if Candidate.of(workspace, stored).hash != stored.details.fingerprint:
        raise InputError(f"{workspace.name_of(stored.folder)} was edited after it was published. Put its files back.")
    return stored


def new_page(workspace: Workspace, project: str, page: str, source: str) -> Proposal:
    workspace.project(project)
    faults = []
    if not PLAIN_NAME.fullmatch(page):
        faults.append(field_fault(f"The page's name {quote(page)} must be up to 64 letters, digits, - and _."))
        page = "unnamed"
    elif _taken(
        f"{page}.vue", workspace.names_in(f"projects/{project}/pages"), workspace, f"projects/{project}/pages/{{}}"
    ):
        faults.append(field_fault(f"The project already has a page {page}. Choose another name, or edit that page."))
    return _page(workspace, project, page, plain(source), faults)


def changed_page(
    workspace: Workspace,
    project: str,
    page: str,
    *,
    source: str | None = None,
    edits: Sequence[SourceEdit] = (),
    base_hash: str | None = None,
) -> Proposal:
    old = workspace.page(project, page)
    proposal = _page(workspace, project, page, *edited(old if source is None else plain(source), edits))
    proposal.old_source = old
    if base_hash is not None and base_hash != replace(proposal.candidate, source=old).hash:
        proposal.faults = [baseline_changed(page)]
    return proposal


def _page(workspace: Workspace, project: str, page: str, source: str, faults: list[Diagnostic]) -> Proposal:
    file = page_file(project, page)
    return Proposal(
        Candidate(workspace.name_of(file), "", source, "{}", "page", kind="page"), faults, {file: source}, project
    )


def _taken(name: str, others: list[str], workspace: Workspace, pattern: str) -> str | None:
    """Letter case does not tell names apart, since on many disks it does not."""
    alike = (other for other in others if other.casefold() == name.casefold())
    return next((other for other in alike if workspace.content(pattern.format(other)) is not None), None)


def _storing(workspace: Workspace, new: Stored, old: Stored | None) -> Proposal:
    details = msgspec.structs.replace(new.details, type=TYPES.get(new.details.type, new.details.type))
    proposal = Proposal(Candidate.of(workspace, new), old_source=old.source if old else None)
    if not details.name.strip() or not details.name.isprintable() or len(details.name) > LONGEST_NAME:
        proposal.faults.append(field_fault(f"The name must be one line of 1 to {LONGEST_NAME} characters."))
    elif len(details.description) > LONGEST_DESCRIPTION:
        proposal.faults.append(field_fault(f"The description is longer than {LONGEST_DESCRIPTION} characters."))
    else:
        details.description = plain(details.description)
        # In this order, so that component.json, which makes it a component, comes last.
        texts = {SOURCE: new.source, SCHEMA: new.schema, DETAILS: to_json(details) + "\n"}
        same = (
            {SOURCE: new.source == old.source, SCHEMA: new.schema == old.schema, DETAILS: details == old.details}
            if old
            else {}
        )
        proposal.files = {f"{new.folder}/{name}": text for name, text in texts.items() if not same.get(name)}
    return proposal

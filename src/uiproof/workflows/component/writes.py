"""Stores a proposal if it passes, and if all that its verdict rests on is still as it was."""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from uiproof.components import ComponentVerdict, GateResult, Listing
from uiproof.errors import InputError, unwritable
from uiproof.judge.checker import Judge
from uiproof.verdict import quote, to_json
from uiproof.workflows.component import library, proposals
from uiproof.workflows.component.proposals import Proposal
from uiproof.workflows.component.service import Validation
from uiproof.workflows.component.store import (
    FORMAT_VERSION,
    INDEX,
    PLAIN_NAME,
    SCHEMA,
    SOURCE,
    Project,
    Version,
    Workspace,
)
from uiproof.workflows.component.theme import Theme
from uiproof.workspace.edits import Edit, apply_edits
from uiproof.workspace.promotion import Change, Promoter, StaleError
from uiproof.workspace.roots import MANIFEST
from uiproof.workspace.snapshot import display_name, hash_of
from uiproof.workspace.stored import write_whole

NEW_MANIFEST = f"""# A uiproof component workspace. These choices are the owner's: no tool changes them.
format_version = {FORMAT_VERSION}

# With false, a write passes on contract and compile alone.
render = true
# Every scenario is rendered at each of these sizes, in pixels.
base_font_sizes = [16]
# Packages that components may import, from node_modules in this folder.
allow = []
"""


async def validated(judge: Judge, workspace: Workspace, proposal: Proposal, operation: str) -> ComponentVerdict:
    verdict = await Validation(judge, workspace, proposal.candidate, proposal.project).verdict(
        operation, proposal.faults
    )
    verdict.canonical_diff = proposal.canonical_diff()
    return verdict


async def write(judge: Judge, workspace: Workspace, proposal: Proposal, operation: str, done: str) -> GateResult:
    """`done` says what happens to it, as "created"."""
    verdict = await validated(judge, workspace, proposal, operation)
    return await _stored(judge, workspace, proposal, verdict, done)


async def publish(judge: Judge, workspace: Workspace, import_name: str) -> GateResult:
    draft, proposal = workspace.draft(import_name), proposals.changed_component(workspace, import_name)
    verdict = await validated(judge, workspace, proposal, "publish_component")
    latest = max(workspace.version_numbers(import_name), default=0)
    last = workspace.version(import_name, latest + 1) or workspace.version(import_name, latest)
    if (
        verdict.valid
        and last
        and isinstance(last.details, Version)
        and last.details.fingerprint == proposal.candidate.hash
    ):
        verdict.summary = f"The draft is version {latest} already, so nothing was published. It {verdict.summary}."
        return result_of(verdict, workspace, proposal, applied=False)
    version = Version(
        name=draft.details.name,
        import_name=import_name,
        type=proposal.candidate.plain_type,
        description=draft.details.description,
        number=latest + 1,
        published=datetime.now(UTC).isoformat(timespec="seconds"),
        fingerprint=proposal.candidate.hash,
        dependencies=verdict.dependencies,
        assets={name: hash_of(workspace.content(f"assets/{name}") or b"") for name in verdict.assets if verdict.valid},
    )
    texts = {SOURCE: draft.source, SCHEMA: draft.schema, INDEX: to_json(version) + "\n"}
    proposal.files = {f"{draft.folder}/versions/{version.number}/{name}": text for name, text in texts.items()}
    done = f"published as @workspace-components/{import_name}/v/{version.number}" if verdict.valid else "published"
    return await _stored(judge, workspace, proposal, verdict, done)


async def _stored(
    judge: Judge, workspace: Workspace, proposal: Proposal, verdict: ComponentVerdict, done: str
) -> GateResult:
    kind, applied = proposal.candidate.kind, False
    if verdict.valid:
        try:
            await asyncio.to_thread(_promote, workspace, proposal.files)
            applied = True
        except StaleError as stale:
            proposal.faults = [proposals.baseline_changed(display_name(stale.paths[0]))]
            verdict = await validated(judge, workspace, proposal, verdict.target.operation)
    said = done if applied else f"not {done.partition(' as ')[0]}"
    verdict.summary = f"The {kind} was {said}. The check {'was ' * verdict.retryable}{verdict.summary}."
    return result_of(verdict, workspace, proposal, applied=applied)


def result_of(
    verdict: ComponentVerdict, workspace: Workspace, proposal: Proposal, *, applied: bool, detail: bool = False
) -> GateResult:
    candidate = proposal.candidate
    result = GateResult(
        applied=applied,
        operation=verdict.target.operation,
        status=verdict.status,
        retryable=verdict.retryable,
        candidate_hash=verdict.target.candidate_hash,
        validation=verdict.text(detail=detail),
    )
    if applied or proposal.old_source is not None:
        now = Workspace(workspace.root)
        if candidate.import_name:
            result.component = library.facts_of(now, candidate.import_name)
        elif proposal.project:
            result.page = library.page_facts(now, proposal.project, Path(candidate.file).stem)
    return result


def _promote(workspace: Workspace, files: Mapping[str, str]) -> None:
    """A file that the operation has not read must not exist. One that it has keeps its mark and its line ends."""
    assert workspace.root
    changes = []
    for name, text in files.items():
        path = workspace.path(name)
        before = workspace.read.get(path)
        whole = Edit(path, 0, len(before or b""), text)
        changes.append(Change(path, before, apply_edits(before, "utf-8", [whole]) if before else text.encode()))
    judged = {path: content for path, content in workspace.read.items() if content is not None}
    Promoter(workspace.root).promote(changes, judged)


def init(folder: Path) -> Listing:
    name = display_name(folder)
    if (folder / MANIFEST).exists():
        raise InputError(f"{name} is a component workspace already.")
    try:
        for part in ("components", "assets", "projects", "themes"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        if not (theme := folder / "themes/default.json").exists():
            write_whole(theme, f"{to_json(Theme())}\n".encode())
        write_whole(folder / MANIFEST, NEW_MANIFEST.encode())
    except OSError as error:
        raise unwritable(name, error) from None
    return Listing(
        {"workspace": name}, f"Made a component workspace. Its settings are in {display_name(folder / MANIFEST)}."
    )


def create_project(workspace: Workspace, name: str, **settings: object) -> Listing:
    if not PLAIN_NAME.fullmatch(name):
        raise InputError(f"A project's name is up to 64 letters, digits, - and _, which {quote(name)} is not.")
    try:
        project = msgspec.convert(settings, Project)
        workspace.theme(project.theme)
        _promote(workspace, {f"projects/{name}/project.json": to_json(project) + "\n"})
    except msgspec.ValidationError as error:
        raise InputError(f"Bad project setting: {error}") from None
    except StaleError:
        raise InputError(f"There is a project {name} already.") from None
    return Listing({"project": name, **msgspec.structs.asdict(project)}, f"Made {library.project_line(name, project)}.")

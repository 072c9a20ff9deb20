"""What a workspace holds, for people and for models."""

import itertools
from typing import Any

import msgspec

from uiproof.components import Listing
from uiproof.verdict import count, shorten
from uiproof.workflows.component import kit, proposals
from uiproof.workflows.component.candidate import Candidate
from uiproof.workflows.component.graph import COMPONENTS
from uiproof.workflows.component.store import DETAILS, IMPORT_NAME, INDEX, PLAIN_NAME, Project, Version, Workspace
from uiproof.workspace.listing import files_under

MOST_LISTED = 100


def facts_of(workspace: Workspace, import_name: str) -> dict[str, Any]:
    draft, numbers = workspace.draft(import_name), workspace.version_numbers(import_name)
    candidate, latest = Candidate.of(workspace, draft), max(numbers, default=None)
    return {
        "id": import_name,
        "name": draft.details.name,
        "type": candidate.plain_type,
        "hash": candidate.hash,
        "version": latest,
        "import_path": latest and f"{COMPONENTS}{import_name}/v/{latest}",
    }


def page_facts(workspace: Workspace, project: str, page: str) -> dict[str, Any]:
    return {"project": project, "page": page, "hash": proposals.changed_page(workspace, project, page).candidate.hash}


def project_line(name: str, project: Project) -> str:
    return f"project {name}: {project.width}x{project.height}, {project.base_font_size:g}px, theme {project.theme}"


def contents(workspace: Workspace, query: str) -> Listing:
    drafts = [workspace.draft(name).details for name in _import_names(workspace)]
    found = [
        each for each in drafts if query.casefold() in f"{each.import_name} {each.name} {each.description}".casefold()
    ]
    components = [facts_of(workspace, each.import_name) | {"description": each.description} for each in found]
    lines = [f"{count(len(components), 'component')}{':' * bool(components)}"]
    for each in components[:MOST_LISTED]:
        about = " - ".join(filter(None, (each["name"] * (each["name"] != each["id"]), each["description"])))
        lines.append(
            f"  {each['id']} ({each['type']}) {each['import_path'] or 'not published'}  {shorten(about, 100)}".rstrip()
        )
    lines += [f"  ... and {len(components) - MOST_LISTED} more. Give a query."] * (len(components) > MOST_LISTED)
    projects = {}
    for name in filter(PLAIN_NAME.fullmatch, workspace.names_in("projects")):
        if project := workspace.stored(f"projects/{name}/project.json", Project):
            pages = [each[:-4] for each in workspace.names_in(f"projects/{name}/pages") if each.endswith(".vue")]
            projects[name] = msgspec.structs.asdict(project) | {"pages": pages}
            lines.append(f"{project_line(name, project)}; pages: {shorten(', '.join(pages), 600) or 'none'}")
    assets, theme = asset_names(workspace), workspace.theme()
    lines += [
        f"Assets: {shorten(', '.join(itertools.islice(assets, MOST_LISTED)), 2000) or 'none'}",
        f"Allowed packages: {', '.join(workspace.policy.allow) or 'none'}",
        f"Theme colours (bg-NAME, text-NAME, var(--color-NAME)): {', '.join(theme.colors)}",
        f"Theme fonts (font-NAME): {', '.join(theme.fonts)}. Radii (rounded-NAME): {', '.join(theme.radii)}",
        "Kit, each a default export:",
        *(f"  {path}: {use}" for path, use in kit.manual().items()),
    ]
    data = {"components": components, "projects": projects, "assets": assets, "theme": theme, "kit": kit.manual()}
    return Listing(data | {"allow": workspace.policy.allow}, "\n".join(lines))


def asset_names(workspace: Workspace) -> list[str]:
    folder = workspace.path("assets")
    files = files_under(folder, None) if folder.is_dir() else ()
    return [
        name for file in files if not file.is_symlink() and (name := file.relative_to(folder).as_posix()).isprintable()
    ]


def component(workspace: Workspace, import_name: str, number: int | None) -> Listing:
    stored = workspace.draft(import_name) if number is None else proposals.published(workspace, import_name, number)
    candidate, versions = Candidate.of(workspace, stored), _versions(workspace, import_name)
    users = [
        f"{name} v{version.number}"
        for name in _import_names(workspace)
        for version in _versions(workspace, name)
        if any(path.startswith(f"{COMPONENTS}{import_name}/") for path in version.dependencies)
    ]
    which = f"version {number}" if number else "draft"
    lines = [f"{import_name} ({candidate.plain_type}), {which}: {shorten(stored.details.name, 120)}"]
    lines += [shorten(stored.details.description, 2000)] * bool(stored.details.description)
    lines.append(f"hash: {candidate.hash}")
    for each in versions:
        uses = ", ".join([*each.dependencies, *each.assets])
        same = ", the same as this" * (each.fingerprint == candidate.hash and each.number != number)
        lines.append(f"{COMPONENTS}{import_name}/v/{each.number}{same}" + f"; uses {uses}" * bool(uses))
    lines += [f"Used by: {', '.join(users)}"] * bool(users)
    lines += [f"\n{candidate.file}\n{stored.source.rstrip()}", f"\n{candidate.schema_file}\n{stored.schema.rstrip()}"]
    data = facts_of(workspace, import_name) | {"hash": candidate.hash, "description": stored.details.description}
    data |= {"source": stored.source, "preview_schema": stored.schema, "versions": versions, "used_by": users}
    return Listing({"component": data}, "\n".join(lines))


def page(workspace: Workspace, project: str, name: str) -> Listing:
    facts, source = page_facts(workspace, project, name), workspace.page(project, name)
    heading = f"{name}, in {project_line(project, workspace.project(project))}\nhash: {facts['hash']}"
    return Listing({"page": facts | {"source": source}}, f"{heading}\n\n{source.rstrip()}")


def _import_names(workspace: Workspace) -> list[str]:
    names = filter(IMPORT_NAME.fullmatch, workspace.names_in("components"))
    return [name for name in names if workspace.content(f"components/{name}/{DETAILS}") is not None]


def _versions(workspace: Workspace, import_name: str) -> list[Version]:
    files = (f"components/{import_name}/versions/{number}/{INDEX}" for number in workspace.version_numbers(import_name))
    return [version for file in files if (version := workspace.stored(file, Version))]

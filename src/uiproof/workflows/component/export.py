"""Writes a component, with all that it needs, as a folder that any Vite app with Vue can import."""

import posixpath
from pathlib import Path
from string import Template

import msgspec

from uiproof.components import Listing
from uiproof.judge.checker import Judge
from uiproof.toolchain.references import references_in
from uiproof.verdict import count
from uiproof.workflows.component import kit, library
from uiproof.workflows.component.candidate import Candidate
from uiproof.workflows.component.graph import CANDIDATE
from uiproof.workflows.component.hosting import TEXT_STYLE, host_file, page_facts
from uiproof.workflows.component.service import Validation
from uiproof.workflows.component.store import Workspace
from uiproof.workspace.edits import Edit, apply_edits
from uiproof.workspace.snapshot import display_name
from uiproof.workspace.stored import require_empty, write_tree


async def export(judge: Judge, workspace: Workspace, candidate: Candidate, out: Path) -> Listing:
    require_empty(out)
    validation = Validation(judge, workspace, candidate)
    verdict = await Validation(judge, workspace, candidate).verdict("export")
    if not verdict.valid or not (verdict := await validation.build()).valid:
        return Listing(
            {"exported": False, "validation": verdict.text()}, f"Not exported.\n{verdict.text()}", verdict.status
        )
    graph, bundle, around = validation.graph, validation.bundle, validation.surroundings
    names = {module: module[1:] for module in graph.sources} | {CANDIDATE: f"{candidate.import_name}.vue"}
    files: dict[str, bytes] = {}
    for module, source in graph.sources.items():
        edits = [Edit(Path(), each.start, each.end, each.text) for each in bundle.expansions.get(module, ())]
        for reference in await references_in(judge.worker, source) if module in graph.files else ():
            if reference.kind == "import" and reference.text in graph.aliases:
                path = posixpath.relpath(names[graph.aliases[reference.text]], posixpath.dirname(names[module]) or ".")
                relative = path if path.startswith("../") else f"./{path}"
                edits.append(Edit(Path(), reference.offset, reference.offset + len(reference.text), relative))
        files[names[module]] = apply_edits(source.encode(), "utf-8", edits) or b""
    # A name may be computed, so which assets are needed cannot be known.
    assets = library.asset_names(workspace) if any("useAsset" in module for module in graph.sources) else []
    files |= {f"assets/{name}": workspace.path(f"assets/{name}").read_bytes() for name in assets}
    if f"/kit/{kit.ENVIRONMENT}" in graph.sources:
        mocks = validation.schema.scenarios()[0].state.mocks
        facts = {"theme": around.theme.for_scripts(), "page": page_facts(around.profiles[0]), "mocks": mocks}
        files[f"kit/{kit.ENVIRONMENT}"] = _filled(
            "export-environment.txt", facts=msgspec.json.format(msgspec.json.encode(facts)).decode()
        )
    files["index.js"] = _filled("export-index.txt", name=str(candidate.import_name))
    # The reset stays within the component, so that it leaves the app's own styles alone.
    base = f"@scope (.uiproof-component) {{ {bundle.reset} }}\n.uiproof-component {{ display: contents; {TEXT_STYLE} }}"
    files["styles.css"] = f"{bundle.utilities}\n@layer base {{\n{base}\n}}\n".encode()
    write_tree(out, files)
    packages = sorted(graph.packages)
    lines = [f"Exported {count(len(files), 'file')}. Import the component from {display_name(out)}/index.js."]
    lines += [f"The app needs these packages: {', '.join(packages)}."] * bool(packages)
    return Listing(
        {"exported": True, "out": display_name(out), "files": sorted(files), "packages": packages}, "\n".join(lines)
    )


def _filled(template: str, **values: str) -> bytes:
    return Template(host_file(template)).substitute(values).encode()

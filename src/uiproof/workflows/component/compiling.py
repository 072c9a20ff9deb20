"""The compile stage."""

import re

import msgspec

from uiproof.rules import Rule, component_compile_failed, component_compile_warning
from uiproof.toolchain.worker import Worker
from uiproof.verdict import Diagnostic, shorten
from uiproof.workflows.component.candidate import diagnostic
from uiproof.workflows.component.graph import CANDIDATE, Graph
from uiproof.workflows.component.theme import Theme
from uiproof.workspace.built import Fault

LONGEST_MESSAGE = 300


class Expansion(msgspec.Struct):
    """A style block's range in its source, and its text once Tailwind has been applied."""

    start: int
    end: int
    text: str


class Bundle(msgspec.Struct):
    error: Fault | None = None
    warnings: list[Fault] = []
    code: str = ""
    css: str = ""
    utilities: str = ""
    reset: str = ""
    expansions: dict[str, list[Expansion]] = {}
    sources: list[str] = []
    mappings: str = ""


async def compile_graph(worker: Worker, graph: Graph, theme: Theme, *, wanted: bool) -> tuple[Bundle, list[Diagnostic]]:
    """Unless the bundle is `wanted`, it is built all the same, but neither mapped nor sent back."""
    root = graph.workspace.root
    bundle = await worker.ask(
        "compile",
        Bundle,
        files=graph.sources,
        aliases=graph.aliases,
        entries=[CANDIDATE, *graph.slotted],
        theme=theme.css(),
        # Props and slots may hold Tailwind classes too.
        classes=graph.candidate.schema.replace('\\"', '"'),
        packages={"folder": str(root), "names": sorted(graph.packages)} if graph.packages else None,
        traced=wanted,
        whole=wanted,
    )
    if bundle.error:
        return bundle, [_diagnostic(component_compile_failed.RULE, bundle.error, graph)]
    own = [warning for warning in bundle.warnings if warning.file == CANDIDATE]
    return bundle, [_diagnostic(component_compile_warning.RULE, warning, graph) for warning in own]


def _diagnostic(rule: Rule, fault: Fault, graph: Graph) -> Diagnostic:
    names = {module: path for path, module in graph.aliases.items()} | {CANDIDATE: graph.candidate.file}
    # The bundler names a module by its path from the worker's own folder.
    message = re.sub(r"(?:\.\./)*\.\.(/[^\s\"']+)", lambda path: names.get(path[1], path[1]), fault.message)
    message = re.sub(r"[^\s\"']*/node_modules/", "", message)
    place = graph.place(fault.file, fault.line, fault.column) if fault.line else None
    named = next((each for each in graph.references if each.text == fault.path), None)
    if named and fault.file == CANDIDATE:
        place = graph.place(CANDIDATE, named.line, named.column)
    found = diagnostic(rule, "compile", shorten(message, LONGEST_MESSAGE), place)
    found.facts = {"log_excerpt": shorten(message, 2 * LONGEST_MESSAGE), "truncated": len(message) > LONGEST_MESSAGE}
    return found

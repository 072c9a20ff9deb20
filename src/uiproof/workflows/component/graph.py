"""What a candidate depends on: found by the compiler's parsers, held to the boundary, and followed to the end."""

import difflib
import re
from dataclasses import dataclass, field

from uiproof.rules import component_dependency_invalid
from uiproof.toolchain.install import ToolchainError
from uiproof.toolchain.references import Reference, references_in
from uiproof.toolchain.worker import Worker
from uiproof.verdict import Diagnostic, quote
from uiproof.workflows.component import kit
from uiproof.workflows.component.candidate import Candidate, Place, diagnostic
from uiproof.workflows.component.store import IMPORT_NAME, SOURCE, Version, Workspace
from uiproof.workspace.snapshot import jailed

CANDIDATE = "/candidate.vue"
COMPONENTS = "@workspace-components/"
PUBLISHED = re.compile(rf"{COMPONENTS}({IMPORT_NAME.pattern})/v/([1-9][0-9]{{0,5}})")
_PACKAGE = re.compile(r"((?:@[\w-][\w.-]*/)?[\w-][\w.-]*)(?:/[\w-][\w.-]*)*")
LONGEST_CHAIN = 64


class BrokenDependencyError(Exception):
    def __init__(self, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.suggestion = suggestion


@dataclass
class Graph:
    """The modules to compile, by the ids that the bundler knows them by."""

    workspace: Workspace
    candidate: Candidate
    sources: dict[str, str] = field(default_factory=dict)
    # The user's file for each id. The kit has none.
    files: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    packages: set[str] = field(default_factory=set)
    references: list[Reference] = field(default_factory=list)
    # What the preview schema's slots import.
    slotted: list[str] = field(default_factory=list)
    # For each published version, the chain of imports that leads back to the candidate, if one does.
    _way_back: dict[str, list[str] | None] = field(default_factory=dict)

    @property
    def dependencies(self) -> list[str]:
        return sorted({each.text for each in self.references if each.kind in ("import", "stylesheet")} - {"vue"})

    @property
    def assets(self) -> list[str]:
        return sorted({each.text for each in self.references if each.kind == "asset"})

    def place(self, module: str, line: int, column: int) -> Place | None:
        return Place(self.files[module], self.sources[module], line, column) if module in self.files else None

    async def resolve(self, worker: Worker, slotted: list[str]) -> list[Diagnostic]:
        self.sources[CANDIDATE], self.files[CANDIDATE] = self.candidate.source, self.candidate.file
        self.references, self.slotted = await references_in(worker, self.candidate.source), slotted
        found, rule = [], component_dependency_invalid.RULE
        for reference in self.references:
            try:
                self._follow(reference)
            except BrokenDependencyError as error:
                place = self.place(CANDIDATE, reference.line, reference.column)
                found.append(diagnostic(rule, "contract", str(error), place, suggestion=error.suggestion))
        for path in slotted:
            try:
                if not (PUBLISHED.fullmatch(path) or kit.modules().get(path, "").endswith(".vue")):
                    raise BrokenDependencyError(
                        f"{quote(path, 80)} is no versioned component.",
                        "Write @runtime-kit/NAME.vN or @workspace-components/NAME/v/N.",
                    )
                self._add(path, 0)
            except BrokenDependencyError as error:
                found.append(
                    diagnostic(rule, "contract", f"In the preview schema: {error}", suggestion=error.suggestion)
                )
        return found

    def _follow(self, reference: Reference) -> None:
        text = reference.text
        if reference.kind == "forbidden":
            raise BrokenDependencyError(f"A component cannot use {text}.", "Name each dependency in a plain import.")
        if reference.kind == "file":
            raise BrokenDependencyError(
                f"A component cannot refer to the file {quote(text, 80)}.",
                "Write code in the component itself. For a picture, use AssetImage or useAsset with a file in assets/.",
            )
        if reference.kind == "asset":
            self._require_asset(text)
        elif reference.kind == "stylesheet" and not self._package_of(text):
            raise BrokenDependencyError(
                f"The stylesheet {quote(text, 80)} cannot be imported.",
                'Write the rules in the component. Tailwind is there; for @apply, write @reference "tailwindcss".',
            )
        elif reference.kind != "tailwind" and (chain := self._add(text, 0)):
            names = " → ".join([str(self.candidate.import_name), *chain])
            raise BrokenDependencyError(
                f"The imports form a cycle: {names}.", "Move what they share into a third component."
            )

    def _add(self, path: str, depth: int) -> list[str] | None:
        """Adds a module and all that it needs. Returns the chain of components by which it leads to the candidate."""
        if published := PUBLISHED.fullmatch(path):
            if path not in self._way_back:
                self._way_back[path] = self._add_version(path, published[1], int(published[2]), depth)
            return self._way_back[path]
        if file := kit.modules().get(path):
            self.aliases[path] = f"/kit/{file}"
            self.sources |= {f"/kit/{name}": kit.files()[name] for name in sorted(kit.needed_by(file))}
        elif package := self._package_of(path):
            self._require_package(package)
        elif path.startswith(kit.PREFIX):
            close = difflib.get_close_matches(path, kit.modules(), n=1, cutoff=0.85)
            raise BrokenDependencyError(
                f"The kit has no {quote(path, 80)}.", f"Use {', '.join(close or kit.modules())}."
            )
        elif path.startswith(COMPONENTS):
            raise BrokenDependencyError(f"{quote(path, 80)} names no version.", f"Write {COMPONENTS}IMPORT_NAME/v/N.")
        elif path != "vue":
            raise BrokenDependencyError(f"{quote(path, 80)} is not an allowed import.")
        return None

    def _add_version(self, path: str, name: str, number: int, depth: int) -> list[str] | None:
        workspace = self.workspace
        if depth > LONGEST_CHAIN:
            raise BrokenDependencyError(
                f"The imports go round in a cycle at {name}, or more than {LONGEST_CHAIN} deep."
            )
        if not (stored := workspace.version(name, number)):
            numbers = ", ".join(map(str, workspace.version_numbers(name)))
            advice = (
                f"The published versions of {name} are {numbers}." if numbers else f"Create and publish {name} first."
            )
            raise BrokenDependencyError(f"{path} does not exist.", advice)
        version = stored.details
        assert isinstance(version, Version)
        if Candidate.of(workspace, stored).hash != version.fingerprint:
            raise BrokenDependencyError(
                f"{path} was edited after it was published.", "Its owner must put its files back."
            )
        module = self.aliases[path] = f"/components/{name}.v{number}.vue"
        self.sources[module], self.files[module] = stored.source, workspace.name_of(f"{stored.folder}/{SOURCE}")
        try:
            for asset in version.assets:
                self._require_asset(asset)
            chains = [self._add(each, depth + 1) for each in version.dependencies]
        except BrokenDependencyError as error:
            raise error if depth else BrokenDependencyError(f"Through {path}: {error}", error.suggestion) from None
        chain = [] if name == self.candidate.import_name else next(filter(None, chains), None)
        return None if chain is None else [f"{name} v{number}", *chain]

    def _package_of(self, path: str) -> str | None:
        named = _PACKAGE.fullmatch(path)
        return named[1] if named and named[1] in self.workspace.policy.allow else None

    def _require_package(self, package: str) -> None:
        root = self.workspace.root
        assert root
        if self.workspace.content_at(root / "node_modules" / package / "package.json") is None:
            raise ToolchainError(
                f"{package} is allowed but not installed. Run `npm install {package}` in the workspace."
            )
        # It changes with any package that is installed, so it stands for those that this one needs.
        self.workspace.content_at(root / "node_modules/.package-lock.json")
        self.packages.add(package)

    def _require_asset(self, name: str) -> None:
        workspace = self.workspace
        inside = workspace.root and not name.startswith("/") and jailed(workspace.path("assets"), name)
        if not inside or workspace.content(f"assets/{name}") is None:
            raise BrokenDependencyError(
                f"There is no asset {quote(name, 80)}.", "Name a file in the workspace's assets/."
            )

"""An app made ready for the browser, with the sources that it came from."""

import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

# Outputs are named as if they lay in this folder of the project. It exists nowhere.
OUT = "(built)"


class Fault(msgspec.Struct):
    """An error of a build."""

    message: str
    file: str = ""
    line: int | None = None
    column: int = 1
    # What to look for in the file where no line is known, such as an import that could not be resolved.
    path: str | None = None


@dataclass
class Built:
    root: Path
    # By their names from the root, which start with ../ elsewhere in a workspace.
    sources: Mapping[str, bytes]
    faults: list[Fault] = field(default_factory=list)
    # Where a server of the app's own answers. Without one, the rest describes Vite's output.
    url: str | None = None
    warmed: set[str] = field(default_factory=set)
    outputs: dict[str, bytes] = field(default_factory=dict)
    base: str = "/"
    # The folders of the HTML entries, and of the files that are served as they are.
    pages: str = ""
    public: str | None = None
    # Path prefixes, or patterns that start with ^, which the project's server passes on to a backend.
    proxied: list[str] = field(default_factory=list)
    # The text that the bundler was given, where that differs from the source.
    traced: dict[str, str] = field(default_factory=dict)
    # By the number of a mark in the built CSS: file, line and column, the last two 0 if unknown.
    places: list[tuple[str, int, int]] = field(default_factory=list)

    @property
    def entries(self) -> list[str]:
        """The pages that were built from a source, by their paths in the output."""
        built = (name for name in self.outputs if name.endswith(".html") and self.source_of(name) in self.sources)
        return sorted(built, key=lambda name: (name != "index.html", name))

    def source_of(self, entry: str) -> str:
        return posixpath.normpath(posixpath.join(self.pages, entry))

    def file_for(self, path: str) -> str:
        """The output, or else the public file, that answers a URL's path."""
        if not f"{path}/".startswith(self.base):
            return f"{OUT}{path}"
        name = path[len(self.base) :]
        name += "index.html" * (not name or name.endswith("/"))
        return f"{OUT}/{name}" if name in self.outputs or self.public is None else f"{self.public}/{name}"

    def page_for(self, path: str) -> str | None:
        """What a host that knows of history routing answers a navigation with, where there is no such file."""
        if not f"{path}/".startswith(self.base) or path.lower().endswith((".html", ".htm")):
            return None
        name = path[len(self.base) :].rstrip("/")
        options = (f"{name}.html", f"{name}/index.html", "index.html")
        return next((f"{OUT}/{option}" for option in options if option in self.outputs), None)

    def is_proxied(self, path: str) -> bool:
        return any(_matches(prefix, path) for prefix in self.proxied)

    def path_of(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / name))

    def named_by(self, reference: str) -> str | None:
        """The source that a map or a message means, however it spells the way to the project."""
        parts = reference.partition("?")[0].split("/")
        if "node_modules" in parts:
            return None
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        outside = (name for name in self.sources if name.startswith("../") and reference.endswith(name.lstrip("./")))
        return next((tail for tail in tails if tail in self.sources), None) or next(outside, None)


def _matches(prefix: str, path: str) -> bool:
    try:
        return bool(re.match(prefix, path)) if prefix.startswith("^") else path.startswith(prefix)
    except re.error:
        return False

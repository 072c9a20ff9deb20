"""The runtime kit: our own components and composables, each under a version that never changes its meaning."""

import re
from functools import cache
from pathlib import Path

PREFIX = "@runtime-kit/"
ENVIRONMENT = "environment.js"
_BESIDE = re.compile(r'from "\./([\w.]+)"')


@cache
def files() -> dict[str, str]:
    return {
        path.name: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("kit_files").iterdir())
    }


def modules() -> dict[str, str]:
    """Each import path, with its file."""
    return {PREFIX + name.rpartition(".")[0]: name for name in files() if name != ENVIRONMENT}


def needed_by(name: str) -> set[str]:
    """The file, and those that it imports."""
    return {name}.union(*map(needed_by, _BESIDE.findall(files()[name])))


def manual() -> dict[str, str]:
    """Each import path, with the first line of its file, which says how it is used."""
    first_lines = {path: files()[name].partition("\n")[0] for path, name in modules().items()}
    return {
        path: line.removeprefix("// ").removeprefix("<!-- ").removesuffix(" -->") for path, line in first_lines.items()
    }

"""An app's files: the scaffold, which only we write, and the sources, which a model does."""

import html
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Template

from uiproof.workflows.build.plan import Plan, versioned

SCAFFOLD = Path(__file__).with_name("scaffold_files")
ENTRY = "src/App.jsx"

Sources = Mapping[str, str]


@cache
def scaffold() -> dict[str, str]:
    files = {path.relative_to(SCAFFOLD).as_posix(): path for path in sorted(SCAFFOLD.rglob("*")) if path.is_file()}
    # Under its real name it would apply to this package too.
    return {
        f".{name}" if name == "gitignore" else name: path.read_text(encoding="utf-8") for name, path in files.items()
    }


def whole_app(plan: Plan, sources: Sources) -> dict[str, str]:
    page = Template(scaffold()["index.html"]).substitute(
        title=html.escape(plan.title), language=html.escape(plan.language)
    )
    return {**sources, **scaffold(), "index.html": page, "scenarios.json": versioned(plan.script())}


def listing(sources: Sources) -> str:
    return "\n\n".join(f"=== {name}\n{text.rstrip()}" for name, text in sources.items())

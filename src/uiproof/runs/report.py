"""A self-contained HTML report."""

import base64
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from uiproof.errors import InputError
from uiproof.verdict import WORST_FIRST, Picture, Repair, Report, Verdict
from uiproof.workspace.targets import is_report

if TYPE_CHECKING:
    from jinja2 import Environment


class HtmlReport:
    """Each page's section goes to a scratch file as it is finished, so that memory does not grow with the batch."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "index.html"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if self.path.exists() and not is_report(self.path):
                raise InputError(f"{self.path} exists and is not a uiproof report. Choose another folder.")
            self._scratch = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - closed by finish()
        except OSError as error:
            raise InputError(f"Cannot write a report to {folder}: {error.strerror}.") from None
        self._sections: dict[str, tuple[int, int]] = {}
        self._templates = templates()

    def add(self, verdict: Verdict, pictures: list[Picture]) -> None:
        self._add(verdict.target.name, "page.html", verdict=verdict, pictures=pictures)

    def add_repair(self, result: Repair, before: Verdict, pictures: dict[str, list[Picture]], patch: str) -> None:
        self._add(result.target.name, "repair.html", result=result, before=before, pictures=pictures, patch=patch)

    def _add(self, name: str, template: str, **values: object) -> None:
        section = self._templates.get_template(template).render(values).encode()
        self._sections[name] = (self._scratch.tell(), len(section))
        self._scratch.write(section)

    def finish(self, report: Report) -> Path:
        def sections() -> Iterator[str]:
            for verdict in sorted(report.results, key=_urgency):
                start, length = self._sections[verdict.target.name]
                self._scratch.seek(start)
                yield self._scratch.read(length).decode()

        draft = self.path.with_name(f".index.{os.getpid()}.tmp")
        with self._scratch:
            self._templates.get_template("report.html").stream(report=report, sections=sections()).dump(str(draft))
        return draft.replace(self.path)


def _urgency(verdict: Verdict) -> tuple[int, bool]:
    rank = WORST_FIRST.index("passed" if verdict.valid else verdict.status)
    return rank, not (verdict.applied if isinstance(verdict, Repair) else verdict.diagnostics)


def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("uiproof.runs"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["in_run"] = lambda name: "/".join(name.split("/")[-2:])
    return environment

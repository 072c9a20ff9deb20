"""An HTML report: one file, or for many pages a table and a file for each."""

import base64
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from uiproof.errors import InputError, unwritable
from uiproof.verdict import WORST_FIRST, Picture, Repair, Report, Verdict
from uiproof.workspace.page_files import is_report

if TYPE_CHECKING:
    from jinja2 import Environment

# With its screenshots, a page takes a few hundred kilobytes.
MOST_IN_ONE_FILE = 50
PAGES = "uiproof-pages"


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
            raise unwritable(folder, error) from None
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
        ordered, draft = sorted(report.results, key=_urgency), self.path.with_name(f".index.{os.getpid()}.tmp")
        with self._scratch:
            if len(ordered) <= MOST_IN_ONE_FILE:
                stream = self._templates.get_template("report.html").stream(
                    report=report, sections=map(self._section, ordered)
                )
            else:
                self._write_apart(ordered)
                stream = self._templates.get_template("table.html").stream(report=report, rows=ordered, folder=PAGES)
            try:
                stream.dump(str(draft))
                return draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)

    def _write_apart(self, verdicts: list[Verdict]) -> None:
        (folder := self.path.with_name(PAGES)).mkdir(exist_ok=True)
        for old in folder.glob("*.html"):
            if is_report(old):
                old.unlink()
        for number, verdict in enumerate(verdicts, 1):
            page = self._templates.get_template("one.html").render(verdict=verdict, section=self._section(verdict))
            (folder / f"{number}.html").write_text(page, encoding="utf-8")

    def _section(self, verdict: Verdict) -> str:
        start, length = self._sections[verdict.target.name]
        self._scratch.seek(start)
        return self._scratch.read(length).decode()


def _urgency(verdict: Verdict) -> tuple[int, bool]:
    rank = WORST_FIRST.index("passed" if verdict.valid else verdict.status)
    return rank, not (verdict.applied if isinstance(verdict, Repair) else verdict.diagnostics)


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("uiproof.runs"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["in_run"] = lambda name: "/".join(name.split("/")[-2:])
    return environment

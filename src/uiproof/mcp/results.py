"""What a tool's caller gets: an operation's remarks, its report and its pictures."""

import base64
import mimetypes
from collections.abc import Callable
from pathlib import Path

import msgspec
from mcp import types

from uiproof.components import GateResult, Listing
from uiproof.designs import DesignReport
from uiproof.judge.inspection import Judged
from uiproof.operations import Host
from uiproof.operations.base import Result
from uiproof.reports import RunReport, Tally
from uiproof.runs.redaction import Redactor
from uiproof.verdict import Picture, count
from uiproof.workspace.fence import Fence

MOST_SCREENSHOTS = 4
LONGEST_PATCH = 40_000

Content = list[types.ContentBlock]


class Collector(Host):
    def __init__(self, *, wants_pictures: bool, advanced: Callable[[str], object]) -> None:
        self.fence = Fence(Path.cwd())
        self.wants_pictures = wants_pictures
        self._remarks: list[str] = []
        self._pictures: list[tuple[bool, str, Picture]] = []
        self._advanced = advanced

    def stage(self, label: str, total: int) -> Callable[[], object]:
        return lambda: self._advanced(f"{label} {count(total, 'page')}")

    def note(self, text: str) -> None:
        self._advanced(text)

    def progressed(self, label: str, tally: Tally) -> None:
        self._advanced(f"{label}: {tally.text()}")

    def judged(self, page: Judged) -> None:
        verdict = page.verdict
        self._pictures += [(verdict.valid, verdict.target.name, each) for each in page.pictures if not each.close_up]
        self._pictures = sorted(self._pictures, key=lambda each: each[0])[:MOST_SCREENSHOTS]

    def patched(self, patch: bytes) -> None:
        text = patch.decode(errors="replace") or "The patch is empty."
        self.say(text if len(text) <= LONGEST_PATCH else "The patch is too long to show. Name fewer pages.")

    def say(self, text: str) -> None:
        self._remarks.append(text)

    def content(self, report: Result, redact: Redactor) -> Content:
        text = "\n\n".join([*self._remarks, _text_of(report)])
        # A source that the agent may write back has to reach it as it is.
        content: Content = [types.TextContent(text=text if isinstance(report, Listing) else redact(text))]
        for _, name, picture in self._pictures:
            content += [types.TextContent(text=f"{name} at {picture.viewport}"), _image(picture.image, "image/jpeg")]
        for file in report.request.images if isinstance(report, RunReport) and report.request else ():
            content.append(_image(Path(file).read_bytes(), mimetypes.guess_type(file)[0] or "image/png"))
        return content


def _text_of(report: Result) -> str:
    if isinstance(report, GateResult) and report.operation != "validate_entity":
        return msgspec.json.encode(report).decode()
    if isinstance(report, DesignReport) and not report.request:
        return msgspec.json.encode(msgspec.structs.replace(report, results=[])).decode()
    if not isinstance(report, RunReport):
        return report.text()
    if not (request := report.request):
        return "\n".join([report.text(), *([f"Report: {report.report}"] if report.report else [])])
    how = (
        ""
        if request.familiar
        else "You are the model. Change no file yourself: these tools are called through answer. "
    )
    return f"{report.text()}\n\n{request.text()}\n\n{how}Call answer with request {request.id}"


def _image(content: bytes, media_type: str) -> types.ImageContent:
    return types.ImageContent(data=base64.b64encode(content).decode(), mime_type=media_type)

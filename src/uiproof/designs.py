"""What the design operations take and return. Their JSON is in camelCase, as the project's files are."""

import contextlib
from collections.abc import Iterator
from typing import Annotated

import msgspec

from uiproof.errors import InputError
from uiproof.reports import RunReport
from uiproof.verdict import shorten

STAGES = ("reference-ready", "structure-ready", "merge-ready", "binding-ready", "application-ready", "completed")
FINAL_ROUTE = "visual-binding"
PageId = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
AssetIds = Annotated[list[str], msgspec.Meta(max_length=64)]


class Camel(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    pass


class PageSpec(Camel, omit_defaults=True):
    page_id: PageId
    title: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=200)]
    description: Annotated[str, msgspec.Meta(max_length=4000)]
    application_path: Annotated[
        str, msgspec.Meta(description="a file in the application folder, such as game/home.html")
    ]
    design_asset_id: str | None = None
    extra_design_asset_ids: Annotated[
        list[str], msgspec.Meta(max_length=5, description="other states or scroll positions")
    ] = []
    sprite_asset_ids: AssetIds | None = None
    font_asset_ids: AssetIds | None = None


class Blocker(Camel, omit_defaults=True):
    code: str
    message: str
    # What to do about it.
    next: str
    node_id: str | None = None


class BlockedError(Exception):
    """A page's stage cannot be finished."""

    def __init__(self, code: str, message: str, advice: str) -> None:
        super().__init__(message)
        self.blocker = Blocker(code, message, advice)


@contextlib.contextmanager
def blockers_as_bad_input() -> Iterator[None]:
    """For an operation that has no page's status to report a blocker in."""
    try:
        yield
    except BlockedError as error:
        raise InputError(f"{error} {error.blocker.next}") from None


class PageStatus(Camel, kw_only=True):
    page_id: str
    title: str
    description: str
    application_path: str
    required_design_asset_path: str
    discovered_in: str | None = None
    design_asset_id: str | None = None
    ui_asset_id: str | None = None
    state_revision: int | None = None
    # None until it is prepared.
    stage: str | None = None
    generation_kind: str | None = None
    blockers: list[Blocker] = []
    # "passed", or "skipped" for an application that is no web page.
    rendering: str | None = None
    likeness: float | None = None


class DesignReport(RunReport, kw_only=True):
    operation: str
    source_asset_id: str = msgspec.field(name="sourceAssetId")
    revision: int
    revision_advance_count: int = msgspec.field(name="revisionAdvanceCount")
    pages: list[PageStatus]
    completed: bool = False
    final_stage_route: str | None = msgspec.field(name="finalStageRoute", default=None)
    receipt: str | None = None
    generated: list[str] = []

    def lines(self) -> list[str]:
        lines = []
        for page in self.pages if not self.request else ():
            design = page.design_asset_id or f"needs a design image at {page.required_design_asset_path}"
            facts = (
                [design, f"from {page.discovered_in}" if page.discovered_in else "as given"]
                if self.operation == "discover"
                else [page.stage or "not prepared"]
            )
            facts += ["not rendered"] * (page.rendering == "skipped") + [f"likeness {page.likeness}"] * bool(
                page.likeness
            )
            lines.append(f"{page.page_id}: {', '.join(facts)}")
            for each in page.blockers[:10]:
                lines += [f"  {each.code}: {shorten(each.message, 500)}", f"    next: {each.next}"]
            lines += [f"  ... and {len(page.blockers) - 10} more."] * (len(page.blockers) > 10)
        return [*lines, *(f"Wrote {name}" for name in self.generated)]

    def text(self) -> str:
        return "\n".join([*self.lines(), self.summary])

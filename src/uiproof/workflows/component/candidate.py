"""A whole candidate, and the versioned surroundings that it is checked in."""

import contextlib
from dataclasses import dataclass
from typing import Literal

import msgspec

from uiproof.browser.viewport import Viewport
from uiproof.rules import Rule
from uiproof.verdict import Diagnostic, Excerpt, Location, Severity
from uiproof.workflows.component import schema
from uiproof.workflows.component.store import SCHEMA, SOURCE, TYPES, Stored, Workspace
from uiproof.workflows.component.theme import Theme
from uiproof.workspace.snapshot import hash_of

PROFILE_VERSION = "component-profiles.v1"
CANVAS, SCREEN = (1920, 1080), (1440, 900)
FRAME_WIDTH, PADDING, BASE_FONT_SIZE = 960, 48, 16


@dataclass(frozen=True)
class Candidate:
    # The files that it is, or would be, stored in.
    file: str
    schema_file: str
    source: str
    schema: str
    type: str
    import_name: str | None = None
    kind: Literal["component", "page"] = "component"

    @classmethod
    def of(cls, workspace: Workspace, stored: Stored) -> "Candidate":
        files = (workspace.name_of(f"{stored.folder}/{name}") for name in (SOURCE, SCHEMA))
        return cls(
            next(files), next(files), stored.source, stored.schema, stored.details.type, stored.details.import_name
        )

    @property
    def plain_type(self) -> str:
        return TYPES.get(self.type, self.type)

    @property
    def hash(self) -> str:
        """The same for the same source, schema and type, however the schema is laid out."""
        value = self.schema
        with contextlib.suppress(schema.SchemaError):
            value = schema.loads(self.schema)
        return hash_of(msgspec.json.encode([self.source, value, self.plain_type], order="sorted"))


@dataclass(frozen=True)
class Profile:
    key: str
    page: tuple[int, int]
    screen: tuple[int, int]
    # Left, top, width and height on the screen.
    frame: tuple[int, int, int, int]
    base_font_size: float

    @property
    def viewport(self) -> Viewport:
        return Viewport(*self.screen, mobile=False)


@dataclass(frozen=True)
class Surroundings:
    profiles: tuple[Profile, ...]
    theme_key: str
    theme: Theme


def surroundings_for(workspace: Workspace, kind: str, project_name: str | None = None) -> Surroundings:
    """A component's own check knows no project. A page, or a contextual check, has its project's real settings."""
    if project_name is None:
        profiles = tuple(
            _profile(
                f"component-{kind}-{'default' if size == BASE_FONT_SIZE else f'font{size:g}'}.v1",
                kind,
                CANVAS,
                SCREEN,
                size,
            )
            for size in dict.fromkeys(workspace.policy.base_font_sizes)
        )
        return Surroundings(profiles, "default", workspace.theme())
    project = workspace.project(project_name)
    size = (project.width, project.height)
    profile = _profile(f"project-{project_name}-{kind}.v1", kind, size, size, project.base_font_size)
    return Surroundings((profile,), project.theme, workspace.theme(project.theme))


def _profile(key: str, kind: str, page: tuple[int, int], screen: tuple[int, int], font_size: float) -> Profile:
    if kind == "page":
        return Profile(key, page, page, (0, 0, *page), font_size)
    padding = min(PADDING, screen[0] // 24)
    width = screen[0] - 2 * padding if page == screen else FRAME_WIDTH
    return Profile(key, page, screen, (padding, padding, width, screen[1] - 2 * padding), font_size)


@dataclass(frozen=True)
class Place:
    """A line and a column, from 1, in a text that has a file's name."""

    file: str
    text: str
    line: int
    column: int

    def excerpt(self) -> Excerpt | None:
        lines = self.text.split("\n")
        return Excerpt.around(lines[self.line - 1], self.column) if 0 < self.line <= len(lines) else None


def diagnostic(
    rule: Rule,
    stage: str,
    message: str,
    place: Place | None = None,
    *,
    suggestion: str = "",
    severity: Severity | None = None,
) -> Diagnostic:
    excerpt = place.excerpt() if place else None
    return Diagnostic(
        severity=severity or rule.severity,
        stage=stage,
        source=rule.source,
        code=rule.code,
        message=message,
        location=Location(place.file, place.line, place.column) if place and excerpt else None,
        excerpt=excerpt,
        suggestion=suggestion or rule.suggestion,
    )

"""A workspace's files, and the reading of them. Nothing here looks at a component that was not asked for."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from uiproof.components import ComponentType
from uiproof.errors import InputError
from uiproof.settings import LARGEST_SIDE, LARGEST_TOML, SMALLEST_SIDE
from uiproof.verdict import quote
from uiproof.workflows.component.theme import Theme
from uiproof.workspace.roots import MANIFEST
from uiproof.workspace.snapshot import LARGEST_HELD_FILE, Snapshot, display_name, jailed, refuse_if_large
from uiproof.workspace.stored import decode_stored

FORMAT_VERSION = 1
SOURCE, SCHEMA, DETAILS, INDEX = "index.vue", "preview.schema.json", "component.json", "version.json"
IMPORT_NAME = re.compile(r"[A-Z][A-Za-z0-9]{0,63}")
PLAIN_NAME = re.compile(r"\w[\w-]{0,63}")
TYPES: dict[str, ComponentType] = {
    "page": "page",
    "content": "content",
    "atomic": "atomic",
    "页面组件": "page",
    "内容组件": "content",
    "原子组件": "atomic",
}

T = TypeVar("T")
Side = Annotated[int, msgspec.Meta(ge=SMALLEST_SIDE, le=LARGEST_SIDE)]
FontSize = Annotated[float, msgspec.Meta(ge=8, le=96)]
PackageName = Annotated[str, msgspec.Meta(pattern=r"^(?:@[\w-][\w.-]*/)?[\w-][\w.-]*\Z")]


class Policy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The owner's choices. No tool changes them."""

    format_version: int = FORMAT_VERSION
    render: bool = True
    base_font_sizes: Annotated[tuple[FontSize, ...], msgspec.Meta(min_length=1, max_length=5)] = (16,)
    allow: tuple[PackageName, ...] = ()


class Details(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    import_name: str
    type: str
    description: str = ""


class Version(Details, kw_only=True):
    number: int
    published: str
    # Of the source, the schema and the type.
    fingerprint: str
    dependencies: list[str]
    # Each asset that the source names, with the hash that it had.
    assets: dict[str, str]


class Project(msgspec.Struct, forbid_unknown_fields=True):
    format_version: int = FORMAT_VERSION
    width: Side = 1920
    height: Side = 1080
    base_font_size: FontSize = 16
    theme: str = "default"


@dataclass(frozen=True)
class Stored:
    """A draft or a published version. Texts have \\n line ends, whatever the files have."""

    folder: str
    details: Details
    source: str
    schema: str


class Workspace:
    """One operation's view: each file is read once, and `read` remembers what the operation's result rests on."""

    def __init__(self, root: Path | None) -> None:
        """With no root there are no files, and the default theme and policy."""
        self.root = root
        self.read: dict[Path, bytes | None] = {}
        # The files asked for since this was last cleared, whether or not they had been read before.
        self.used: set[Path] = set()
        self.policy = self._policy() if root else Policy()

    def path(self, name: str) -> Path:
        assert self.root
        if not (path := jailed(self.root, name)):
            raise InputError(f"{quote(name, 100)} leads out of the workspace.")
        return path

    def name_of(self, name: str) -> str:
        return display_name(self.root / name) if self.root else name

    def content(self, name: str) -> bytes | None:
        return self.content_at(self.path(name)) if self.root else None

    def content_at(self, path: Path) -> bytes | None:
        self.used.add(path)
        if path not in self.read:
            self.read[path] = Snapshot().read(path)
        return self.read[path]

    def text(self, name: str) -> str | None:
        if self.root:
            refuse_if_large(self.path(name), LARGEST_TOML if name == MANIFEST else LARGEST_HELD_FILE)
        return None if (content := self.content(name)) is None else text_of(content, self.name_of(name))

    def stored(self, name: str, kind: type[T]) -> T | None:
        text = self.text(name)
        return None if text is None else decode_stored(self.path(name), text.encode(), kind, FORMAT_VERSION)

    def names_in(self, folder: str) -> list[str]:
        path = self.path(folder) if self.root else None
        return sorted(each.name for each in path.iterdir() if each.name[0] != ".") if path and path.is_dir() else []

    def draft(self, import_name: str) -> Stored:
        found = IMPORT_NAME.fullmatch(import_name) and self._component(f"components/{import_name}", DETAILS, Details)
        if not found:
            raise InputError(f"There is no component {quote(import_name)}. Components go by their import names.")
        if found.details.import_name != import_name:
            raise InputError(f"{self.name_of(found.folder)}/{DETAILS} has another import_name than its folder.")
        return found

    def version(self, import_name: str, number: int) -> Stored | None:
        return self._component(f"components/{import_name}/versions/{number}", INDEX, Version)

    def version_numbers(self, import_name: str) -> list[int]:
        folder = f"components/{import_name}/versions"
        names = [name for name in self.names_in(folder) if name.isascii() and name.isdigit()]
        return sorted(int(name) for name in names if self.path(f"{folder}/{name}/{INDEX}").exists())

    def theme(self, key: str = "default") -> Theme:
        theme = self.stored(f"themes/{key}.json", Theme) if PLAIN_NAME.fullmatch(key) else None
        if not theme and key != "default":
            raise InputError(f"There is no theme {quote(key)}. A theme is a file themes/NAME.json.")
        return theme or Theme()

    def project(self, name: str) -> Project:
        if not (project := PLAIN_NAME.fullmatch(name) and self.stored(f"projects/{name}/project.json", Project)):
            raise InputError(f"There is no project {quote(name)}.")
        return project

    def page(self, project: str, page: str) -> str:
        self.project(project)
        source = self.text(page_file(project, page)) if PLAIN_NAME.fullmatch(page) else None
        if source is None:
            raise InputError(f"The project {project} has no page {quote(page)}.")
        return source

    def _component(self, folder: str, file: str, kind: type[Details]) -> Stored | None:
        if not (details := self.stored(f"{folder}/{file}", kind)):
            if self.content(f"{folder}/{SOURCE}") is not None:
                raise InputError(f"{self.name_of(folder)} has lost its {file}. Put that back, or remove the folder.")
            return None
        return Stored(folder, details, self.text(f"{folder}/{SOURCE}") or "", self.text(f"{folder}/{SCHEMA}") or "{}")

    def _policy(self) -> Policy:
        try:
            values = tomllib.loads(self.text(MANIFEST) or "")
            if isinstance(version := values.get("format_version"), int) and version > FORMAT_VERSION:
                raise InputError(f"{self.name_of(MANIFEST)} was written by a newer uiproof. Upgrade to open it.")
            return msgspec.convert(values, Policy)
        except (tomllib.TOMLDecodeError, RecursionError, msgspec.ValidationError) as error:
            raise InputError(f"Cannot read {self.name_of(MANIFEST)}: {error}") from None


def page_file(project: str, page: str) -> str:
    return f"projects/{project}/pages/{page}.vue"


def text_of(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8, which is all that Vite reads. Save it as UTF-8.") from None

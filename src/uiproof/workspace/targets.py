"""Turns what the user named (files, folders, URLs) into pages."""

import os
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from uiproof.errors import InputError
from uiproof.settings import FILE_NAME
from uiproof.suffixes import PAGE_SUFFIXES
from uiproof.verdict import NEEDS_A_SERVER, Skipped, count
from uiproof.workspace.apps import PORT, App, refuse_if_served, vite_app
from uiproof.workspace.listing import files_under
from uiproof.workspace.page_files import head_of, is_report, why_not_a_page
from uiproof.workspace.site import Site, referenced_files, site_for
from uiproof.workspace.snapshot import Snapshot, display_name, jailed, read_given, refuse_size

_UTF16 = (BOM_UTF16_LE, BOM_UTF16_BE)
_OUTPUT = re.compile(r"dist.*|build|out|public|coverage|storybook-static")
# A module, unless its name has a bundler's hash.
_SOURCE_SCRIPT = re.compile(rb"""<script(?=[^<>]*\stype=["']?module)(?![^<>]*assets/[^<>]*[-.][\w-]{8}\.js)""")


@dataclass(frozen=True)
class LocalPage:
    path: Path
    folder: Path
    root: Path | None = None
    # The served folder is never widened beyond this one.
    fence: Path | None = None
    app: App | None = None
    # From the app's base, percent-encoded.
    route: str = ""
    # An app's pages share one reading of its files, and so one build.
    files: Snapshot | None = field(default=None, compare=False)
    # Where the files at hand are too few to tell: see Site.
    absolute_bases: dict[str, str] | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        if self.app and self.app.url:
            return self.app.url.replace(f":{PORT}", "").rstrip("/") + (self.route or "/")
        name = display_name(self.path)
        return f"{name} {self.route}" if self.is_route else name

    @property
    def is_route(self) -> bool:
        """Whether its file has other pages too."""
        return self.route not in ("", "/") and not self.route.endswith(self.path.name)

    def site(self) -> Site:
        if self.app:
            page = self.path.relative_to(self.app.folder).as_posix()
            return Site(self.app.folder, page, self.files or Snapshot(), app=self.app, route=self.route)
        site = site_for(self.path, self.folder, self.root, self.fence)
        site.absolute_bases = self.absolute_bases or site.absolute_bases
        return site


@dataclass(frozen=True)
class RemotePage:
    url: str

    @property
    def name(self) -> str:
        return without_credentials(self.url)


Page = LocalPage | RemotePage


def without_credentials(url: str) -> str:
    return re.sub(r"(?<=://)[^/?#]*@", "", url, count=1)


def find_pages(
    targets: Iterable[str | os.PathLike[str]], root: str | None = None, started: App | None = None
) -> tuple[list[Page], list[Skipped]]:
    """Every page named, once each, and the files in named folders that are not whole pages.

    A whole app is one page with no route, since its routes are not known yet. `started` is the app of the settings.
    """
    root_path = Path(root).resolve() if root else None
    if root_path and not root_path.is_dir():
        raise InputError(f"The root {root} is not a folder.")
    pages: dict[str, Page] = {}
    skipped: list[Skipped] = []
    for target in (os.fspath(target) for target in targets):
        try:
            for page in _expand(target, root_path, started, skipped):
                pages.setdefault(page.name, page)
        except OSError as error:
            raise InputError(f"Cannot read {display_name(Path(error.filename or target))}: {error.strerror}.") from None
    if not pages:
        raise InputError("Name at least one HTML file, folder or URL.")
    return list(pages.values()), skipped


def only_local(pages: Sequence[Page]) -> list[LocalPage]:
    if remote := next((page for page in pages if isinstance(page, RemotePage)), None):
        raise InputError(f"{remote.name} is a URL, and this command works on files.")
    return [page for page in pages if isinstance(page, LocalPage)]


def _expand(target: str, root: Path | None, started: App | None, skipped: list[Skipped]) -> list[Page]:
    if re.match(r"https?://", target, re.IGNORECASE):
        return [_remote(target)]
    if target.lower().startswith("file://"):
        from urllib.request import url2pathname

        target = url2pathname(re.sub(r"(?i)^file://[^/]*|[?#].*", "", target))
    if not os.path.exists(target):  # noqa: PTH110 (Path.exists raises on long names)
        hint = " For a URL, start with http:// or https://." if re.match(r"[\w.-]+:[\d/]|www\.", target) else ""
        raise InputError(f"{target or 'An empty path'} does not exist.{hint}")
    path = Path(target).resolve()
    if not path.is_dir():
        if path.suffix.lower() not in PAGE_SUFFIXES or not path.is_file():
            raise InputError(f"{target} is not an HTML file ({', '.join(PAGE_SUFFIXES)}).")
        if not root and (app := _app_built_from(path)):
            return [LocalPage(path, app.folder, app=app, route=f"/{path.name}")]
        return [_local(path, path.parent, root)]
    if started and started.folder == path:
        return [LocalPage(path / FILE_NAME, path, app=started)]
    found = list(files_under(path, (*PAGE_SUFFIXES, ".json")))
    files = [file for file in found if file.suffix.lower() != ".json"]
    pages: list[Page] = []
    # With a root, the user has said how the files are to be served.
    if not root:
        refuse_if_served(path)
        served = [file.parent for file in found if file.name == "package.json" and App(file.parent).server_framework()]
        skipped += [Skipped(display_name(folder), NEEDS_A_SERVER) for folder in served]
        files = [file for file in files if not any(file.is_relative_to(folder) for folder in served)]
        in_apps, files = _apps_among(files, path)
        pages += in_apps
        if served and not pages and not files:
            refuse_if_served(served[0])
    passed_over = 0
    for file in files:
        leaves_root = file.is_symlink() and not jailed(root or path, os.path.relpath(file, root or path))
        if leaves_root or is_report(file):
            continue
        page = _local(file, path, root)
        if reason := why_not_a_page(file):
            skipped.append(Skipped(page.name, reason))
            passed_over += 1
        else:
            pages.append(page)
    if not pages:
        detail = f", only {count(passed_over, 'template')} or fragments: serve them and check the URL"
        raise InputError(f"{target} holds no HTML pages{detail if passed_over else ' that git does not ignore'}.")
    return pages


def _apps_among(files: list[Path], top: Path) -> tuple[list[LocalPage], list[Path]]:
    """Each Vite project beneath `top` as one page, the sources of one that `top` lies in, and the other files."""
    pages: dict[object, LocalPage] = {}
    app_in, plain = cache(vite_app), []
    for file in sorted(files, key=lambda file: (len(file.parts), file.name != "index.html")):
        within = (folder for folder in file.parents if folder.is_relative_to(top))
        if app := next(filter(None, map(app_in, within)), None):
            pages.setdefault(app, LocalPage(file, app.folder, app=app))
        elif app := _app_built_from(file, app_in):
            pages[file] = LocalPage(file, app.folder, app=app, route=f"/{file.name}")
        else:
            plain.append(file)
    return list(pages.values()), sorted(plain)


def _app_built_from(page: Path, app_in: Callable[[Path], App | None] = vite_app) -> App | None:
    """A page in a project's dist or public folder is no source: it is served as it is."""
    folder = next((folder for folder in page.parents if (folder / "package.json").is_file()), None)
    if not folder or not (app := app_in(folder)):
        return None
    as_it_is = _OUTPUT.fullmatch(page.relative_to(folder).parts[0]) or not _SOURCE_SCRIPT.search(read_given(page))
    return None if as_it_is and page.parent != folder else app


def _remote(url: str) -> RemotePage:
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0:
            return RemotePage(url)
    except ValueError:
        pass
    raise InputError(f"{without_credentials(url)} is not a valid URL.")


def _local(path: Path, folder: Path, root: Path | None) -> LocalPage:
    page = LocalPage(path, folder, root)
    if root and not path.is_relative_to(root):
        raise InputError(f"{page.name} lies outside the root {display_name(root)}.")
    if not jailed(root or folder, path.relative_to(root or folder).as_posix()):
        raise InputError(f"{page.name} is a dotfile or lies in a dot folder, and those are never served.")
    with path.open("rb") as file:
        refuse_size(page.name, file.seek(0, os.SEEK_END))
    if head_of(path).startswith(_UTF16):
        _refuse_garbled_sheets(page)
    return page


def _refuse_garbled_sheets(page: LocalPage) -> None:
    """Only some servers would send the charset that saves such a sheet, and a page with no styles passes."""
    for sheet in sorted(referenced_files(page.path, page.folder)):
        says_what_it_is = (*_UTF16, BOM_UTF8, b'@charset "')
        if sheet.suffix.lower() == ".css" and (head := head_of(sheet)) and not head.startswith(says_what_it_is):
            raise InputError(
                f"{page.name} is saved as UTF-16, so a browser would take {display_name(sheet)} for UTF-16 too, "
                "and find no rule in it. Save the page as UTF-8."
            )

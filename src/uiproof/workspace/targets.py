"""Turns what the user named (files, folders, URLs) into pages."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import webencodings

from uiproof.errors import InputError
from uiproof.verdict import Skipped, count
from uiproof.workspace.site import Site, site_for
from uiproof.workspace.snapshot import LARGEST_HELD_FILE, display_name, jailed

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_DOCUMENT = re.compile(r"<(?:!doctype|html|head|body|title|frameset)[\s>]", re.IGNORECASE)
# Template syntax in these places is a sample or the business of a client-side library.
_VERBATIM = re.compile(
    r"(<(script|style|pre|code|textarea|template)\b[^<>]*>).*?(?:</\2|\Z)|<!--.*?(?:-->|\Z)", re.I | re.S
)
_TEMPLATE = re.compile(
    r"""\A---\s*\n|\{%-?\s*\w+|<\?(?:php|=)|<%[=@-]?\s|\{\{-?\s*(?:[#>]\s*\w|\.[A-Z]|define\s|block\s|template\s)"""
    r"""|<(?:link|script|img)\b[^<>]*\s(?:href|src)=["'][^"'<>]*\{\{|\sth:(?:text|href|each)="""
)


@dataclass(frozen=True)
class LocalPage:
    path: Path
    folder: Path
    root: Path | None = None
    # The served folder is never widened beyond this one.
    fence: Path | None = None

    @property
    def name(self) -> str:
        return display_name(self.path)

    def site(self) -> Site:
        return site_for(self.path, self.folder, self.root, self.fence)


@dataclass(frozen=True)
class RemotePage:
    url: str

    @property
    def name(self) -> str:
        return without_credentials(self.url)


Page = LocalPage | RemotePage


def without_credentials(url: str) -> str:
    return re.sub(r"(?<=://)[^/?#]*@", "", url, count=1)


def find_pages(targets: Iterable[str | os.PathLike[str]], root: str | None = None) -> tuple[list[Page], list[Skipped]]:
    """Every page named, once each, and the files in named folders that are not whole pages."""
    root_path = Path(root).resolve() if root else None
    if root_path and not root_path.is_dir():
        raise InputError(f"The root {root} is not a folder.")
    pages: dict[str, Page] = {}
    skipped: list[Skipped] = []
    for target in (os.fspath(target) for target in targets):
        try:
            for page in _expand(target, root_path, skipped):
                pages.setdefault(page.name, page)
        except OSError as error:
            raise InputError(f"Cannot read {display_name(Path(error.filename or target))}: {error.strerror}.") from None
    if not pages:
        raise InputError("Name at least one HTML file, folder or URL.")
    return list(pages.values()), skipped


def local_pages(targets: Iterable[str | os.PathLike[str]], root: str | None) -> tuple[list[LocalPage], list[Skipped]]:
    pages, skipped = find_pages(targets, root)
    if remote := next((page for page in pages if isinstance(page, RemotePage)), None):
        raise InputError(f"{remote.name} is a URL, and this command works on files.")
    return [page for page in pages if isinstance(page, LocalPage)], skipped


def _expand(target: str, root: Path | None, skipped: list[Skipped]) -> list[Page]:
    if re.match(r"https?://", target, re.IGNORECASE):
        return [_remote(target)]
    if target.lower().startswith("file://"):
        from urllib.request import url2pathname

        target = url2pathname(urlsplit(target).path)
    path = Path(target).resolve()
    if not target or not path.exists():
        hint = " For a URL, start with http:// or https://." if re.match(r"[\w.-]+:[\d/]|www\.", target) else ""
        raise InputError(f"{target or 'An empty path'} does not exist.{hint}")
    if not path.is_dir():
        if path.suffix.lower() not in PAGE_SUFFIXES or not path.is_file():
            raise InputError(f"{target} is not an HTML file ({', '.join(PAGE_SUFFIXES)}).")
        return [_local(path, path.parent, root)]
    pages: list[Page] = []
    passed_over = 0
    for file in files_under(path, PAGE_SUFFIXES):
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
        if file.seek(0, os.SEEK_END) > LARGEST_HELD_FILE:
            raise InputError(f"{page.name} is larger than the limit of {LARGEST_HELD_FILE // 2**20} MiB.")
    return page


def files_under(
    folder: Path, suffixes: tuple[str, ...] | None, ignores: Sequence[tuple[Path, "GitIgnoreSpec"]] = ()
) -> Iterator[Path]:
    """Leaves out dotfiles, node_modules, and what a .gitignore beneath the folder names."""
    if (gitignore := folder / ".gitignore").is_file():
        from pathspec import GitIgnoreSpec

        lines = gitignore.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        ignores = [(folder, GitIgnoreSpec.from_lines(lines)), *ignores]
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or entry.name == "node_modules":
            continue
        is_folder = entry.is_dir() and not entry.is_symlink()
        if not is_folder and not ((suffixes is None or entry.suffix.lower() in suffixes) and entry.is_file()):
            continue
        # The nearest .gitignore that speaks of a path decides.
        opinions = (
            spec.check_file(entry.relative_to(base).as_posix() + "/" * is_folder).include for base, spec in ignores
        )
        if not next((opinion for opinion in opinions if opinion is not None), False):
            yield from files_under(entry, suffixes, ignores) if is_folder else [entry]


def is_report(file: Path) -> bool:
    with file.open("rb") as content:
        return b'<meta name="generator" content="uiproof">' in content.read(512)


def why_not_a_page(file: Path) -> str | None:
    text: str = webencodings.decode(file.read_bytes(), "utf-8")[0]
    if _TEMPLATE.search(_VERBATIM.sub(r"\1", text)):
        return "server template"
    # An emptied file is a broken page, not a fragment.
    return None if _DOCUMENT.search(text) or not text.strip() or file.stem.lower() == "index" else "fragment"

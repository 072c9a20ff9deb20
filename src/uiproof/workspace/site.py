"""Which folder is served for a page, and which file answers each URL path."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

import webencodings

from uiproof.suffixes import ASSET_SUFFIXES, MEDIA_SUFFIXES, SOURCE_SUFFIXES
from uiproof.workspace.apps import App
from uiproof.workspace.built import OUT, Built
from uiproof.workspace.snapshot import LARGEST_HELD_FILE, Snapshot, jailed, stamp_of

PROJECT_MARKERS = (".git", "package.json", "pyproject.toml", "uiproof.toml")
MOST_FILES_SCANNED = 200
# Anything written like a path after a quote, `=` or `(`: attributes, url(), @import, import and fetch alike.
_REFERENCE = re.compile(r"""["'`(=,]\s?((?:\.{0,2}/)?[^\s"'`()<>?#=,:;{}]{1,300}\.\w{1,5})(?![\w.])""")
# Between quotes, a path may hold spaces, brackets and commas too.
_QUOTED = re.compile(r"""["'`](?=[^ (,"'`\n]{0,300}+[ (,])([^"'`<>?#=:;{}\n]{1,300}\.\w{1,5})(?=["'`?#])""")
_CHARSET = re.compile(rb"""(?:<meta\s[^<>]*charset\s*=\s*["']?|\A@charset ")(?!utf-16)([\w-]+)""", re.IGNORECASE)
_FOLLOWED = (".css", ".js", ".mjs")
_SHIPPED = (*SOURCE_SUFFIXES, *ASSET_SUFFIXES, *MEDIA_SUFFIXES)
_LINK = re.compile(r"<a\s[^<>]*>", re.IGNORECASE)


@dataclass
class Site:
    """One page and the files that it may load."""

    root: Path
    page: str
    files: Snapshot
    # Where `/assets/...` lives when that is not directly under the root: first path segment -> folder.
    absolute_bases: dict[str, str] = field(default_factory=dict)
    # For a page of an app. Once that is built, its output and its public files alone are served.
    app: App | None = None
    route: str = ""
    built: Built | None = None

    def path(self, name: str) -> Path | None:
        """The real path of a file that may be served."""
        path = jailed(self.root, name)
        return path if path and self.files.has(path) else None

    def read(self, name: str) -> bytes | None:
        if self.built and name.startswith(OUT):
            return self.built.outputs.get(name.removeprefix(f"{OUT}/"))
        path = jailed(self.root, name)
        return self.files.read(path) if path else None

    @property
    def address(self) -> str:
        """The page's own, from the top of the server."""
        if self.built:
            return self.built.base + self.route.lstrip("/")
        return "/" + quote(self.page, errors="surrogateescape")

    def file_for(self, url_path: str) -> str:
        name = unquote(url_path, errors="surrogateescape").lstrip("/")
        if self.built:
            return self.built.file_for(f"/{name}")
        if name != self.page and (base := self.absolute_bases.get(name.partition("/")[0])):
            name = f"{base}/{name}"
        return f"{name}index.html" if not name or name.endswith("/") else name


def site_for(page: Path, folder: Path, root: Path | None = None, fence: Path | None = None) -> Site:
    """Serve `root` if given; else `folder`, widened only as far as the page's references reach within its project."""
    bases: dict[str, Path] = {}
    if root is None:
        root, bases, _ = _scan(page, folder, fence)
    absolute_bases = {segment: base.relative_to(root).as_posix() for segment, base in bases.items() if base != root}
    return Site(root, page.relative_to(root).as_posix(), Snapshot(), absolute_bases)


def referenced_files(page: Path, folder: Path) -> set[Path]:
    """The stylesheets and scripts that a page names, directly or through others."""
    return {path.resolve() for path in _scan(page, folder)[2]}


def mentioned_files(site: Site) -> set[Path]:
    """The page, and the web files that it seems to name, directly or through its sheets and scripts."""
    page = site.root / site.page
    found, queue = {page}, [page]
    for source in queue:
        for reference in _mentions(source, stamp_of(source)):
            if reference.startswith("/"):
                paths = {site.root / site.file_for(reference)}
            else:
                paths = {Path(os.path.normpath(origin.parent / reference)) for origin in (source, page)}
            for path in (path for path in paths - found if path.suffix.lower() in _SHIPPED and os.path.isfile(path)):  # noqa: PTH113
                found.add(path)
                queue += [path] * (path.suffix.lower() in _FOLLOWED and len(queue) < MOST_FILES_SCANNED)
    return found


def _scan(page: Path, folder: Path, fence: Path | None = None) -> tuple[Path, dict[str, Path], list[Path]]:
    project = project_of(folder, fence)
    outward = [path for path in (folder, *folder.parents) if path.is_relative_to(project)]
    inward = [path for path in page.parents if path.is_relative_to(folder)][::-1]
    candidates = [*inward, *outward]
    root, bases = folder, dict[str, Path]()
    queue = [page]
    for source in queue:
        for reference in _references(source, stamp_of(source)):
            if reference.startswith("/"):
                name = reference.lstrip("/")
                base = next((base for base in candidates if os.path.isfile(base / name)), None)  # noqa: PTH113
                if base is None:
                    continue
                bases.setdefault(name.partition("/")[0], base)
                targets = [(base / name, base)]
            else:
                # A script's imports are relative to the script, but what it fetches is relative to the page.
                paths = {Path(os.path.normpath(origin.parent / reference)) for origin in (source, page)}
                targets = [(path, path.parent) for path in sorted(paths) if os.path.isfile(path)]  # noqa: PTH113
            for target, needed in targets:
                if not target.is_relative_to(project):
                    continue
                root = Path(os.path.commonpath([root, needed]))
                follow = target.suffix.lower() in _FOLLOWED and len(queue) < MOST_FILES_SCANNED
                if follow and target not in queue:
                    queue.append(target)
    return root, bases, queue


def _references(source: Path, stamp: object) -> list[str]:
    return [
        each for each in _mentions(source, stamp) if each.startswith(("/", "../")) or each.lower().endswith(_FOLLOWED)
    ]


@lru_cache(maxsize=512)
def _mentions(source: Path, stamp: object) -> list[str]:
    """`stamp` keeps the cache true: a site's pages all name the same few large files."""
    try:
        if source.stat().st_size > LARGEST_HELD_FILE:
            return []
        content = source.read_bytes()
    except OSError:
        return []
    declared = _CHARSET.search(content, 0, 1024)
    encoding = (declared and webencodings.lookup(declared[1].decode())) or webencodings.UTF8
    # Links are not followed, so they give no reason to serve more.
    text = _LINK.sub("", webencodings.decode(content, encoding)[0])
    written = (*_REFERENCE.findall(text), *_QUOTED.findall(text))
    # A browser takes a backslash for a slash.
    found = dict.fromkeys(unquote(each.strip().replace("\\", "/")) for each in written)
    return [reference for reference in found if not reference.startswith("//")]


def project_of(folder: Path, fence: Path | None = None) -> Path:
    """The widest folder that may be served. Never one beyond the fence, nor the home folder or one above it."""
    if fence:
        return project if (project := project_of(folder)).is_relative_to(fence) else fence
    home, here = Path.home().resolve(), Path.cwd().resolve()
    allowed = [folder, *(parent for parent in folder.parents if not home.is_relative_to(parent))]
    for candidate in allowed:
        if any((candidate / marker).exists() for marker in PROJECT_MARKERS):
            return candidate
    if here in allowed:
        return here
    # An unmarked site, such as a download, shows its top by its index page.
    return next((path for path in reversed(allowed[:4]) if (path / "index.html").is_file()), folder)

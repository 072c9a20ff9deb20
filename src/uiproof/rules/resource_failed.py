"""The page, or a file that it asks for, does not load.

This is an error for the page's own stylesheets, scripts, images, media, frames and data files, and for any image that a
server refuses. It is a warning where the page carries on whole: a font, an image that was replaced or is not shown, an
API call, or another site's optional file.

```html
<img src="images/Logo.png" alt="Acme"> <!-- The file is images/logo.png. -->
```

Instead, correct the address or add the file.
"""

import difflib
import os
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from uiproof.browser.journal import Request
from uiproof.rules._base import Finding, Rule, View
from uiproof.verdict import shorten
from uiproof.workspace.snapshot import jailed

NOUNS = {"Document": "page", "XHR": "request for", "Fetch": "request for", "Other": "file", "TextTrack": "text track"}
# Asked for by the browser on its own account, or only in case they are needed.
UNSEEN_KINDS = ("Ping", "Prefetch", "Preflight", "Manifest", "CSPViolationReport")


async def judge(view: View) -> list[Finding]:
    journal = view.tab.journal
    findings = []
    for request in journal.failures():
        if request.blocked or request.kind in UNSEEN_KINDS or request.url.endswith("/favicon.ico"):
            continue
        name = shorten(view.name_of(request.url), 120)
        loaders = await view.loaders(request.url)
        findings.append(
            Finding(
                f"The {NOUNS.get(request.kind, request.kind.lower())} {name} failed: {request.failure}.",
                _advice(view, request),
                await view.tab.probe("describeNumber", loaders[0]["id"]) if loaders else None,
                {"url": name, "status": request.status},
                request=request,
                key=name,
                harmless=not await _is_missed(view, request),
            )
        )
    failed = {request.url for request in journal.failures()}
    for image in await view.loaders():
        if (
            image["shown"]
            and image["broken"]
            and image["url"] not in failed
            and image["url"].startswith(("data:", journal.origin))
        ):
            name = shorten(view.name_of(image["url"]), 60)
            element = await view.tab.probe("describeNumber", image["id"])
            advice = "Point it at a real image file."
            findings.append(Finding(f"{name} is not an image that the browser can show.", advice, element, key=name))
    return findings


async def _is_missed(view: View, request: Request) -> bool:
    """Whether a person is worse off for the failure."""
    own = view.tab.journal.is_own(request.url)
    loaders = await view.loaders(request.url)
    if request.kind == "Document" and request.main_frame:
        return True
    if not own and not (request.kind == "Image" and request.status in (404, 410)):
        return False
    if request.kind == "Image":
        if loaders:
            return any(loader["shown"] for loader in loaders)
        # With no element that names it, it is a background; unless a script or a fallback took it away.
        from_sheet = request.initiator["type"] == "parser" and request.initiator.get("lineNumber") is None
        return from_sheet or bool(await view.tab.probe("paintsWith", request.url))
    if request.kind == "Media":
        return any(loader["broken"] for loader in loaders)
    if request.kind in ("Fetch", "XHR"):
        suffix = PurePosixPath(urlsplit(request.url).path).suffix
        return (request.method == "GET" and suffix not in ("", ".php")) or (
            not view.tab.mount and (request.status or 0) >= 500
        )
    return request.kind in ("Stylesheet", "Script", "Document") and not (loaders and loaders[0]["optional"])


def _advice(view: View, request: Request) -> str:
    if (request.status or 0) >= 500 and not view.tab.mount:
        return "The address is right, and the server failed. Its log says where."
    built = view.tab.built if view.tab.mount and request.kind == "Document" else None
    if built and built.path_of(built.source_of(urlsplit(request.url).path.removeprefix(built.base))).is_file():
        return "The page is there, but the build leaves it out. Add it to the inputs in Vite's configuration."
    if view.tab.mount and (name := view.file_of(request.url)):
        root = view.tab.mount.site.root
        if request.method not in ("GET", "HEAD"):
            return "A file server cannot answer this. Start the real server and check its URL."
        if os.path.isfile(root / name):  # noqa: PTH113 - Path.is_file raises on long names
            return "Dotfiles, unreadable files and links that leave the root are not served. Move it, or set --root."
        if spelled := _other_case(root, name):
            return f"The file is named {spelled}; letter case matters on most servers."
        if (path := jailed(root, name)) and (alike := _alike(path)):
            return f"Correct the address, or add the file. That folder has {shorten(', '.join(alike), 80)}."
    return "Correct the address, or add the file."


def _alike(missing: Path) -> list[str]:
    """Files of the same type beside it, the nearest in name first."""
    try:
        names = [
            path.name for path in missing.parent.iterdir() if path.suffix == missing.suffix and path.name[0] != "."
        ]
    except (OSError, ValueError):
        return []
    return difflib.get_close_matches(missing.name, sorted(names), n=2, cutoff=0.3)


def _other_case(root: Path, name: str) -> str | None:
    path = root
    for part in PurePosixPath(name).parts:
        try:
            path = next(entry for entry in path.iterdir() if entry.name.casefold() == part.casefold())
        except (OSError, StopIteration):
            return None
    return path.relative_to(root).as_posix()


RULE = Rule("RESOURCE_FAILED", "error", "browser-network", __name__, judge)

"""Finds the pages that the application declares. It changes nothing."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from uiproof.designs import PageSpec
from uiproof.errors import InputError
from uiproof.workflows.design.project import Project

REGISTRY = "ui-pages.json"
SCANNED = ("game_design.md", "index.html", "game.js", "style.css")
MOST_PAGES = 100
_DECLARATION = re.compile(r"@genarrative-ui-page\s*(?=\{)")


@dataclass(frozen=True)
class Declared:
    page: PageSpec
    # FILE:LINE, or for a page that an operation was handed, None.
    place: str | None


def discover(project: Project) -> list[Declared]:
    found = []
    for file in (REGISTRY, *SCANNED):
        name = f"{project.manifest.application_folder}/{file}"
        if (content := project.content(name)) is None or (file != REGISTRY and b"@genarrative-ui-page" not in content):
            continue
        try:
            text = content.decode("utf-8-sig")
            for offset, value in _registered(text) if file == REGISTRY else _declared(text):
                place = f"{name}:{text.count(chr(10), 0, offset) + 1}"
                found.append(Declared(msgspec.convert(value, PageSpec), place))
                if len(found) > MOST_PAGES:
                    raise InputError(f"{place}: there are more than {MOST_PAGES} pages.")
        except UnicodeError:
            raise InputError(f"{name} is not UTF-8. Save it as UTF-8.") from None
        except json.JSONDecodeError as error:
            raise InputError(f"{name}:{error.lineno}: this is not JSON: {error.msg}.") from None
        except RecursionError:
            raise InputError(f"{name}: a page's JSON is nested too deeply.") from None
        except msgspec.ValidationError as error:
            raise InputError(f"{place}: {error}.") from None
    return checked(project, found)


def checked(project: Project, pages: list[Declared]) -> list[Declared]:
    """Sorted by id. Letter case does not tell ids apart, since they become file names."""
    seen: dict[str, Declared] = {}
    for each in pages:
        where, page_id = each.place or "pages", each.page.page_id
        if not page_id.isprintable():
            raise InputError(f"{where}: a pageId has only letters, digits, - and _.")
        if (first := seen.setdefault(page_id.casefold(), each)) is not each:
            raise InputError(
                f"{where}: the page {page_id} is declared twice" + f", first at {first.place}" * bool(first.place) + "."
            )
        if fault := project.application_fault(each.page.application_path):
            raise InputError(f"{where}: the applicationPath {fault}.")
    return sorted(pages, key=lambda each: each.page.page_id)


def _declared(text: str) -> Iterator[tuple[int, object]]:
    for match in _DECLARATION.finditer(text):
        yield match.start(), json.JSONDecoder().raw_decode(text, match.end())[0]


def _registered(text: str) -> Iterator[tuple[int, object]]:
    """The registry is a list of pages, or an object with that list as `pages`."""
    whole = json.loads(text)
    pages = whole.get("pages") if isinstance(whole, dict) else whole
    if not isinstance(pages, list):
        raise json.JSONDecodeError('expected a list of pages, or {"pages": [...]}', text, 0)
    opening = re.search(r'"pages"\s*:\s*\[' if isinstance(whole, dict) else r"\[", text)
    offset = opening.end() if opening else 0
    for page in pages:
        offset += len(text[offset:]) - len(text[offset:].lstrip(" \t\r\n,"))
        yield offset, page
        offset = json.JSONDecoder().raw_decode(text, offset)[1]

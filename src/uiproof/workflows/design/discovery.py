"""Finds the pages that the application declares. It changes nothing."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from uiproof.designs import PageSpec
from uiproof.errors import InputError
from uiproof.workflows.design.project import Project
from uiproof.workspace.snapshot import refuse_if_large
from uiproof.workspace.stored import text_in

REGISTRY = "ui-pages.json"
SCANNED = ("game_design.md", "index.html", "game.js", "style.css")
MOST_PAGES = 100
WORD = "@genarrative-ui-page"
_DECLARATION = re.compile(rf"{WORD}\s*(?=\{{)")
# A page has no numbers, and Python refuses a very long whole one with an error of another kind.
_JSON = json.JSONDecoder(parse_int=float)
_GAP = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class Declared:
    page: PageSpec
    # FILE:LINE, or for a page that an operation was handed, None.
    place: str | None


def discover(project: Project) -> list[Declared]:
    refuse_if_large(project.path(f"{project.manifest.application_folder}/{REGISTRY}"))
    found = []
    for file in (REGISTRY, *SCANNED):
        name = f"{project.manifest.application_folder}/{file}"
        if (content := project.content(name)) is None or (
            file != REGISTRY and WORD.encode() not in content.replace(b"\0", b"")
        ):
            continue
        try:
            text = text_in(content)
            for offset, value in _registered(text) if file == REGISTRY else _declared(text):
                place = f"{name}:{text.count(chr(10), 0, offset) + 1}"
                # Through bytes, which refuse the half of a character that JSON can spell.
                found.append(Declared(msgspec.json.decode(json.dumps(value), type=PageSpec), place))
                if len(found) > MOST_PAGES:
                    raise InputError(f"{place}: there are more than {MOST_PAGES} pages.")
        except UnicodeError:
            raise InputError(f"{name} is not UTF-8. Save it as UTF-8.") from None
        except json.JSONDecodeError as error:
            raise InputError(f"{name}:{error.lineno}: this is not JSON: {error.msg}.") from None
        except RecursionError:
            raise InputError(f"{name}: a page's JSON is nested too deeply.") from None
        except msgspec.MsgspecError as error:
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
        yield match.start(), _JSON.raw_decode(text, match.end())[0]


def _registered(text: str) -> Iterator[tuple[int, object]]:
    """The registry is a list of pages, or an object with that list as `pages`."""
    whole = _JSON.decode(text)
    pages = whole.get("pages") if isinstance(whole, dict) else whole
    if not isinstance(pages, list):
        raise json.JSONDecodeError('expected a list of pages, or {"pages": [...]}', text, 0)
    offset = _past_gap(text, 0)
    if isinstance(whole, dict):
        offset = max(start for key, start in _members(text, offset + 1) if key == "pages")
    offset += 1
    for page in pages:
        yield (offset := _past_gap(text, offset)), page
        offset = _JSON.raw_decode(text, offset)[1]


def _members(text: str, offset: int) -> Iterator[tuple[str, int]]:
    """Each key of a sound object, and where its value starts."""
    while text[offset := _past_gap(text, offset)] != "}":
        key, offset = _JSON.raw_decode(text, offset)
        yield key, (offset := _past_gap(text, offset))
        offset = _JSON.raw_decode(text, offset)[1]


def _past_gap(text: str, offset: int) -> int:
    return gap.end() if (gap := _GAP.match(text, offset)) else offset

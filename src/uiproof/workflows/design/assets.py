"""Registers images and fonts, once they are verified, and gives their bytes back only as they were registered."""

import io
import logging
import re
from pathlib import Path

from uiproof.designs import BlockedError
from uiproof.errors import InputError
from uiproof.verdict import shorten
from uiproof.workflows.design.project import Asset, Face, Files, Kind, Project, Source, short_hash
from uiproof.workspace.images import SHORTEST_SIDE, read_image
from uiproof.workspace.snapshot import Snapshot, display_name, hash_of, jailed_path, refuse_if_large

FOLDERS = {"ui-prototype": "assets/ui-pages", "sprite": "assets/sprites", "font": "assets/fonts"}


def design_path(page_id: str) -> str:
    return f"{FOLDERS['ui-prototype']}/{page_id}.png"


def register(project: Project, file: Path, kind: Kind, page_id: str | None, source: Source) -> Asset:
    """A file outside the project is copied in, as is the design image of a named page."""
    file = file.resolve()
    inside = jailed_path(project.root, file)
    name = file.relative_to(project.root).as_posix() if inside else f"{FOLDERS[kind]}/{file.name.lstrip('.')}"
    name = design_path(page_id) if page_id else name
    if not name.isprintable():
        raise InputError(f"{display_name(file)} has a name that cannot be stored. Rename it.")
    slug = "-".join(re.findall(r"[a-z0-9]+", Path(name).stem.lower()))[:32]
    asset = Asset(
        "-".join(filter(None, (kind.removeprefix("ui-"), slug, short_hash(name)[:6]))),
        kind,
        name,
        "",
        "",
        source=source,
    )
    if kind == "font":
        refuse_if_large(file)
        content = Snapshot().read(file) or b""
        asset.font, asset.media_type = _face_of(content, file)
    else:
        image = read_image(file, 1 if kind == "sprite" else SHORTEST_SIDE)
        content, asset.media_type, asset.width, asset.height = (
            image.content,
            image.media_type,
            image.width,
            image.height,
        )
    asset.hash = hash_of(content)

    def add() -> Files | None:
        assets = project.manifest.assets
        old = next((each for each in assets if each.path == name), None)
        if old and old.kind != kind:
            raise InputError(f"{name} is registered as a {old.kind}. An asset never changes its kind.")
        if project.content(name) not in (None, content) and not (old and page_id):
            raise InputError(
                f"The project has another {name}. Rename {display_name(file)}, or replace that file first."
            )
        if old and source == Source():
            asset.source = old.source
        if old == asset and project.content(name) == content:
            return None
        assets[:] = [*(each for each in assets if each is not old), asset]
        return {name: content}

    project.commit(add)
    return asset


def verified(project: Project, asset: Asset) -> bytes:
    content = project.content(asset.path)
    if content is None or hash_of(content) != asset.hash:
        fault = "is missing" if content is None else "has changed since it was registered"
        raise BlockedError(
            "ASSET_CHANGED", f"{asset.path} {fault}.", f"Put it back, or add it again with --kind {asset.kind}."
        )
    return content


def _face_of(content: bytes, file: Path) -> tuple[Face, str]:
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        font = TTFont(io.BytesIO(content))
        names, traits = font["name"], font["OS/2"]
        family, face = shorten(names.getBestFamilyName(), 80), shorten(names.getBestSubFamilyName(), 80)
        if not all(glyph in font["hmtx"].metrics for glyph in font.getBestCmap().values()):
            raise ValueError
        kind = font.flavor or ("otf" if font.sfntVersion == "OTTO" else "ttf")
        return Face(
            family, face, traits.usWeightClass, "italic" if traits.fsSelection & 1 else "normal"
        ), f"font/{kind}"
    # fontTools lets through whatever a damaged table happens to raise.
    except Exception:
        raise InputError(f"{display_name(file)} is missing, or is not a whole TTF, OTF, WOFF or WOFF2 font.") from None

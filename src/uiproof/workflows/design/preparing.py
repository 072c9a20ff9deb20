"""Makes UI resources: one for each page of a workflow, or one to go with a lone prototype."""

import itertools
from collections.abc import Sequence

import msgspec

from uiproof.designs import BlockedError, PageSpec
from uiproof.errors import InputError
from uiproof.verdict import quote
from uiproof.workflows.design import assets, state
from uiproof.workflows.design.project import Asset, Files, Kind, Project, Source, short_hash
from uiproof.workflows.design.state import DesignImage, State

MOST_SPRITES = 64


def resources_of(project: Project, source_id: str) -> dict[str, Asset]:
    """By page id. A resource that only bridges the prototype counts while it has no pages."""
    linked = [asset for asset in project.all_of("UI") if asset.source.source_asset_id == source_id]
    return {
        str(asset.source.page_id): asset for asset in [each for each in linked if not each.source.bridged] or linked
    }


def design_of(project: Project, page: PageSpec) -> Asset | None:
    if page.design_asset_id:
        return project.asset(page.design_asset_id, "ui-prototype")
    return next(
        (each for each in project.all_of("ui-prototype") if each.path == assets.design_path(page.page_id)), None
    )


def prepare(project: Project, source: Asset, pages: Sequence[PageSpec]) -> dict[str, BlockedError]:
    """All of the pages or none. Returns what stands in the way, by page id."""
    wanted, blocked = {}, {}
    others = {page_id: each for page_id, each in resources_of(project, source.id).items() if not each.source.bridged}
    ids = {page.page_id for page in pages}
    users = {
        project.asset(str(each.source.resource_id), "ui-prototype").hash: key
        for key, each in others.items()
        if key not in ids
    }
    for page in pages:
        try:
            wanted[page.page_id] = new = _state_for(project, source, page)
            for image in new.images:
                if (user := users.setdefault(image.hash, page.page_id)) != page.page_id:
                    message = f"{image.path} is the design of {user} already."
                    raise BlockedError("DESIGN_SHARED", message, "Register a design image of this page's own.")
        except BlockedError as error:
            blocked[page.page_id] = error
    for page_id, new in wanted.items() if not blocked else ():
        key = short_hash(source.id, page_id)[:8]
        _store(project, Asset(f"ui-{page_id}-{key}", "UI", f"ui/{page_id}.{key}.json", "application/json", ""), new)
    return blocked


def bridge(project: Project, any_id: str) -> tuple[Asset, bool]:
    """The UI resource of a prototype, and whether it had to be made."""
    found: list[tuple[Asset, bool]] = []

    def link() -> Files | None:
        named = next((each for each in project.manifest.assets if each.id == any_id), None)
        prototype = named or next((each for each in project.all_of("ui-prototype") if any_id in _ids_of(each)), None)
        if not prototype or prototype.kind not in ("ui-prototype", "UI"):
            raise InputError(f"There is no ui-prototype {quote(any_id, 80)}.")
        linked = (
            each
            for each in project.all_of("UI")
            if each is prototype or (_ids_of(each) & _ids_of(prototype) and prototype.kind != "UI")
        )
        if existing := min(linked, key=lambda each: each.source.bridged, default=None):
            found.append((existing, False))
            return None
        taken = {each.path for each in project.manifest.assets}
        number = next(
            n
            for n in itertools.count(1)
            if (name := f"ui/UI 设计 {n}.json") not in taken and not project.path(name).exists()
        )
        folder = project.manifest.application_folder
        page = PageSpec(f"design-{number}", f"UI 设计 {number}", "", f"{folder}/design-{number}.html", prototype.id)
        new = _state_for(project, prototype, page)
        asset = Asset(
            f"ui-design-{short_hash(prototype.id)[:8]}", "UI", f"ui/UI 设计 {number}.json", "application/json", ""
        )
        asset.source = _source_for(project, new)
        asset.source.bridged = True
        project.manifest.assets.append(asset)
        found.append((asset, True))
        return state.files_for(asset, new)

    project.commit(link)
    return found[-1]


def _ids_of(asset: Asset) -> set[str]:
    return set(filter(None, (asset.id, asset.source.resource_id, asset.source.asset_object_id)))


def _source_for(project: Project, new: State) -> Source:
    design = project.asset(new.images[0].asset_id, "ui-prototype")
    return Source(None, design.id, design.source.asset_object_id, new.source_asset_id, new.page_id)


def _state_for(project: Project, source: Asset, page: PageSpec) -> State:
    if not (design := design_of(project, page)):
        advice = f"uiproof design add IMAGE --kind ui-prototype --page {page.page_id}"
        raise BlockedError(
            "DESIGN_MISSING", f"No design image is registered at {assets.design_path(page.page_id)}.", advice
        )
    designs = [
        design,
        *(
            project.asset(each, "ui-prototype")
            for each in dict.fromkeys(page.extra_design_asset_ids)
            if each != design.id
        ),
    ]

    def allowed(given: list[str] | None, kind: Kind) -> list[Asset]:
        return project.all_of(kind) if given is None else [project.asset(each, kind) for each in given]

    sprites, fonts = allowed(page.sprite_asset_ids, "sprite"), allowed(page.font_asset_ids, "font")
    if len(sprites) > MOST_SPRITES:
        raise BlockedError(
            "TOO_MANY_SPRITES",
            f"It would have {len(sprites)} sprites.",
            f"Name at most {MOST_SPRITES} in spriteAssetIds.",
        )
    for asset in (*designs, *sprites, *fonts):
        assets.verified(project, asset)
    return State(
        page_id=page.page_id,
        title=page.title,
        description=page.description,
        application_path=page.application_path,
        source_asset_id=source.id,
        images=[DesignImage(each.id, each.path, each.width or 0, each.height or 0, each.hash) for each in designs],
        sprite_asset_ids=sorted({each.id for each in sprites}),
        font_asset_ids=sorted({each.id for each in fonts}),
    )


def _store(project: Project, blank: Asset, wanted: State) -> None:
    def change() -> Files | None:
        asset = next((each for each in project.manifest.assets if each.id == blank.id), None)
        if not asset and project.path(blank.path).exists():
            raise InputError(f"{blank.path} exists, but is not in the manifest. Move it away.")
        old = state.load(project, asset) if asset and project.path(asset.path).exists() else None
        new = _carried_over(old, msgspec.structs.replace(wanted)) if old else msgspec.structs.replace(wanted)
        if new == old:
            return None
        if not asset:
            project.manifest.assets.append(asset := blank)
        asset.source = _source_for(project, new)
        return state.files_for(asset, new)

    project.commit(change)


def _carried_over(old: State, new: State) -> State:
    """What was read stays while the images do, and what was bound while its asset is allowed."""
    new.revision = old.revision
    if [image.hash for image in old.images] != [image.hash for image in new.images]:
        return new
    new.readings, new.tree, new.bound = old.readings, [msgspec.structs.replace(node) for node in old.tree], old.bound
    for key, nodes in new.items().items():
        field = key.partition(":")[0]
        before, now = (getattr(each, f"{field}_asset_ids") for each in (old, new))
        if before != now and getattr(nodes[0], field) not in now:
            new.bound = [each for each in new.bound if each != key]
    for node in new.tree:
        node.sprite = node.sprite if node.sprite in new.sprite_asset_ids else None
        node.font = node.font if node.font in new.font_asset_ids else None
    return new

"""The images that the app should look like, and how near it comes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from uiproof.errors import InputError
from uiproof.judge.likeness import THRESHOLD, Look, likeness
from uiproof.judge.outline import outline
from uiproof.rules import unlike_reference
from uiproof.verdict import Diagnostic, Picture
from uiproof.workspace.images import GivenImage, read_image

MOST_IMAGES, MOST_BYTES = 4, 18 * 2**20
# A narrower and upright image is of a phone.
WIDEST_PHONE_IMAGE = 1300


class Match(msgspec.Struct):
    """A reference, and the page or state that is most like it."""

    reference: int
    key: str
    viewport: str
    score: float
    structure: float
    colour: float
    layout: float


def read_references(files: Sequence[str]) -> list[GivenImage]:
    if len(files) > MOST_IMAGES:
        raise InputError(f"There are {len(files)} reference images, and the limit is {MOST_IMAGES}.")
    images = [read_image(Path(file)) for file in files]
    if sum(len(image.content) for image in images) > MOST_BYTES:
        raise InputError(f"The reference images together are larger than the limit of {MOST_BYTES // 2**20} MiB.")
    for file, image in zip(files, images, strict=True):
        if Look.of(image.content).is_blank:
            raise InputError(f"{file} is blank, or nearly so: it has no layout for an app to be like.")
    return images


@dataclass(frozen=True)
class Measured:
    matches: list[Match]
    diagnostics: list[Diagnostic]


def measure(references: Sequence[GivenImage], pictures: Mapping[str, Sequence[Picture]]) -> Measured:
    matches, diagnostics = [], []
    for number, image in enumerate(references, 1):
        look, of_phone = Look.of(image.content), image.height > 1.5 * image.width and image.width < WIDEST_PHONE_IMAGE
        shots = [
            (likeness(look, picture.image), key, picture)
            for key, taken in pictures.items()
            for picture in taken
            if not picture.close_up and (picture.viewport == "375x812") == of_phone
        ]
        if not shots:
            continue
        best, key, picture = max(shots, key=lambda shot: shot[0].score)
        matches.append(Match(number, key, picture.viewport, best.score, best.structure, best.colour, best.layout))
        if best.score < THRESHOLD:
            rule = unlike_reference.RULE
            parts = f"structure {best.structure:.2f}, colour {best.colour:.2f}, layout {best.layout:.2f}"
            diagnostics.append(
                Diagnostic(
                    severity="error",
                    source=rule.source,
                    code=rule.code,
                    message=f"Likeness to reference {number} is {best.score:.2f} ({parts}), below {THRESHOLD}.",
                    viewport=picture.viewport,
                    scenario_key=key,
                    facts={"reference": outline(look), "app": outline(Look.of(picture.image, look.height))},
                    suggestion=rule.suggestion,
                )
            )
    return Measured(matches, diagnostics)

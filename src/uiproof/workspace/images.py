"""Reads an image that a user gives, going by its content and not by its name."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from uiproof.errors import InputError
from uiproof.workspace.snapshot import display_name

FORMATS = ("PNG", "JPEG", "WEBP")
LARGEST_FILE = 6 * 2**20
MOST_PIXELS, SHORTEST_SIDE = 25_000_000, 64


@dataclass(frozen=True)
class GivenImage:
    content: bytes
    media_type: str
    width: int
    height: int


def read_image(file: Path, shortest_side: int = SHORTEST_SIDE) -> GivenImage:
    name = display_name(file)
    try:
        with file.open("rb") as opened:
            content = opened.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{name} is larger than the limit of {LARGEST_FILE // 2**20} MiB.")
    too_large = InputError(f"{name} has more than {MOST_PIXELS:,} pixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            if min(image.size) < shortest_side:
                raise InputError(
                    f"{name} is {image.width}x{image.height}. Each side must be {shortest_side} pixels or more."
                )
            image.load()
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
            return GivenImage(content, f"image/{kind}", image.width, image.height)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError):
        raise InputError(f"{name} is not a whole PNG, JPEG or WebP image.") from None

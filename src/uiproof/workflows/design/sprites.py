"""Whether a node's box is that of a whole sprite, or of its artwork without the transparent margin."""

import io
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageStat

# Of 255. Artwork drawn too small also matches a flat design, so a near tie goes to the larger.
NEAR_TIE = 4


def margin_to_cut(sprite_file: bytes, design: Image.Image, box: Sequence[float]) -> list[float] | None:
    """Top, right, bottom and left, in percent. The model draws its boxes before it has seen any sprite."""
    sprite = Image.open(io.BytesIO(sprite_file)).convert("RGBA")
    artwork = sprite.getchannel("A").getbbox()
    if not artwork or artwork == (0, 0, *sprite.size):
        return None
    x, y, width, height = map(round, box)
    if not (0 <= x < x + width <= design.width and 0 <= y < y + height <= design.height):
        return None
    drawn = design.crop((x, y, x + width, y + height)).convert("RGB")
    if _mismatch(sprite.crop(artwork), drawn) > _mismatch(sprite, drawn) + NEAR_TIE:
        return None
    (left, top, right, bottom), (wide, tall) = artwork, sprite.size
    return [100 * share for share in (top / tall, 1 - right / wide, 1 - bottom / tall, left / wide)]


def _mismatch(sprite: Image.Image, drawn: Image.Image) -> float:
    """With the sprite placed as `object-fit: contain` places it."""
    scale = min(drawn.width / sprite.width, drawn.height / sprite.height)
    fitted = sprite.resize((max(1, round(sprite.width * scale)), max(1, round(sprite.height * scale))))
    left, top = (drawn.width - fitted.width) // 2, (drawn.height - fitted.height) // 2
    under = drawn.crop((left, top, left + fitted.width, top + fitted.height))
    difference = ImageChops.difference(fitted.convert("RGB"), under)
    return max(ImageStat.Stat(difference, fitted.getchannel("A")).mean)

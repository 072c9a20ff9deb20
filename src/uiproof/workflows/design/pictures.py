"""The pictures that the binder is shown."""

import io
from collections.abc import Sequence

from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from uiproof.agent.messages import Image

CELL, COLUMNS, MARK = 180, 6, "#ff00aa"


def with_boxes(content: bytes, boxes: Sequence[tuple[int, Sequence[float]]]) -> Image:
    picture = Pillow.open(io.BytesIO(content)).convert("RGB")
    pen, size = ImageDraw.Draw(picture), max(14, picture.width // 70)
    for number, (left, top, width, height) in boxes:
        pen.rectangle((left - 2, top - 2, left + width + 2, top + height + 2), outline=MARK, width=2)
        pen.text(
            (left, max(0, top - size - 4)),
            str(number),
            MARK,
            ImageFont.load_default(size),
            stroke_width=2,
            stroke_fill="white",
        )
    return _png(picture)


def contact_sheet(sprites: Sequence[bytes]) -> Image:
    """Numbered from 1, on a grey that shows both light and dark ones."""
    columns = min(COLUMNS, len(sprites))
    sheet = Pillow.new("RGB", (columns * CELL, -(-len(sprites) // columns) * CELL), "#9aa0a8")
    for index, content in enumerate(sprites):
        sprite = Pillow.open(io.BytesIO(content)).convert("RGBA")
        sprite.thumbnail((CELL - 20, CELL - 40))
        left, top = index % columns * CELL + 10, index // columns * CELL + 4
        sheet.paste(sprite, (left, top + 26), sprite)
        ImageDraw.Draw(sheet).text((left, top), f"S{index + 1}", "black", ImageFont.load_default(18))
    return _png(sheet)


def _png(picture: Pillow.Image) -> Image:
    content = io.BytesIO()
    picture.save(content, "PNG", compress_level=1)
    return Image(content.getvalue(), "image/png")

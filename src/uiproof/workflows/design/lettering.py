"""How wide a text will be, so that a line of a design stays one line in another font."""

import io
import unicodedata
from collections.abc import Callable

from uiproof.workflows.design.tree import Node

# Advances in ems, as in Arial and the fonts that stand in for it. Other letters and the digits have the usual one.
USUAL = 0.56
_BY_WIDTH = {
    0.19: "'",
    0.22: "ijl",
    0.26: "|",
    0.28: " !,./:;I[\\]ft",
    0.33: "()-`r{}",
    0.35: '"',
    0.39: "*",
    0.47: "^",
    0.5: "Jcksvxyz",
    0.58: "+<=>~",
    0.61: "FTZ",
    0.67: "&ABEKPSVXY",
    0.72: "CDHNRUw",
    0.78: "GOQ",
    0.83: "Mm",
    0.89: "%",
    0.94: "W",
    1.02: "@",
}
_SANS = {letter: width for width, letters in _BY_WIDTH.items() for letter in letters}
SMALLEST_SHARE, OVERHANG, WRAPS_BEYOND = 0.7, 1.02, 1.1

Advances = Callable[[str], float | None]


def advances_in(font_file: bytes) -> Advances:
    from fontTools.ttLib import TTFont

    font = TTFont(io.BytesIO(font_file))
    glyphs, metrics, em = font.getBestCmap(), font["hmtx"].metrics, font["head"].unitsPerEm
    return lambda letter: metrics[glyphs[ord(letter)]][0] / em if ord(letter) in glyphs else None


def is_one_line(node: Node) -> bool:
    room_for_two = node.box[3] >= 1.9 * max(node.font_size, node.line_height * 0.9)
    # A padded button is as tall as two lines, so its text must also be too long for one.
    wraps = node.kind == "text" or _ems(node, None) * node.font_size > node.box[2] * WRAPS_BEYOND
    return "\n" not in node.text and not (room_for_two and wraps)


def fitted_size(node: Node, own: Advances | None) -> float:
    """The node's font size, made smaller if its one line would otherwise leave its box."""
    ems = _ems(node, own)
    if not ems or node.kind == "input" or not is_one_line(node):
        return node.font_size
    return max(node.font_size * SMALLEST_SHARE, min(node.font_size, node.box[2] * OVERHANG / ems))


def _ems(node: Node, own: Advances | None) -> float:
    def advance(letter: str) -> float:
        if own and (width := own(letter)) is not None:
            return width
        if unicodedata.east_asian_width(letter) in "WF":
            return 1
        weight = (1.08 if node.bold else 1) * (0.92 if node.generic_font == "serif" else 1)
        return 0.6 if node.generic_font == "monospace" else _SANS.get(letter, USUAL) * weight

    return sum(map(advance, node.text))

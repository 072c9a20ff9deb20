"""A workspace's design tokens, as Tailwind takes them."""

from typing import Annotated

import msgspec

from uiproof.verdict import quote
from uiproof.workflows.component.colours import is_colour
from uiproof.workspace.snapshot import hash_of

FORMAT_VERSION = 1
TokenName = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9-]*\Z")]
# One CSS value, which can end neither its declaration nor its block: plain words, closed strings, closed brackets.
_WORDS = r"""(?:[^;{}<>\\"'()@!*\x00-\x1f]|"[^"\\<\x00-\x1f]*"|'[^'\\<\x00-\x1f]*')"""
TokenValue = Annotated[str, msgspec.Meta(pattern=rf"^(?:{_WORDS}|\((?:{_WORDS}|\({_WORDS}*\))*\))+\Z", max_length=400)]

COLORS = {
    "primary": "#2457d6",
    "on-primary": "#ffffff",
    "accent": "#7a3fd1",
    "background": "#ffffff",
    "surface": "#f4f6f9",
    "text": "#1b2028",
    "muted": "#566070",
    "border": "#dde1e7",
    "success": "#1a7442",
    "warning": "#8f5d00",
    "danger": "#c62a2f",
}
FONTS = {"sans": "system-ui, sans-serif", "mono": "ui-monospace, monospace"}
RADII = {"card": "0.75rem"}


class Theme(msgspec.Struct, forbid_unknown_fields=True):
    format_version: int = FORMAT_VERSION
    colors: dict[TokenName, TokenValue] = {}
    fonts: dict[TokenName, TokenValue] = {}
    radii: dict[TokenName, TokenValue] = {}
    icon_stroke_width: Annotated[float, msgspec.Meta(gt=0, le=10)] = 2

    def __post_init__(self) -> None:
        for name, value in self.colors.items():
            if not is_colour(value):
                raise ValueError(f"its colour {name} is {quote(value)}, which is no CSS colour")
        # The kit draws with these, so a theme changes them but cannot lack them.
        self.colors, self.fonts, self.radii = COLORS | self.colors, FONTS | self.fonts, RADII | self.radii

    def css(self) -> str:
        groups = {"color": self.colors, "font": self.fonts, "radius": self.radii}
        tokens = (f"--{group}-{name}: {value};" for group, values in groups.items() for name, value in values.items())
        return f"@theme static {{ {' '.join(tokens)} }}"

    def for_scripts(self) -> dict[str, object]:
        return {
            "colors": self.colors,
            "fonts": self.fonts,
            "radii": self.radii,
            "iconStrokeWidth": self.icon_stroke_width,
        }

    def fingerprint(self) -> str:
        return hash_of(msgspec.json.encode(self, order="sorted"))

"""A screen to judge on."""

from dataclasses import dataclass

WIDEST_PHONE_OR_TABLET = 1023


@dataclass(frozen=True)
class Viewport:
    width: int
    height: int
    # Touch, overlay scrollbars, and the viewport tag counts.
    mobile: bool

    @classmethod
    def of_size(cls, width: int, height: int) -> "Viewport":
        return cls(width, height, mobile=width <= WIDEST_PHONE_OR_TABLET)

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

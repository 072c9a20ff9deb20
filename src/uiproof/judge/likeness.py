"""How like a reference image a screenshot is: in structure, colours and the layout of blocks, but not in its words."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

# See docs/figures.md for how it was set.
THRESHOLD = 0.65
WIDTH = 192
# In pixels at that width: a page that is moved by a thirtieth of its width is still the same page.
SHIFTS = (-6, -3, 0, 3, 6)

Grid = NDArray[np.float64]


@dataclass(frozen=True)
class Likeness:
    structure: float
    colour: float
    layout: float

    @property
    def score(self) -> float:
        """A geometric mean, so that the right colours cannot make up for an empty page."""
        return round(float(self.structure**0.35 * self.colour**0.3 * self.layout**0.35), 3)


class Look:
    """An image, reduced to what a squint sees."""

    def __init__(self, image: Image.Image, height: int | None = None) -> None:
        """With `height`, the top of the image, continued in its last colours if it is too short."""
        natural = max(1, round(image.height * WIDTH / image.width))
        self.height = height or min(max(natural, 32), 4 * WIDTH)
        # Only the rows that are kept are scaled: a narrow image grows by the square of its scale.
        rows = min(natural, self.height)
        top = (0, 0, image.width, image.height * rows / natural)
        fine = np.asarray(
            image.convert("RGB").resize((4 * WIDTH, 4 * rows), Image.Resampling.BOX, top), dtype=np.float64
        )
        filler = np.broadcast_to(np.median(fine[-1], axis=0), (4 * self.height - len(fine), 4 * WIDTH, 3))
        self._fine = np.concatenate([fine, filler])
        self.pixels: Grid = self._fine.reshape(self.height, 4, WIDTH, 4, 3).mean(axis=(1, 3))

    @classmethod
    def of(cls, content: bytes, height: int | None = None) -> "Look":
        image = Image.open(io.BytesIO(content)).convert("RGBA")
        return cls(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image), height)

    @property
    def is_blank(self) -> bool:
        return bool(_blurred(self.blocks, 4).std() < 0.01 or not _blurred(self.detail, 3).any())

    @cached_property
    def detail(self) -> Grid:
        """Where there are edges, from 0 to 1. The faint edge of a card counts nearly as much as black text."""
        steps = [
            np.abs(np.diff(self._fine, axis=axis, append=self._fine.take([-1], axis))).max(axis=2) for axis in (0, 1)
        ]
        edges = np.clip((np.maximum(*steps) - 4) / 24, 0, 1)
        return np.asarray(edges.reshape(self.height, 4, WIDTH, 4).mean(axis=(1, 3)))

    @cached_property
    def palette(self) -> Grid:
        """The share of each of 6 x 6 x 6 colours, each pixel being spread over its nearest ones."""
        scaled = self.pixels.reshape(-1, 3) / 255 * 5
        weights = np.clip(1 - np.abs(scaled[:, :, None] - np.arange(6)), 0, 1)
        return np.asarray(np.einsum("pr,pg,pb->rgb", weights[:, 0], weights[:, 1], weights[:, 2]).ravel() / len(scaled))

    @cached_property
    def background(self) -> Grid:
        rounded = (self.pixels.reshape(-1, 3) // 4).astype(int)
        keys = rounded @ np.array([4096, 64, 1])
        return np.asarray(np.median(self.pixels.reshape(-1, 3)[keys == np.bincount(keys).argmax()], axis=0))

    @cached_property
    def blocks(self) -> Grid:
        """Where there is anything but background, from 0 to 1."""
        apart = np.abs(self.pixels - self.background).max(axis=2)
        return np.asarray(np.clip((apart - 2) / 10, 0, 1) * 0.6 + np.clip(apart / 160, 0, 1) * 0.4)


def likeness(reference: Look, screenshot: bytes) -> Likeness:
    shot = Look.of(screenshot, reference.height)
    colour = float(np.sqrt(reference.palette * shot.palette).sum()) ** 2
    structure = _agreement(np.sqrt(_blurred(reference.detail, 3)), np.sqrt(_blurred(shot.detail, 3)))
    layout = _agreement(_blurred(reference.blocks, 4), _blurred(shot.blocks, 4))
    return Likeness(round(structure, 3), round(colour, 3), round(layout, 3))


def _blurred(grid: Grid, radius: float) -> Grid:
    image = Image.fromarray((grid * 255).round().astype(np.uint8))
    return np.asarray(image.filter(ImageFilter.GaussianBlur(radius)), dtype=np.float64) / 255


def _agreement(first: Grid, second: Grid) -> float:
    """The best concordance over small shifts: 1 for equal grids, 0 for unrelated ones or if either is flat."""
    margin = max(SHIFTS)
    padded, best = np.pad(second, margin, mode="edge"), 0.0
    for down in SHIFTS:
        for right in SHIFTS:
            moved = padded[margin + down :, margin + right :][: first.shape[0], : first.shape[1]]
            together = 2 * float(((first - first.mean()) * (moved - moved.mean())).mean())
            best = max(best, together / (float(first.var() + moved.var() + (first.mean() - moved.mean()) ** 2) + 1e-6))
    return best

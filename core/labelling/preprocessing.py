"""What is done to a photo before the second paper's networks see it."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.cache import Arrays
from core.errors import RackmatchError
from core.photos.foreground import foreground
from core.photos.photo import Photo, Pixels

NORMALISATIONS = ("standard", "unit", "none")
SIDES = range(16, 228)
MASK_SIDE = 256


@dataclass(frozen=True)
class Preprocessing:
    """`standard` gives each channel a mean of 0 and a spread of 1; `unit` gives 0 to 1."""

    side: int
    remove_background: bool = False
    grey: bool = False
    normalisation: str = "standard"

    def __post_init__(self) -> None:
        if self.side not in SIDES:
            raise RackmatchError(
                f"Cannot resize to {self.side} pixels. Use {SIDES[0]} to {SIDES[-1]}."
            )
        if self.normalisation not in NORMALISATIONS:
            raise RackmatchError(
                f'No normalisation "{self.normalisation}". Use {", ".join(NORMALISATIONS)}.'
            )

    def pixels(self, photo: Photo) -> Pixels:
        """(side, side, 3), before normalisation."""
        size = (self.side, self.side)
        pixels = photo.pixels(size=size)
        if self.remove_background:
            mask = foreground(photo.fitted(MASK_SIDE)).astype(np.float32)
            cover = cv2.resize(mask, size, interpolation=cv2.INTER_AREA)[..., None]
            pixels = (pixels * cover + 255 * (1 - cover)).round().astype(np.uint8)
        if self.grey:
            pixels = np.dstack([cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)] * 3).astype(np.uint8)
        return pixels

    def preview(self, photo: Photo) -> list[tuple[str, Pixels]]:
        """The photo after each step in turn, with a caption."""
        steps = {"Resized": Preprocessing(self.side)}
        if self.remove_background:
            steps["Background removed"] = Preprocessing(self.side, remove_background=True)
        if self.grey:
            steps["Grey"] = self
        shown = [(caption, step.pixels(photo)) for caption, step in steps.items()]
        scaled = scaling(shown[-1][1], self.normalisation)
        values = shown[-1][1] * scaled["scale"] + scaled["offset"]
        stretched = (values - values.min()) * (255 / (float(np.ptp(values)) or 1))
        caption = f"Values from {values.min():.3g} to {values.max():.3g}"
        return [*shown, (caption, stretched.round().astype(np.uint8))]


def scaling(sample: np.ndarray, normalisation: str = "standard") -> Arrays:
    """The `scale` and `offset`, along the last axis, that normalise inputs like these."""
    values = sample.reshape(-1, sample.shape[-1])
    if normalisation == "standard":
        spread = values.std(axis=0, dtype=np.float64)
        # An input that hardly varies in a small sample must not be blown up.
        scale = 1 / np.maximum(spread, 0.1 * spread.mean() or 1)
        offset = -values.mean(axis=0, dtype=np.float64) * scale
    else:
        scale = np.full(values.shape[1], 1 / 255 if normalisation == "unit" else 1)
        offset = np.zeros_like(scale)
    return {"scale": scale.astype(np.float32), "offset": offset.astype(np.float32)}

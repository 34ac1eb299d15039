"""What is done to a photo before Bhoir and Patil's networks see it."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

import cv2
import numpy as np
from annotated_types import Interval

from core import validation
from core.networks.architectures import Scaling
from core.photos import Photo, Pixels
from core.photos.foreground import foreground

Normalisation = Literal["standard", "unit", "none"]
NORMALISATIONS = get_args(Normalisation)
SIDES = range(16, 228)
MASK_SIDE = 256


@dataclass(frozen=True)
class Preprocessing:
    """`standard` gives each channel a mean of 0 and a spread of 1; `unit` gives 0 to 1."""

    side: Annotated[int, Interval(ge=SIDES[0], le=SIDES[-1])]
    remove_background: bool = False
    grey: bool = False
    normalisation: Normalisation = "standard"

    def __post_init__(self) -> None:
        validation.check_settings(self)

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
        values = scaling(shown[-1][1], self.normalisation).scaled(shown[-1][1])
        stretched = (values - values.min()) * (255 / (float(np.ptp(values)) or 1))
        caption = f"Values from {values.min():.3g} to {values.max():.3g}"
        return [*shown, (caption, stretched.round().astype(np.uint8))]


def scaling(sample: np.ndarray, normalisation: str = "standard") -> Scaling:
    """What normalises inputs like these."""
    values = sample.reshape(-1, sample.shape[-1])
    if normalisation == "standard":
        spread = values.std(axis=0, dtype=np.float64)
        # An input that hardly varies in a small sample must not be blown up.
        scale = 1 / np.maximum(spread, 0.1 * spread.mean() or 1)
        offset = -values.mean(axis=0, dtype=np.float64) * scale
    else:
        scale = np.full(values.shape[1], 1 / 255 if normalisation == "unit" else 1)
        offset = np.zeros_like(scale)
    return Scaling(scale.astype(np.float32), offset.astype(np.float32))

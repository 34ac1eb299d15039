"""A photo's windows, with the pixels that it takes to show them."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from core.features import Region
from core.features.windowed import STAGE_WIDTHS, WindowFeatures
from core.photos import Pixels
from core.photos.foreground import foreground

PHOTO_SIDE = 640


@dataclass(frozen=True, eq=False)
class Subject:
    """A region's `pixels`, its windows' (n, 2048) `features` and their (n, 4) `boxes` in it.

    `photo_boxes` are in pixels of the whole photo, and `mask` is 0 on a plain backdrop.
    """

    title: str
    features: np.ndarray
    boxes: np.ndarray
    photo_boxes: np.ndarray
    pixels: Pixels
    mask: np.ndarray

    @classmethod
    def of(cls, title: str, region: Region, extracted: WindowFeatures) -> Self:
        photo = region.read()
        box = photo.region(region.box)
        scale = PHOTO_SIDE / max(box.width, box.height)
        pixels = photo.pixels(box, (round(box.width * scale), round(box.height * scale)))
        boxes = np.rint((extracted.boxes - (box.left, box.top) * 2) * scale).astype(int)
        features = extracted.windows[:, -STAGE_WIDTHS[-1] :].astype(np.float32)
        # A drawn box lies on the garment, whose own colour would pass for a backdrop.
        mask = np.ones(pixels.shape[:2], np.uint8) if region.box else foreground(pixels)
        return cls(title, features, boxes, extracted.boxes, pixels, mask)

    def __len__(self) -> int:
        return len(self.features)

    def window(self, number: int, side: int) -> np.ndarray:
        """One window's (side, side, 3) pixels."""
        left, top, right, bottom = self.boxes[number]
        crop = self.pixels[top:bottom, left:right]
        return cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)

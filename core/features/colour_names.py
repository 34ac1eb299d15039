"""A product's main colour in a word, read from its photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.features.extraction import Extractor, Region
from core.photos import Pixels
from core.photos.foreground import foreground


@dataclass(frozen=True)
class ColourName(Extractor[str]):
    """Gives the name of the colour that most of the foreground has."""

    output = str

    def extract(self, regions: Sequence[Region]) -> list[str]:
        return [_main(region.read().fitted(96)) for region in regions]


def _main(pixels: Pixels) -> str:
    hsv = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    hue, saturation, value = hsv[foreground(pixels) > 0].T
    pale, warm, reddish = saturation < 0.12, (hue >= 15) & (hue < 65), (hue < 15) | (hue >= 320)
    rules = {
        "black": (value < 0.3) & (saturation * value < 0.08),
        "white": pale & (value > 0.8),
        "grey": pale,
        "beige": warm & (saturation < 0.35) & (value > 0.55),
        "brown": warm & (value < 0.65),
        "pink": reddish & (saturation < 0.55) & (value > 0.6),
        "red": reddish,
        "orange": hue < 38,
        "yellow": hue < 65,
        "green": hue < 185,
        "blue": hue < 260,
        "purple": hue >= 260,
    }
    first_fitting = np.argmax(list(rules.values()), axis=0)
    return list(rules)[np.bincount(first_fitting).argmax()]

"""Texture as Gatys, Ecker and Bethge define it: which feature maps fire in the same places."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.features.extraction import Extractor, Region
from core.networks import runtime
from core.networks.specs import NetworkSpec
from core.photos import Pixels
from core.photos.foreground import foreground
from core.vectors import unit

# The deviation of a query's weights about its centre, as a share of its side.
FOCUS = 0.21


@dataclass(frozen=True)
class GramMatrix(Extractor[np.ndarray]):
    """Gives a (41616,) unit vector, over a product's foreground or a query's centre."""

    of_product: bool
    side: int = 224

    output = np.ndarray
    bytes_per_photo = 170_000
    seconds_per_photo = 0.04

    @property
    def network(self) -> NetworkSpec:
        return NetworkSpec("inception_maps", self.side)

    def extract(self, regions: Sequence[Region]) -> list[np.ndarray]:
        views, weights = zip(*map(self._view, regions), strict=True)
        (described,) = runtime.load(self.network)(np.stack([_shrunk(v, self.side) for v in views]))
        return [
            root_of_gram(maps, _shrunk(weight, len(maps))).astype(np.float16)
            for maps, weight in zip(described, weights, strict=True)
        ]

    def _view(self, region: Region) -> tuple[Pixels, np.ndarray]:
        """A product is cropped, so that its print is about as large as in a query's box."""
        if not self.of_product:
            bell = cv2.getGaussianKernel(self.side, FOCUS * self.side, cv2.CV_32F)
            return region.read().pixels(region.box, (self.side, self.side)), bell @ bell.T
        pixels = region.read().fitted(2 * self.side, region.box)
        mask = foreground(pixels)
        left, top, width, height = cv2.boundingRect(mask)
        crop = np.s_[top : top + height, left : left + width]
        return pixels[crop], mask[crop].astype(np.float32)


def _shrunk(image: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)


def root_of_gram(maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The upper triangle of √(Σ w x xᵀ) over (rows, columns, channels) maps, at unit length.

    Without the root, the few strongest patterns would decide every comparison.
    """
    places = (maps * np.sqrt(weights)[..., None]).reshape(-1, maps.shape[-1])
    strengths, patterns = np.linalg.eigh(places.T @ places)
    root = patterns * np.sqrt(np.maximum(strengths, 0)) @ patterns.T
    return unit(root[np.triu_indices(len(root))])

"""One SigLIP pass over a photo: its pooled vector, its patches, and its colours."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.cache import Arrays
from core.features.colour import colour_signature
from core.features.extraction import Extractor, Region
from core.networks import runtime
from core.networks.specs import SIGLIP, NetworkSpec
from core.photos.box import MIN_SIDE, Box
from core.photos.foreground import foreground
from core.photos.photo import Photo, Pixels
from core.vectors import unit

GRID = 14
SIZE = (SIGLIP.side, SIGLIP.side)
PRODUCT_MARGIN = 0.03
# People draw boxes that cut off necklines and sleeves, which tell garments apart.
QUERY_MARGIN = 0.1
LEAST_COVER = 0.3

_across = np.linspace(-0.5, 0.5, SIGLIP.side, dtype=np.float32)
_CENTRE = np.exp(-(_across[:, None] ** 2 + _across**2) / 0.3**2)


@dataclass(frozen=True)
class _View:
    pixels: Pixels
    colour_weights: np.ndarray
    cells: np.ndarray


@dataclass(frozen=True)
class Appearance(Extractor):
    """Gives unit vectors `pooled` (768,), `colour` and `patches` (n, 768), and their `cells` (n,).

    A catalogue photo is cropped to its product, and its backdrop's patches are dropped.
    """

    of_product: bool

    @property
    def network(self) -> NetworkSpec:
        return SIGLIP

    def extract(self, regions: Sequence[Region]) -> list[Arrays]:
        views = [
            _product_view(r.read()) if self.of_product else _query_view(r.read(), r.box)
            for r in regions
        ]
        pooled, patches = runtime.load(SIGLIP)(np.stack([view.pixels for view in views]))
        patches = unit(patches - patches.mean(axis=-1, keepdims=True))
        return [
            {
                "pooled": unit(pooled[i]),
                "colour": unit(colour_signature(v.pixels[::2, ::2], v.colour_weights[::2, ::2])),
                "patches": patches[i, v.cells].astype(np.float16),
                "cells": v.cells.astype(np.uint8),
            }
            for i, v in enumerate(views)
        ]


PRODUCT, QUERY = Appearance(of_product=True), Appearance(of_product=False)


def _query_view(photo: Photo, box: Box | None) -> _View:
    pixels = photo.pixels(box and box.grown(QUERY_MARGIN), SIZE)
    return _View(pixels, _CENTRE, np.arange(GRID**2))


def _product_view(photo: Photo) -> _View:
    mask = foreground(photo.fitted(256))
    height, width = mask.shape
    left, top, across, down = cv2.boundingRect(mask)
    box = None
    if min(across, down) >= MIN_SIDE:
        crop = (
            Box(left, top, left + across, top + down).grown(PRODUCT_MARGIN).inside((width, height))
        )
        mask = mask[crop.top : crop.bottom, crop.left : crop.right]
        box = crop.scaled(photo.size[0] / width, photo.size[1] / height)
    weights = cv2.resize(mask.astype(np.float32), SIZE)
    cover = cv2.resize(weights, (GRID, GRID), interpolation=cv2.INTER_AREA).ravel()
    return _View(
        photo.pixels(box, SIZE), weights, np.flatnonzero(cover > LEAST_COVER * cover.max())
    )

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
from core.photos.light import balanced, shadows_lifted
from core.photos.photo import Photo, Pixels
from core.vectors import unit

GRID = 14
SIZE = (SIGLIP.side, SIGLIP.side)
# A thumbnail has no more to show at the full size, which takes 2.4 times as long.
THUMBNAIL, THUMBNAIL_GRID = 112, 9
PATCH = SIGLIP.side // GRID
PRODUCT_MARGIN = 0.03
# People draw boxes that cut off necklines and sleeves, which tell garments apart.
QUERY_MARGIN = 0.1
LEAST_COVER = 0.3
# A box that leaves less of the photo than this has no scene to judge the light by.
LEAST_SCENE = 0.2
SWATCH = 56

_across = np.linspace(-0.5, 0.5, SWATCH, dtype=np.float32)
_CENTRE = np.exp(-(_across[:, None] ** 2 + _across**2) / 0.3**2)


@dataclass(frozen=True)
class _View:
    pixels: Pixels
    cells: np.ndarray
    box: Box
    colours: Arrays


@dataclass(frozen=True)
class Appearance(Extractor):
    """Gives unit vectors `pooled` (768,), `colour` and `patches`, and the patches' places.

    `patches` is (n, 768), `cells` (n,) places in the grid, and `boxes` (n, 4) in the photo.
    `layers` is (3, 768): the mean token of an early, a middle and the last block.

    A catalogue photo is cropped to its product, and its backdrop's patches are dropped. A query is
    relit, and keeps small `swatches` of itself, as shot and relit, for `garment_colours`.
    """

    of_product: bool

    @property
    def network(self) -> NetworkSpec:
        return siglip(SIGLIP.side)

    def extract(self, regions: Sequence[Region]) -> list[Arrays]:
        views = [
            _product_view(r.read()) if self.of_product else _query_view(r.read(), r.box)
            for r in regions
        ]
        features: dict[int, Arrays] = {}
        for side in {len(view.pixels) for view in views}:
            batch = {i: view for i, view in enumerate(views) if len(view.pixels) == side}
            outputs = runtime.load(siglip(side))(
                shadows_lifted(np.stack([v.pixels for v in batch.values()]))
            )
            features |= dict(zip(batch, map(_features, batch.values(), *outputs), strict=True))
        return [features[i] for i in range(len(views))]


PRODUCT, QUERY = Appearance(of_product=True), Appearance(of_product=False)


def siglip(side: int) -> NetworkSpec:
    return NetworkSpec(SIGLIP.name, side, runtime.can_quantise())


def _features(view: _View, pooled: np.ndarray, patches: np.ndarray, layers: np.ndarray) -> Arrays:
    grid, patches = len(view.pixels) // PATCH, patches[view.cells]
    rows, columns = ((2 * place + 1) * GRID // (2 * grid) for place in np.divmod(view.cells, grid))
    return {
        "pooled": unit(pooled),
        "layers": layers.astype(np.float16),
        **view.colours,
        "patches": unit(patches - patches.mean(axis=-1, keepdims=True)).astype(np.float16),
        "cells": (rows * GRID + columns).astype(np.uint8),
        "boxes": _cell_boxes(view.box, grid)[view.cells],
    }


def garment_colours(query: Arrays, relevance: np.ndarray) -> np.ndarray:
    """(2, bins) colours of the relevant patches, as shot and relit: either may be the true one."""
    weights = cv2.resize(relevance.reshape(GRID, GRID), (SWATCH, SWATCH)) * _CENTRE
    return unit(np.array([colour_signature(swatch, weights) for swatch in query["swatches"]]))


def product_cell_boxes(photo: Photo) -> np.ndarray:
    """(196, 4): where on a catalogue photo each cell of its grid lies."""
    return _cell_boxes(_product_view(photo).box, GRID)


def _query_view(photo: Photo, box: Box | None) -> _View:
    shown = photo.region(box and box.grown(QUERY_MARGIN))
    relit = shot = photo.pixels(shown, SIZE)
    if photo.region(box).area < (1 - LEAST_SCENE) * photo.region().area:
        relit = balanced(shot, photo.fitted(SWATCH))
    swatches = [
        cv2.resize(p, _CENTRE.shape, interpolation=cv2.INTER_NEAREST) for p in (shot, relit)
    ]
    colour = unit(colour_signature(np.vstack(swatches), np.vstack([_CENTRE] * 2)))
    colours = {"colour": colour, "swatches": np.array(swatches)}
    return _View(relit, np.arange(GRID**2), shown, colours)


def _product_view(photo: Photo) -> _View:
    mask = foreground(photo.fitted(256))
    height, width = mask.shape
    left, top, across, down = cv2.boundingRect(mask)
    grid = GRID if max(photo.size) > THUMBNAIL else THUMBNAIL_GRID
    size, box = (grid * PATCH,) * 2, None
    if grid == GRID and min(across, down) >= MIN_SIDE:
        crop = (
            Box(left, top, left + across, top + down).grown(PRODUCT_MARGIN).inside((width, height))
        )
        mask = mask[crop.top : crop.bottom, crop.left : crop.right]
        box = crop.scaled(photo.size[0] / width, photo.size[1] / height)
    weights = cv2.resize(mask.astype(np.float32), size)
    cover = cv2.resize(weights, (grid, grid), interpolation=cv2.INTER_AREA).ravel()
    cells = np.flatnonzero(cover > LEAST_COVER * cover.max())
    pixels = photo.pixels(box, size)
    colour = unit(colour_signature(pixels[::2, ::2], weights[::2, ::2]))
    return _View(pixels, cells, photo.region(box), {"colour": colour})


def _cell_boxes(box: Box, grid: int) -> np.ndarray:
    xs, ys = np.linspace(box.left, box.right, grid + 1), np.linspace(box.top, box.bottom, grid + 1)
    rows, columns = np.divmod(np.arange(grid**2), grid)
    return np.stack([xs[columns], ys[rows], xs[columns + 1], ys[rows + 1]], 1).astype(np.int32)

"""One item's share of a view's features: nothing of the skin, the hair or the other clothes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from core.detection import naming
from core.detection.garment import Garment, Mask
from core.detection.items import ClothesMap
from core.detection.parser import MAX_OTHER
from core.features import AppearanceFeatures
from core.features.appearance import GRID, SWATCH
from core.features.colour import colour_signature
from core.kinds import ANY_KIND, OTHER, Kinds, kinds_named, near
from core.photos import Box
from core.vectors import unit

MIN_COVER = 0.15
# An item whose box has a smaller IoU with a drawn one is not what was meant.
MIN_FIT = 0.1
# A loose box holds several items, and those of a kind that the shop sells are likelier meant.
UNSOLD = 0.3

_across = np.linspace(-0.5, 0.5, SWATCH, dtype=np.float32)
_CENTRE = np.exp(-(_across[:, None] ** 2 + _across**2) / 0.3**2)


@dataclass(frozen=True)
class ItemFeatures:
    """The view's `pooled` vector, and those of its `patches` that lie on the item.

    `cells` and `boxes` are the patches' places in the grid over `frame`, and in the photo.
    `colours` has a row for each light. `kind` is the likeliest of the plausible `kinds`.
    """

    pooled: np.ndarray
    patches: np.ndarray
    cells: np.ndarray
    boxes: np.ndarray
    colours: np.ndarray
    frame: Box
    kind: Kinds
    kinds: Kinds


def isolate(
    view: AppearanceFeatures,
    box: Box | None = None,
    garment: Garment | None = None,
    sold: Kinds = ANY_KIND,
) -> ItemFeatures:
    """Of the garment that was found there, else of the item that best fills the box or the view."""
    clothes = ClothesMap(view)
    if garment and garment.chances is None:
        named = naming.kinds_of(garment)
        return _masked(view, garment.mask.over(view.frame, SWATCH), named, named)
    found = (
        _found_again(clothes, garment) if garment else _filling(clothes, box or view.frame, sold)
    )
    is_alone = garment is None and clothes.is_packshot
    trust = naming.PACKSHOT_TRUST if is_alone else 1
    chances = naming.kind_chances(view.pooled, found.chances if found else None, trust)
    if is_alone or found is None or naming.chance_of(OTHER, chances) > MAX_OTHER:
        return unparsed(view, naming.likeliest(chances), naming.plausible(chances))
    named = kinds_named(garment.name) if garment else 0
    if named and not clothes.is_packshot:  # The nouns also see what is round it, as a belt's dress.
        chances = naming.among(near(named), chances)
    kinds = naming.likeliest(chances), naming.plausible(chances) | named
    return _masked(view, found.mask.over(view.frame, SWATCH), *kinds)


def unparsed(view: AppearanceFeatures, kind: Kinds, kinds: Kinds) -> ItemFeatures:
    """All that is not plain backdrop. Where there is none, the middle gives the colour."""
    weights = view.foreground.astype(np.float32)
    return _masked(view, weights, kind, kinds, _CENTRE if weights.all() else weights)


def _filling(clothes: ClothesMap, box: Box, sold: Kinds) -> Garment | None:
    def fit(item: Garment) -> float:
        inside = item.box.overlap(box) / item.box.area
        wanted = 1 if kinds_named(item.name) & sold else UNSOLD
        return item.box.iou(box) * inside**2 * item.score * wanted

    return max((i for i in clothes.items if i.box.iou(box) > MIN_FIT), key=fit, default=None)


def _found_again(clothes: ClothesMap, garment: Garment) -> Garment:
    """A closer look has finer edges, and the first one knew better what belongs together."""
    frame, first = clothes.view.frame, garment.mask.over(clothes.view.frame, clothes.side)
    parts = [i for i in clothes.items if (i.mask.cells * first).sum() > 0.4 * i.mask.cells.sum()]
    closer = sum((part.mask.cells for part in parts), 0 * first)
    if closer.sum() < 0.6 * first.sum():
        return replace(garment, mask=Mask(first * clothes.worn, frame))
    chances = np.average([part.chances for part in parts], 0, [part.mask.area for part in parts])
    mask = Mask(np.minimum(closer, 1), frame)
    return replace(garment, mask=mask, chances=(chances + garment.chances) / 2)


def _masked(
    view: AppearanceFeatures,
    mask: np.ndarray,
    kind: Kinds,
    kinds: Kinds,
    colour_weights: np.ndarray | None = None,
) -> ItemFeatures:
    cover = cv2.resize(mask, (GRID, GRID), interpolation=cv2.INTER_AREA).ravel()[view.cells]
    kept = cover >= MIN_COVER * cover.max()
    if colour_weights is None:
        colour_weights = cv2.erode(mask, np.ones((3, 3), np.uint8)) ** 4
    weights = colour_weights + 1e-4 * mask + 1e-12
    colours = unit(np.array([colour_signature(swatch, weights) for swatch in view.swatches]))
    patches = view.patches[kept], view.cells[kept], view.boxes[kept]
    return ItemFeatures(view.pooled, *patches, colours, view.frame, kind, kinds)

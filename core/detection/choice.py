"""Choosing which of a photo's garments to search with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.detection import finder
from core.detection.finder import Garment
from core.detection.vocabulary import FinderVocabulary
from core.features import AppearanceFeatures
from core.photos import Box

# A kind that none of the photo's nearest products has is still chosen when it is all there is.
MIN_SHARE, LIKELY = 0.02, 0.6


@dataclass(frozen=True)
class Detection:
    """The garments, the likeliest to be on sale first. `box` is None for the whole photo."""

    garments: tuple[Garment, ...] = ()
    box: Box | None = None


def detect(
    whole: AppearanceFeatures,
    vocabulary: FinderVocabulary,
    describe: Callable[[Box], AppearanceFeatures],
    nearest: Callable[[np.ndarray], np.ndarray],
) -> Detection:
    """`describe` takes a closer look. `nearest` maps a pooled vector to its nearest products'."""
    frame = whole.frame

    def find(view: AppearanceFeatures, *, doubt_small: bool = False) -> list[Garment]:
        on_sale = vocabulary.kinds_of(nearest(view.pooled))
        shares = {g: on_sale.count(g.name) / len(on_sale) for g in finder.find(view, vocabulary)}
        small = [garment for garment in shares if doubt_small and finder.is_small(garment, frame)]
        if all(share < LIKELY or garment in small for garment, share in shares.items()):
            # From afar a top is easily taken for a dress, so its kind must not count against it.
            shares |= {garment: max(shares[garment], LIKELY) for garment in small}
        return sorted(shares, key=lambda g: -(g.weight**0.5) * max(shares[g], MIN_SHARE))

    garments = find(whole, doubt_small=True)
    if not garments or finder.is_close_up(whole, garments, vocabulary):
        return Detection(tuple(garments[:1]))
    if finder.is_small(garments[0], frame):
        window, others = finder.around(garments, frame)
        if closer := find(describe(window)):
            garments = [*closer, *others]
    return Detection(tuple(garments[: finder.MAX_GARMENTS]), garments[0].box)

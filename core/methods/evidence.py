"""What a method can show of how its scores came about."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.features import AppearanceFeatures


@dataclass(frozen=True)
class Votes:
    """Each window's (n, 4) box, and the position of the product that it chose, or -1 for none."""

    boxes: np.ndarray
    choices: np.ndarray


@dataclass(frozen=True)
class PatchCues:
    """Each has one value in [0, 1] for each shortlisted photo."""

    coverage: np.ndarray
    """How well each of the product's patches is found somewhere in the query."""
    mutual: np.ndarray
    """The same, counting only patches that are each other's best match."""
    votes: np.ndarray
    """The root of the product's share of the query patches' votes."""
    distinct: np.ndarray
    """How unlike its nearest rivals the photo is. A plain garment matches many queries a little."""


@dataclass(frozen=True)
class Cues(PatchCues):
    pooled: np.ndarray
    colour: np.ndarray

    def total(self, weights: Mapping[str, float]) -> np.ndarray:
        return np.sum([weight * getattr(self, cue) for cue, weight in weights.items()], axis=0)


@dataclass(frozen=True)
class MatchEvidence:
    """The shortlisted photos, with their (n, dim) pooled `vectors`.

    A photo is number `views[i]` of the product at position `products[i]`. `ranking` has the place
    of each product's best photo, the best product's first.
    """

    query: AppearanceFeatures
    products: np.ndarray
    views: np.ndarray
    vectors: np.ndarray
    cues: Cues
    ranking: np.ndarray

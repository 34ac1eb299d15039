"""What a method can show of how its scores came about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.detection.masking import ItemFeatures
from core.index.rows import StoredItem

KIND_ADVANTAGE = 0.005


@dataclass(frozen=True)
class Votes:
    """Each window's (n, 4) box, and the position of the product that it chose, or -1 for none."""

    boxes: np.ndarray
    choices: np.ndarray


@dataclass(frozen=True)
class PatchCues:
    """Each has one value in [0, 1] for each shortlisted item."""

    coverage: np.ndarray
    """How well each of the product's patches is found somewhere in the query."""
    mutual: np.ndarray
    """The same, counting only patches that are each other's best match."""
    explained: np.ndarray
    """How well each of the query's patches is found in the product."""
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
class Shortlist:
    """The items that were compared closely. Item i is of the product at position `products[i]`."""

    products: np.ndarray
    vectors: np.ndarray
    cues: Cues
    colour_gaps: np.ndarray
    is_own: np.ndarray
    """Whether the product is of the query's kind."""
    is_near: np.ndarray
    """Whether it is of that kind, or of one that is easily taken for it."""
    is_main: np.ndarray
    """Whether the item is the likeliest in its photo to be the one for sale."""
    weights: Mapping[str, float]
    cosines: np.ndarray
    """These stand for the pooled cue, with what words or an adapter have made of it."""

    @cached_property
    def totals(self) -> np.ndarray:
        return replace(self.cues, pooled=self.cosines).total(self.weights)

    @cached_property
    def ranking(self) -> np.ndarray:
        """The place of each product's best item, the best product's first.

        Those of the query's kind come first, though a near kind may take the very first place.
        """
        winner = np.argmax(self.totals + KIND_ADVANTAGE * self.is_own)
        is_later = ~self.is_own & (self.products != self.products[winner])
        order = np.lexsort((-self.totals, is_later))
        return order[np.sort(np.unique(self.products[order], return_index=True)[1])]


@dataclass(frozen=True)
class MatchEvidence:
    """The shortlist's item i is `items[i]`, in photo number `views[i]` of its product."""

    shortlist: Shortlist
    query: ItemFeatures
    patches: np.ndarray
    """The query's, projected as the items' are."""
    views: np.ndarray
    items: Sequence[StoredItem]

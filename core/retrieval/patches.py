"""Comparing a query's patches with those of a few catalogue photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.features.appearance import GRID
from core.vectors import max_by_owner, softmax, unit

VOTE_SHARPNESS = 20
RELEVANCE_POWER = 4
# A neckline is nearly always in view, while a hem is often tucked in or cut off.
ROW_WEIGHTS = np.linspace(1.1, 0.1, GRID, dtype=np.float32)


@dataclass(frozen=True)
class PatchCues:
    """Each cue has one value in [0, 1] a catalogue photo."""

    coverage: np.ndarray
    """How well each of the product's patches is found somewhere in the query."""
    mutual: np.ndarray
    """The same, counting only patches that are each other's best match."""
    votes: np.ndarray
    """The root of the product's share of the query patches' votes."""
    choices: np.ndarray
    """No cue, but one value a query patch: the product that it likes best, or -1 if it abstains."""


def compare(query: np.ndarray, photos: Sequence[Arrays], owners: np.ndarray) -> PatchCues:
    """Takes (n, d) unit query patches, and photos whose (n_photos,) owners come in runs."""
    coverage, mutual, found = [], [], []
    for photo in photos:
        similarity = unit(photo["patches"]) @ query.T
        partners = similarity.argmax(axis=1)
        best = similarity[np.arange(len(partners)), partners]
        found.append(similarity.max(axis=0))
        weights = ROW_WEIGHTS[photo["cells"] // GRID]
        shares = np.maximum(best, 0) * weights / weights.sum()
        coverage.append(shares.sum())
        mutual.append(shares[best >= found[-1][partners]].sum())
    by_product = max_by_owner(np.array(found), owners)
    # A patch that matches nothing well is skin, hair or scenery, and its vote counts for little.
    relevance = np.maximum(by_product.max(axis=0), 1e-3) ** RELEVANCE_POWER
    votes = softmax(VOTE_SHARPNESS * by_product, axis=0) @ relevance / relevance.sum()
    runs = np.cumsum(np.diff(owners, prepend=owners[0]) != 0)
    choices = np.where(relevance >= relevance.mean(), owners[np.argmax(found, axis=0)], -1)
    return PatchCues(np.array(coverage), np.array(mutual), np.sqrt(votes)[runs], choices)

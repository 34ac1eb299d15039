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
    """One value in [0, 1] a catalogue photo, for each cue."""

    coverage: np.ndarray
    """How well each of the product's patches is found somewhere in the query."""
    mutual: np.ndarray
    """The same, counting only patches that are each other's best match."""
    votes: np.ndarray
    """The root of the product's share of the query patches' votes."""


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
    votes = _vote_shares(max_by_owner(np.array(found), owners))
    runs = np.cumsum(np.diff(owners, prepend=owners[0]) != 0)
    return PatchCues(np.array(coverage), np.array(mutual), np.sqrt(votes)[runs])


def _vote_shares(found: np.ndarray) -> np.ndarray:
    """Maps each product's best cosine for each query patch, (n_products, n), to its share.

    A patch that matches nothing well is skin, hair or scenery, and its vote counts for little.
    """
    relevance = np.maximum(found.max(axis=0), 1e-3) ** RELEVANCE_POWER
    return softmax(VOTE_SHARPNESS * found, axis=0) @ relevance / relevance.sum()

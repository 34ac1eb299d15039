"""Comparing a query's patches with those of a few catalogue items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.features.appearance import GRID
from core.index.rows import StoredItem
from core.methods.evidence import PatchCues
from core.vectors import max_by_owner, softmax, unit

VOTE_SHARPNESS = 20
RELEVANCE_POWER = 4
RIVALS = 3
# A neckline is nearly always in view, while a hem is often tucked in or cut off.
ROW_WEIGHTS = np.linspace(1.1, 0.1, GRID, dtype=np.float32)


@dataclass(frozen=True)
class PatchComparison:
    """The `cues` of each item, then a value for each query patch."""

    cues: PatchCues
    choices: np.ndarray
    """The product that the patch likes best, or -1 if it abstains."""


def compare(
    query: np.ndarray, cells: np.ndarray, items: Sequence[StoredItem], owners: np.ndarray
) -> PatchComparison:
    """Takes the query's (n, d) unit patches and cells, and items whose owners come in runs."""
    coverage, mutual, found, means = [], [], [], []
    for item in items:
        _, best, is_mutual, best_for_query = partners(query, item.patches)
        found.append(best_for_query)
        weights = ROW_WEIGHTS[item.cells // GRID]
        shares = np.maximum(best, 0) * weights / weights.sum()
        means.append(weights @ item.patches)
        coverage.append(shares.sum())
        mutual.append(shares[is_mutual].sum())
    by_product = max_by_owner(np.array(found), owners)
    # A patch that matches nothing well is a fold or a shadow, and its vote counts for little.
    relevance = np.maximum(by_product.max(axis=0), 1e-3) ** RELEVANCE_POWER
    votes = softmax(VOTE_SHARPNESS * by_product, axis=0) @ relevance / relevance.sum()
    runs = np.cumsum(np.diff(owners, prepend=owners[0]) != 0)
    choices = np.where(relevance >= relevance.mean(), owners[np.argmax(found, axis=0)], -1)
    distinct = _distinctness(unit(np.array(means)), owners)
    explained = np.average(np.maximum(found, 0), axis=1, weights=ROW_WEIGHTS[cells // GRID])
    cues = PatchCues(
        np.array(coverage), np.array(mutual), explained, np.sqrt(votes)[runs], distinct
    )
    return PatchComparison(cues, choices)


def partners(query: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each own patch: its best query patch, their cosine, and whether each is the other's best.

    Last comes each query patch's best cosine.
    """
    similarity = own @ query.T
    chosen, best_for_query = similarity.argmax(axis=1), similarity.max(axis=0)
    best = similarity[np.arange(len(own)), chosen]
    return chosen, best, best >= best_for_query[chosen], best_for_query


def _distinctness(looks: np.ndarray, owners: np.ndarray) -> np.ndarray:
    alike = np.where(owners[:, None] == owners, 0, np.maximum(looks @ looks.T, 0))
    return 1 - np.sort(alike, axis=1)[:, -RIVALS:].sum(axis=1) / RIVALS

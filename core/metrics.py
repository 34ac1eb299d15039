"""Retrieval metrics, as pure functions."""

import math

import numpy as np
from numpy.typing import ArrayLike

Z_95 = 1.959964


def rank_of(true: int, scores: ArrayLike) -> int:
    """The number of products that score at least as high as the true one: a tie is no hit."""
    scores = np.asarray(scores)
    return int(np.count_nonzero(~(scores < scores[true])))


def top_k(ranks: ArrayLike, k: int) -> float:
    """The share of queries with rank ≤ k."""
    return float(np.mean(np.asarray(ranks) <= k))


def wilson_interval(share: float, n: int) -> tuple[float, float]:
    """95% interval: (p + z²/2n ± z √(p(1 - p)/n + z²/4n²)) / (1 + z²/n)."""
    centre = share + Z_95**2 / (2 * n)
    spread = Z_95 * math.sqrt(share * (1 - share) / n + Z_95**2 / (4 * n**2))
    scale = 1 + Z_95**2 / n
    return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)

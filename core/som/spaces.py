"""The coordinates that training runs in.

An update only shrinks a weight and adds samples to it. So what lies outside the samples' span
keeps its direction, and one coordinate can stand for it. With 70 samples of 2,048 values, a map
trains in 71 dimensions and picks the same winners.
"""

from functools import cached_property

import numpy as np

from core.som.arrays import Floats, flush_negligible
from core.som.lattice import Lattice


def span_is_cheaper(n_samples: int, dim: int, n_cells: int) -> bool:
    """Whether the samples are few enough to repay finding a basis for them."""
    return 2 * n_samples < min(dim, n_cells)


class FeatureSpace:
    """The features' own coordinates: (n_cells, dim) start and (n_samples, dim) samples."""

    def __init__(self, start: Floats, samples: Floats, lattice: Lattice) -> None:
        self.start, self.samples, self._lattice = start, samples, lattice

    def squared_gaps(self, weights: Floats) -> Floats:
        return self._lattice.squared_gaps(weights)

    def to_features(self, weights: Floats) -> Floats:
        return weights


class SampleSpan:
    """Orthonormal coordinates in the samples' span, then each weight's distance from the span.

    `start` is (n_cells, n_samples + 1) and `samples` is (n_samples, n_samples + 1).
    """

    def __init__(self, start: Floats, samples: Floats, lattice: Lattice) -> None:
        self._basis, coordinates = np.linalg.qr(samples.T)
        inside = start @ self._basis
        outside = np.vecdot(start, start) - np.vecdot(inside, inside)
        # The last coordinate also records how far a start has shrunk, so it must not be zero.
        outside = np.maximum(outside, np.sqrt(np.finfo(start.dtype).tiny))
        self.start = np.column_stack([inside, np.sqrt(outside)])
        self.samples = np.pad(coordinates.T, ((0, 0), (0, 1)))
        self._full_start, self._lattice = start, lattice

    def squared_gaps(self, weights: Floats) -> Floats:
        """The (n_edges,) squared distances between neighbours, as the features measure them."""
        first, second = self._start_shares(weights)[self._lattice.edges]
        gaps = self._lattice.squared_gaps(weights) + first * second * self._hidden_gaps
        return np.maximum(gaps, 0)

    def to_features(self, weights: Floats) -> Floats:
        """Maps (n_cells, n_samples + 1) weights to (n_cells, dim)."""
        shares = self._start_shares(weights)[:, None]
        features = (weights - shares * self.start)[:, :-1] @ self._basis.T
        remaining = np.flatnonzero(shares)
        features[remaining] += shares[remaining] * self._full_start[remaining]
        return features

    def _start_shares(self, weights: Floats) -> Floats:
        return flush_negligible(weights[:, -1] / self.start[:, -1])

    @cached_property
    def _hidden_gaps(self) -> Floats:
        """What one last coordinate hides: neighbours leave the span in different directions."""
        return self._lattice.squared_gaps(self._full_start) - self._lattice.squared_gaps(self.start)

"""Where samples land on a map, and how well it fits them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.som.arrays import Floats, Integers
from core.som.lattice import Lattice

_SCORES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Placement:
    """The (n_samples,) winning cells, numbered row by row, and the distances to them.

    The topographic error is the share of samples whose two nearest cells share neither a side
    nor a corner.
    """

    lattice: Lattice
    cells: Integers
    distances: Floats
    topographic_error: float

    @property
    def winners(self) -> Integers:
        """The (n_samples, 2) row and column of each sample's winner."""
        return np.column_stack(np.divmod(self.cells, self.lattice.cols))

    @property
    def hit_counts(self) -> Integers:
        """How many samples each of (rows, cols) cells wins."""
        return np.bincount(self.cells, minlength=self.lattice.n_cells).reshape(self.lattice.shape)

    @property
    def quantization_error(self) -> float:
        """The mean distance from a sample to its winner."""
        return float(self.distances.mean())


def residents(cells: Integers, distances: Floats) -> dict[int, list[int]]:
    """The samples of each cell that wins any, the nearest first, from (n_samples,) arrays."""
    found: dict[int, list[int]] = {}
    for sample in np.argsort(distances, kind="stable").tolist():
        found.setdefault(int(cells[sample]), []).append(sample)
    return found


def closeness(weights: Floats, samples: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yields (n, dim) chunks of samples with (n, n_cells) scores, higher for a nearer cell."""
    half_norms = np.vecdot(weights, weights) / 2
    length = max(64, _SCORES_AT_ONCE // len(weights))
    for first in range(0, len(samples), length):
        chunk = samples[first : first + length]
        scores = chunk @ weights.T
        scores -= half_norms
        yield chunk, scores


def place(weights: Floats, samples: Floats, lattice: Lattice) -> Placement:
    """Places (n_samples, dim) samples on the map with (n_cells, dim) weights."""
    cells, distances, touching = [], [], []
    for chunk, scores in closeness(weights, samples):
        best = scores.argmax(axis=1)
        scores[np.arange(len(best)), best] = -np.inf
        cells.append(best)
        distances.append(np.linalg.norm(chunk - weights[best], axis=1))
        touching.append(lattice.touch(best, scores.argmax(axis=1)))
    apart = float(np.mean(~np.concatenate(touching)))
    return Placement(lattice, np.concatenate(cells), np.concatenate(distances), apart)

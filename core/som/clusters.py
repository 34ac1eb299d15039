"""Splits a map into parts by flooding its U-matrix.

The terrain is a wall between each two neighbours, raised by their distance and by the U-matrix
at both. That is taken as a mean, as its sums sag along a planar map's border. As the water rises,
basins meet at ridges. The ridges that hold back the most water, counted over the samples that
it covers, divide the parts.
"""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances, silhouette_score

from core.errors import RackmatchError
from core.som.arrays import Floats, Integers
from core.som.estimator import SelfOrganizingMap

MAX_AUTOMATIC_PARTS = 8

# Garment against background is nearly always the cleanest split, and says the least.
_TWO_PART_HANDICAP = 0.15
_SILHOUETTE_SAMPLES = 1_000
# Gives a sample on a slope some water too, so that more parts than basins can be asked for.
_PUDDLE = 1e-6


@dataclass(frozen=True)
class Parts:
    """The part of each of (rows, cols) cells and (n_samples,) samples.

    Parts are numbered from 0, by falling number of samples. Each is connected and has a sample.
    """

    of_cells: Integers
    of_samples: Integers

    @property
    def count(self) -> int:
        return int(self.of_cells.max()) + 1


def find_parts(som: SelfOrganizingMap, X: ArrayLike, n_parts: int | None = None) -> Parts:
    """Divides a fitted map, and the (n_samples, dim) features on it, into parts.

    Without `n_parts`, takes the number from 3 to 8 with the best silhouette, or 2 if that is
    clearly better. There are never more parts than cells that win a sample.
    """
    if n_parts is not None and not (isinstance(n_parts, Integral) and int(n_parts) >= 1):
        raise RackmatchError(
            f"A map cannot be split into {n_parts!r} parts. Ask for a whole number from 1 up, or "
            "leave the number out."
        )
    placement = som.place(X)
    hits = placement.hit_counts
    ridges = _ridges(som.lattice_.edges, _walls(som), hits.ravel())

    def split(count: int) -> Parts:
        of_cells = _basins(ridges[:, count - 1 :], hits.ravel())
        return Parts(of_cells.reshape(hits.shape), of_cells[placement.cells])

    most = min(n_parts or MAX_AUTOMATIC_PARTS, int(np.count_nonzero(hits)))
    if n_parts is not None or most <= 2:
        return split(most)
    return _best_separated([split(count) for count in range(2, most + 1)], np.asarray(X))


def _walls(som: SelfOrganizingMap) -> Floats:
    """The (n_edges,) heights: each edge's distance, plus the mean distances round its two cells.

    Along a ridge, neighbours are close. By their distance alone, water would run down its crest.
    """
    lattice, squared_gaps = som.lattice_, som.squared_gaps()
    ground = lattice.u_matrix(squared_gaps).ravel() / np.bincount(lattice.edges.ravel())
    return np.sqrt(squared_gaps) + ground[lattice.edges].sum(axis=0)


def _ridges(edges: Integers, heights: Floats, hits: Integers) -> Integers:
    """The (2, n_cells - 1) edges where basins meet, those holding back the most water first.

    Takes (2, n_edges) edges, their (n_edges,) heights and the (n_cells,) hit counts.
    """
    heights = heights.astype(np.float64) / (heights.max() or 1)
    floors = np.ones(len(hits))
    np.minimum.at(floors, edges.ravel(), np.tile(heights, 2))
    # At a given level, a basin holds level * its samples - the sum of their floors.
    samples, floor_sums = hits.tolist(), (hits * (floors - _PUDDLE)).tolist()
    basins = DisjointSet(range(len(hits)))
    ridges, volumes = [], []
    order = np.argsort(heights, kind="stable")
    for (first, second), level in zip(edges.T[order].tolist(), heights[order], strict=True):
        sides = basins[first], basins[second]
        if basins.merge(*sides):
            ridges.append((first, second))
            volumes.append(min(level * samples[side] - floor_sums[side] for side in sides))
            merged = basins[first]
            samples[merged] = sum(samples[side] for side in sides)
            floor_sums[merged] = sum(floor_sums[side] for side in sides)
    return np.array(ridges)[np.argsort(volumes, kind="stable")[::-1]].T


def _basins(flooded: Integers, hits: Integers) -> Integers:
    """Numbers the (n_cells,) cells joined by (2, n) flooded ridges, by falling hit count."""
    links = coo_array((np.ones(flooded.shape[1]), tuple(flooded)), shape=(len(hits), len(hits)))
    _, basins = connected_components(links, directed=False)
    by_size = np.argsort(-np.bincount(basins, hits), kind="stable")
    return np.argsort(by_size)[basins]


def _best_separated(candidates: list[Parts], samples: Floats) -> Parts:
    some = np.random.default_rng(0).permutation(len(samples))[:_SILHOUETTE_SAMPLES]
    distances = pairwise_distances(samples[some])

    def separation(parts: Parts) -> float:
        labels = parts.of_samples[some]
        if not 1 < len(np.unique(labels)) < len(some):
            return -1.0
        silhouette = silhouette_score(distances, labels, metric="precomputed")
        return silhouette - _TWO_PART_HANDICAP if parts.count == 2 else silhouette

    return max(candidates, key=separation)

"""The geometry of a map: which cells touch, and how far apart they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.som.arrays import Floats, Integers, flush_negligible

_VALUES_IN_CACHE = 2**16


@dataclass(frozen=True)
class Lattice:
    """A rectangular grid whose cells are numbered row by row. A toroidal one wraps both ways."""

    rows: int
    cols: int
    toroidal: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def n_cells(self) -> int:
        return self.rows * self.cols

    @cached_property
    def edges(self) -> Integers:
        """The (2, n_edges) pairs of cells that share a side."""
        cells = np.arange(self.n_cells).reshape(self.shape)
        pairs = []
        for lines in (cells, cells.T):
            if self.toroidal:
                lines = np.vstack([lines, lines[:1]])
            pairs.append([lines[:-1].ravel(), lines[1:].ravel()])
        return np.hstack(pairs)

    def touch(self, first: Integers, second: Integers) -> NDArray[np.bool_]:
        """Whether each of (n,) pairs of cells shares a side or a corner."""
        down = self._distance(first // self.cols - second // self.cols, self.rows)
        across = self._distance(first % self.cols - second % self.cols, self.cols)
        return (down <= 1) & (across <= 1)

    def neighbourhoods(self, radii: Floats) -> tuple[Floats, Floats]:
        """The Gaussian neighbourhood at each of (n,) radii, as one factor for each axis.

        Returns (n, rows, rows) and (n, cols, cols) views. At radius i, a winner at (r, c) pulls
        the cells by the outer product of `down[i, r]` and `across[i, c]`.
        """
        return self._bells(radii, self.rows), self._bells(radii, self.cols)

    def squared_gaps(self, weights: Floats) -> Floats:
        """Maps (n_cells, dim) weights to the (n_edges,) squared distances across the edges."""
        n_chunks = 1 + self.edges.shape[1] * weights.shape[1] // _VALUES_IN_CACHE
        chunks = np.array_split(self.edges, n_chunks, axis=1)
        differences = (weights[first] - weights[second] for first, second in chunks)
        return np.concatenate([np.vecdot(chunk, chunk) for chunk in differences])

    def u_matrix(self, squared_gaps: Floats) -> Floats:
        """Sums, for each of (rows, cols) cells, its distances to the cells that share a side."""
        gaps = np.sqrt(squared_gaps)
        sums = np.bincount(self.edges.ravel(), np.tile(gaps, 2), self.n_cells)
        return sums.astype(gaps.dtype).reshape(self.shape)

    def _distance(self, offsets: Integers, length: int) -> Integers:
        direct = np.abs(offsets)
        return np.minimum(direct, length - direct) if self.toroidal else direct

    def _bells(self, radii: Floats, length: int) -> Floats:
        distances = self._distance(np.arange(1 - length, length), length).astype(radii.dtype)
        bells = flush_negligible(np.exp(-0.5 * (distances / radii[:, None]) ** 2))
        return np.lib.stride_tricks.sliding_window_view(bells, length, axis=1)[:, ::-1]

"""Kohonen's batch rule: a cell becomes the mean of the samples, weighted by neighbourhood."""

from collections.abc import Container, Iterator

import numpy as np
from scipy.sparse import csc_array

from core.som.arrays import Floats, Integers
from core.som.lattice import Lattice
from core.som.placement import closeness
from core.som.settings import Decay

_FEWEST_SAMPLES = 2_000
_SAMPLES_PER_NEIGHBOURHOOD = 12


def epoch_sizes(n_samples: int, lattice: Lattice, radii: Floats) -> Integers:
    """How many samples each of (n_epochs,) epochs draws. The last takes them all.

    A wide neighbourhood averages over much of the map, so a few samples estimate it well.
    """
    enough = _SAMPLES_PER_NEIGHBOURHOOD * lattice.n_cells / radii**2
    sizes = np.minimum(np.maximum(enough, _FEWEST_SAMPLES), n_samples).astype(np.intp)
    sizes[-1] = n_samples
    return sizes


def train_batch(
    weights: Floats,
    samples: Floats,
    lattice: Lattice,
    decay: Decay,
    rng: np.random.Generator,
    report_at: Container[int],
) -> Iterator[tuple[int, Floats]]:
    """Trains (n_cells, dim) weights in place on (n_samples, dim) samples.

    Yields the epoch count and a copy of the weights after each number of epochs in `report_at`.
    """
    sizes = epoch_sizes(len(samples), lattice, decay.radii)
    downs, acrosses = lattice.neighbourhoods(decay.radii.astype(weights.dtype))
    for done, (size, down, across) in enumerate(zip(sizes, downs, acrosses, strict=True), start=1):
        drawn = samples
        if size < len(samples):
            drawn = samples[rng.choice(len(samples), size, replace=False)]
        sums, hits = _sums_by_winner(weights, drawn)
        mass = _spread(hits, down, across)
        np.divide(_spread(sums, down, across), mass, out=weights, where=mass > 0)
        if done in report_at:
            yield done, weights.copy()


def _sums_by_winner(weights: Floats, samples: Floats) -> tuple[Floats, Floats]:
    """The (n_cells, dim) sum and (n_cells, 1) count of the samples that each cell wins."""
    winners = np.concatenate([scores.argmax(axis=1) for _, scores in closeness(weights, samples)])
    ones = np.ones(len(samples), samples.dtype)
    won = csc_array((ones, winners, np.arange(len(samples) + 1)), (len(weights), len(samples)))
    return won @ samples, won @ ones[:, None]


def _spread(values: Floats, down: Floats, across: Floats) -> Floats:
    """Blurs (n_cells, k) values with a (rows, rows) and a (cols, cols) neighbourhood."""
    rows, cols = len(down), len(across)
    blurred = np.ascontiguousarray(down) @ values.reshape(rows, -1)
    return (np.ascontiguousarray(across) @ blurred.reshape(rows, cols, -1)).reshape(values.shape)

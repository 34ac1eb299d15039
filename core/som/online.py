"""The online rule, W += L(t) N(δ, t) (D - W), run exactly but a block of steps at a time."""

import math
from collections.abc import Container, Iterator

import numpy as np

from core.som.arrays import Floats, flush_negligible
from core.som.lattice import Lattice
from core.som.settings import Decay

MAX_BLOCK = 64


def train_online(
    weights: Floats,
    samples: Floats,
    lattice: Lattice,
    decay: Decay,
    rng: np.random.Generator,
    report_at: Container[int],
) -> Iterator[tuple[int, Floats]]:
    """Trains (n_cells, dim) weights in place on random draws from (n_samples, dim) samples.

    Yields the step count and a copy of the weights after each number of steps in `report_at`.
    """
    order = rng.integers(len(samples), size=len(decay.radii))
    rates, radii = decay.learning_rates.astype(weights.dtype), decay.radii.astype(weights.dtype)
    # A step costs more in a longer block, and each block costs a pass over the weights.
    length = min(MAX_BLOCK, 8 + math.isqrt(2 * weights.shape[1]))
    for first in range(0, len(order), length):
        steps = slice(first, first + length)
        block = _Block(weights, samples[order[steps]])
        downs, acrosses = lattice.neighbourhoods(radii[steps])
        for done, (rate, down, across) in enumerate(
            zip(rates[steps], downs, acrosses, strict=True), start=first + 1
        ):
            row, col = divmod(block.winner(), lattice.cols)
            block.pull((rate * down[row, :, None] * across[col]).ravel())
            if done in report_at:
                yield done, block.apply(weights.copy())
        block.apply(weights)


class _Block:
    """Pending updates, each weight being a share of its old value plus shares of the samples.

    Finding a winner takes only dot products and norms, so no step touches the weights.
    """

    def __init__(self, weights: Floats, samples: Floats) -> None:
        self._samples = samples
        self._gram = samples @ samples.T
        self._old_dots = samples @ weights.T
        self._norms = np.vecdot(weights, weights)
        self._old_share = np.ones_like(self._norms)
        self._shares = np.empty_like(self._old_dots)
        self._step = 0

    def winner(self) -> int:
        """The cell nearest to the next sample."""
        step = self._step
        dots = self._old_share * self._old_dots[step]
        dots += self._gram[step, :step] @ self._shares[:step]
        self._twice_dots = dots + dots
        return int((self._norms - self._twice_dots).argmin())

    def pull(self, strengths: Floats) -> None:
        """Moves each cell a share of the way, (n_cells,), to the sample that `winner` took."""
        step, kept = self._step, 1 - strengths
        self._norms = kept * (kept * self._norms + strengths * self._twice_dots)
        self._norms += self._gram[step, step] * strengths * strengths
        self._old_share *= kept
        self._shares[:step] *= kept
        self._shares[step] = strengths
        self._step += 1

    def apply(self, weights: Floats) -> Floats:
        """Applies the steps so far, in place, to the (n_cells, dim) weights the block began at."""
        shares = flush_negligible(self._shares[: self._step].copy())
        weights *= flush_negligible(self._old_share.copy())[:, None]
        weights += shares.T @ self._samples[: self._step]
        return weights

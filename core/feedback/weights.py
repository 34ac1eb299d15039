"""Fitting `match`'s cue weights to queries whose products are known."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.methods.evidence import Cues

# Scores times this are logits.
SHARPNESS = 85.0


def fit_cue_weights(
    cues: Sequence[Cues], is_true: Sequence[np.ndarray], prior: Mapping[str, float], trust: float
) -> dict[str, float]:
    """Those that make each query's true items likeliest under a softmax over its shortlist.

    They sum to 1. `trust` holds them near the `prior`, which matters while the queries are few.
    """
    from scipy.optimize import minimize

    values = np.stack([np.concatenate([getattr(c, name) for c in cues]) for name in prior], axis=1)
    sizes, true = [*map(len, is_true)], np.concatenate(is_true)
    starts, start = np.cumsum(sizes) - sizes, np.array([*prior.values()])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = SHARPNESS * values @ weights
        odds = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes)) + 1e-30
        every, right = (np.add.reduceat(each, starts) for each in (odds, odds * true))
        shares = odds / np.repeat(every, sizes) - odds * true / np.repeat(right, sizes)
        drift = weights - start
        gradient = SHARPNESS * shares @ values + 2 * trust * drift
        return np.log(every / right).sum() + trust * drift @ drift, gradient

    best = minimize(loss, start, jac=True, bounds=[(0.01, None)] * len(start)).x
    return dict(zip(prior, (best / best.sum()).round(4).tolist(), strict=True))

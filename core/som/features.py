"""The check on what a map is given to train on or to place."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from core.errors import RackmatchError
from core.som.arrays import Floats


def checked_features(estimator: Any, X: ArrayLike, *, fitting: bool) -> Floats:
    """Returns (n_samples, dim) float32 or float64 features, or refuses them."""
    try:
        samples = validate_data(
            estimator, X, reset=fitting, dtype=[np.float64, np.float32], ensure_all_finite=False
        )
    except ValueError as error:
        raise RackmatchError(
            "A map takes at least one row of numbers, each as long as those it is trained on. "
            f"{error}"
        ) from error
    largest = np.maximum(samples.max(), -samples.min())
    if not np.isfinite(largest):
        row = np.isfinite(samples).all(axis=1).argmin()
        raise RackmatchError(
            f"Row {row} of the features holds NaN or infinity. Drop it or extract it again."
        )
    if largest > np.sqrt(np.finfo(samples.dtype).max / samples.size) / 16:
        raise RackmatchError(
            f"Features as large as {largest:.3g} overflow when squared. Scale them down."
        )
    return samples

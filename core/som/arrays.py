"""The package's array types, and its guard against denormal numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.intp]


def flush_negligible(factors: Floats) -> Floats:
    """Zeroes, in place, the factors that are far too small to move a weight."""
    # Denormal factors make a matrix product many times slower.
    factors[np.abs(factors) < np.finfo(factors.dtype).eps ** 2] = 0
    return factors

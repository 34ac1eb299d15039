"""Giving Keras layers their published weights."""

from collections.abc import Callable
from typing import Any

import numpy as np

Tensor = Any
Published = Callable[[str], np.ndarray]
"""Looks up a weight by the name that its publisher gave it."""


def loaded(layer: Any, inputs: Tensor, *weights: np.ndarray) -> Tensor:
    """Applies the layer, which builds it, and sets its weights."""
    outputs = layer(inputs)
    layer.set_weights(weights)
    return outputs

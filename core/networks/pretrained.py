"""Giving Keras layers their published weights."""

from collections.abc import Callable
from typing import Any

import numpy as np

Tensor = Any
WeightLookup = Callable[[str], np.ndarray]
"""Looks up a weight by the name that its publisher gave it."""


def loaded(layer: Any, inputs: Tensor, *weights: np.ndarray) -> Tensor:
    """Applies the layer, which builds it, and sets its weights."""
    outputs = layer(inputs)
    layer.set_weights(weights)
    return outputs


NORM_PARTS = ("weight", "bias", "running_mean", "running_var")


def folded(
    published: WeightLookup, convolution: str, norm: str, epsilon: float
) -> tuple[np.ndarray, np.ndarray]:
    """PyTorch's convolution and batch normalisation, as one Keras kernel and bias."""
    gain, shift, mean, variance = (published(f"{norm}.{part}") for part in NORM_PARTS)
    scale = gain / np.sqrt(variance + epsilon)
    return published(f"{convolution}.weight").transpose(2, 3, 1, 0) * scale, shift - mean * scale

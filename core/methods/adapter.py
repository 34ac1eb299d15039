"""What confirmed pairs show: how a worn photo's vector differs from its own packshot's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.networks.backbone import BACKBONE
from core.vectors import unit


@dataclass(frozen=True)
class QueryAdapter:
    """Takes the mean difference off a query, and plays down the directions in which pairs differ.

    It knows no product, so it serves new ones too. `strength` runs from 0 (no effect) to 1.
    """

    differences: np.ndarray
    centre: np.ndarray
    strength: float = 1.0

    def similarities(self, query: np.ndarray, products: np.ndarray) -> np.ndarray:
        """In place of the cosines between a (dim,) query and (n, dim) catalogue vectors."""
        offset, axes, damping = self._model
        vectors = np.vstack([query - offset, products]) - self.centre
        whitened = unit(vectors - vectors @ axes * damping @ axes.T)
        plain, adapted = products @ query, whitened[1:] @ whitened[0]
        constant, plain_weight, adapted_weight = BACKBONE.calibration.adapter_blend
        as_cosines = constant + plain_weight * plain + adapted_weight * adapted
        return plain + self.strength * (as_cosines - plain)

    @cached_property
    def _model(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        count, width = self.differences.shape
        offset = self.differences.sum(axis=0) / (count + 1)
        _, spreads, axes = np.linalg.svd(self.differences - offset, full_matrices=False)
        shrinkage = BACKBONE.calibration.adapter_shrinkage
        floor = shrinkage * (spreads**2).sum() / min(count, width // 2) / 2 + 1e-9
        return offset, axes.T, 1 - np.sqrt(floor / (spreads**2 + floor))

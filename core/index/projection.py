"""Half-whitened PCA, which shortens local features and plays down what all garments share."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.vectors import unit

DIMENSIONS = 128
# Keeps the scaling finite for a catalogue with fewer patches than dimensions.
SHRINKAGE = 0.05
MAX_ROWS = 8000


@dataclass(frozen=True)
class Projection:
    mean: np.ndarray
    matrix: np.ndarray

    @classmethod
    def fit(cls, patches: np.ndarray, dimensions: int = DIMENSIONS) -> Self:
        mean = patches.mean(axis=0, dtype=np.float32)
        centred = patches - mean
        variances, axes = np.linalg.eigh(centred.T @ centred / len(patches))
        variances = np.maximum(variances[-dimensions:], 0) + SHRINKAGE / patches.shape[1]
        return cls(mean, (axes[:, -dimensions:] * variances**-0.25).astype(np.float32))

    def evened(self) -> Self:
        """The same inner products, with variance spread evenly so that one rounding suits all."""
        return replace(self, matrix=self.matrix @ rotation(self.matrix.shape[1]))

    def __call__(self, patches: np.ndarray) -> np.ndarray:
        """Maps (n, dim) features to (n, dimensions) unit vectors."""
        return unit((patches - self.mean) @ self.matrix)


def rotation(dimensions: int) -> np.ndarray:
    """A fixed random one."""
    normal = np.random.default_rng(0).standard_normal((dimensions, dimensions))
    return np.linalg.qr(normal).Q.astype(np.float32)


def learn_projection(features: np.ndarray, dimensions: int) -> Projection | None:
    """From a sample of the rows. With 0 dimensions there is none."""
    sample = np.random.default_rng(0).permutation(len(features))[:MAX_ROWS]
    return Projection.fit(features[sample], dimensions) if dimensions else None


def projected(projection: Projection | None, features: np.ndarray) -> np.ndarray:
    return projection(features) if projection else features

"""Texture, which Stérin leaves as an open idea."""

from dataclasses import dataclass

import numpy as np

from core.features import Extractor
from core.features.gram import GramMatrix
from core.index.projection import SHRINKAGE, Projection, projected
from core.jobs import Progress
from core.methods.learned import Dimensions, Fit, LearnedMethod
from core.methods.method import Query, Scoring
from core.vectors import max_by_owner

SAMPLE_PHOTOS = 512


@dataclass
class Texture(LearnedMethod[np.ndarray, np.ndarray]):
    name = family = "texture"
    title = "Texture"
    summary = "Compares Gram matrices of InceptionV3's early feature maps, which ignore layout."
    model_type = np.ndarray

    dimensions: Dimensions = 128

    @property
    def query_extractor(self) -> Extractor[np.ndarray]:
        return GramMatrix(of_product=False)

    @property
    def catalogue_extractor(self) -> Extractor[np.ndarray]:
        return GramMatrix(of_product=True)

    def _learn(self, photos: list[np.ndarray], progress: Progress) -> Fit[np.ndarray]:
        grams = np.array(photos, np.float32)
        sample = grams[:: len(grams) // SAMPLE_PHOTOS + 1]
        projection = _half_whitening(sample, self.dimensions) if self.dimensions else None
        return Fit(projected(projection, grams), projection)

    def score(self, query: Query[np.ndarray]) -> Scoring:
        cosines = self.model_ @ projected(self.projection_, query.features.astype(np.float32))
        return Scoring(max_by_owner(cosines, self.products_.owners))


def _half_whitening(rows: np.ndarray, dimensions: int) -> Projection:
    """A `Projection` for few and very long rows, found from their products with each other."""
    mean = rows.mean(axis=0)
    centred = rows - mean
    spreads, mixes = np.linalg.eigh(centred @ centred.T)
    kept = np.flatnonzero(spreads > 1e-6)[-dimensions:]
    spreads, floor = spreads[kept], SHRINKAGE * spreads[kept].sum() / max(len(kept), 1)
    scales = spreads**-0.5 * (spreads + floor) ** -0.25
    return Projection(mean, centred.T @ (mixes[:, kept] * scales))

"""Texture, which the first paper leaves as an open idea."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.features.extraction import Extractor
from core.features.gram import GramMatrix
from core.jobs import Progress
from core.retrieval.learned import LearnedMethod
from core.retrieval.method import Allowed, Scoring
from core.retrieval.projection import SHRINKAGE, projected
from core.retrieval.settings import setting
from core.vectors import max_by_owner

SAMPLE_PHOTOS = 512


@dataclass
class Texture(LearnedMethod):
    name = family = "texture"
    title = "Texture"
    summary = "Compares Gram matrices of InceptionV3's early feature maps, which ignore layout."

    dimensions: int = setting(128, 0, 768)

    @property
    def query_extractor(self) -> Extractor:
        return GramMatrix(of_product=False)

    @property
    def catalogue_extractor(self) -> Extractor:
        return GramMatrix(of_product=True)

    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        grams = np.array([photo["gram"] for photo in photos], np.float32)
        sample = grams[:: len(grams) // SAMPLE_PHOTOS + 1]
        model = _half_whitening(sample, self.dimensions) if self.dimensions else {}
        return model | {"textures": projected(model, grams)}

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        cosines = self.model_["textures"] @ projected(self.model_, query["gram"].astype(np.float32))
        return Scoring(max_by_owner(cosines, self.products_.owners))


def _half_whitening(rows: np.ndarray, dimensions: int) -> Arrays:
    """A `Projection` for few and very long rows, found from their products with each other."""
    mean = rows.mean(axis=0)
    centred = rows - mean
    spreads, mixes = np.linalg.eigh(centred @ centred.T)
    kept = np.flatnonzero(spreads > 1e-6)[-dimensions:]
    spreads, floor = spreads[kept], SHRINKAGE * spreads[kept].sum() / max(len(kept), 1)
    scales = spreads**-0.5 * (spreads + floor) ** -0.25
    return {"mean": mean, "matrix": centred.T @ (mixes[:, kept] * scales)}

"""The simplest search that works, as a baseline."""

import time
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from core.features import QUERY, AppearanceFeatures, Extractor
from core.index.view import Compared
from core.jobs import Progress
from core.methods.method import Method, Query, Scoring
from core.networks.backbone import BACKBONE


@dataclass
class Pooled(Method[AppearanceFeatures]):
    name = "pooled"
    title = "Pooled vector"
    summary = "The cosine between SigLIP's pooled vectors, and nothing more."
    compares: ClassVar[Compared] = "garments"

    @property
    def query_extractor(self) -> Extractor[AppearanceFeatures]:
        return QUERY

    def _fit(self, progress: Progress) -> float:
        self.index_.update(progress)
        start = time.perf_counter()
        self.view_ = self.index_.over(self.products_, self.compares)
        return time.perf_counter() - start

    def score(self, query: Query[AppearanceFeatures]) -> Scoring:
        return Scoring(self.view_.scores(search_vector(query), query.allowed, query.top))


def search_vector(query: Query[AppearanceFeatures]) -> np.ndarray:
    if query.words is None:
        return query.features.pooled
    return query.features.pooled + BACKBONE.calibration.words_weight * query.words

"""TakeAll, the first paper's baseline without windows."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.features.extraction import Extractor
from core.features.windowed import STAGES, InceptionWindows, stage_features
from core.jobs import Progress
from core.retrieval.learned import LearnedMethod
from core.retrieval.method import Allowed, Scoring
from core.retrieval.settings import setting
from core.vectors import max_by_owner, unit


@dataclass
class TakeAll(LearnedMethod):
    name = family = "takeall"
    title = "TakeAll"
    summary = "The cosine between InceptionV3 features of whole photos. Ignores the box."
    uses_box = False
    paper = {"stages": "last", "normalised": False}  # noqa: RUF012

    side: int = setting(299, 75, 512)
    stages: str = setting("all", *STAGES)
    normalised: bool = setting(True)
    quantised: bool = setting(True)

    @property
    def query_extractor(self) -> Extractor:
        return InceptionWindows(shares=(), side=self.side, quantised=self.quantised)

    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        return {"vectors": np.array([self._vector(photo) for photo in photos])}

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        cosines = self.model_["vectors"] @ self._vector(query)
        return Scoring(max_by_owner(cosines, self.products_.owners))

    def _vector(self, photo: Arrays) -> np.ndarray:
        return unit(stage_features(photo, self.stages, normalised=self.normalised)[0])

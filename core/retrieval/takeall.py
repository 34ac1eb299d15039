"""TakeAll, the first paper's baseline without windows."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.features.extraction import Extractor
from core.features.windowed import STAGES, InceptionWindows, stage_features
from core.jobs import Progress
from core.retrieval.learned import LearnedMethod
from core.retrieval.method import Allowed, Scoring
from core.retrieval.projection import learn_projection, projected
from core.retrieval.settings import setting
from core.vectors import max_by_owner, unit


@dataclass
class TakeAll(LearnedMethod):
    name = family = "takeall"
    title = "TakeAll"
    summary = "The cosine between InceptionV3 features of whole photos. Ignores the box."
    uses_box = False
    paper = {"stages": "last", "dimensions": 0}  # noqa: RUF012

    side: int = setting(299, 75, 512)
    stages: str = setting("all", *STAGES)
    dimensions: int = setting(128, 0, 768)
    quantised: bool = setting(True)

    @property
    def query_extractor(self) -> Extractor:
        return InceptionWindows(shares=(), side=self.side, quantised=self.quantised)

    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        features = np.concatenate([self._features(photo) for photo in photos])
        model = learn_projection(features, self.dimensions)
        return model | {"vectors": unit(projected(model, features))}

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        cosines = self.model_["vectors"] @ unit(projected(self.model_, self._features(query))[0])
        return Scoring(max_by_owner(cosines, self.products_.owners))

    def _features(self, photo: Arrays) -> np.ndarray:
        return stage_features(photo["windows"], self.stages, normalised=bool(self.dimensions))

"""TakeAll, Stérin's baseline without windows."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from core.features import Extractor
from core.features.windowed import InceptionWindows, Stages, WindowFeatures, stage_features
from core.index.projection import learn_projection, projected
from core.jobs import Progress
from core.methods.learned import Dimensions, Fit, LearnedMethod
from core.methods.method import Query, Scoring
from core.vectors import max_by_owner, unit


@dataclass
class TakeAll(LearnedMethod[WindowFeatures, np.ndarray]):
    name = family = "takeall"
    title = "TakeAll"
    summary = "The cosine between InceptionV3 features of whole photos. Ignores the box."
    model_type = np.ndarray
    uses_box = False
    paper = {"stages": "last", "dimensions": 0}  # noqa: RUF012

    side: Annotated[int, Interval(ge=75, le=512)] = 299
    stages: Stages = "all"
    dimensions: Dimensions = 128
    quantised: bool = True

    @property
    def query_extractor(self) -> Extractor[WindowFeatures]:
        return InceptionWindows(shares=(), side=self.side, quantised=self.quantised)

    def _learn(self, photos: list[WindowFeatures], progress: Progress) -> Fit[np.ndarray]:
        features = np.concatenate([self._features(photo) for photo in photos])
        projection = learn_projection(features, self.dimensions)
        return Fit(unit(projected(projection, features)), projection)

    def score(self, query: Query[WindowFeatures]) -> Scoring:
        (vector,) = projected(self.projection_, self._features(query.features))
        return Scoring(max_by_owner(self.model_ @ unit(vector), self.products_.owners))

    def _features(self, photo: WindowFeatures) -> np.ndarray:
        return stage_features(photo.windows, self.stages, normalised=bool(self.dimensions))

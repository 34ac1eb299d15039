"""The one path of a search, once its photo is read: detect, describe, rank, judge."""

import time
from dataclasses import dataclass, replace

import numpy as np

from core.detection.choice import Detection, detect
from core.features import QUERY, AppearanceFeatures, Extractor, F, Region
from core.index.view import Allowed, IndexView
from core.methods.method import Method, Query, Scoring
from core.methods.pooled import Pooled
from core.methods.results import Results, top_hits
from core.searching.confidence import confidence
from core.searching.engine import Engine
from core.threads import single_blas_thread

NEIGHBOURS = 20
# The whole photo must beat the garment's box by this much, in score, to be used in its place.
BOX_ADVANTAGE = 0.01


@dataclass
class Pipeline:
    """One search under a fitted method. Only with `cached` do its features go to disk."""

    engine: Engine
    method: Method
    allowed: Allowed
    top: int = 1
    words: np.ndarray | None = None
    cached: bool = False
    extraction_seconds: float = 0

    @single_blas_thread()
    def results(self, region: Region | None) -> Results:
        """With no region, it searches by the words alone."""
        if not self.allowed.any():
            return Results((), region.box if region else None, confidence=0)
        start = time.perf_counter()
        detection, scoring = self.scored(region) if region else (Detection(), self._rank_words())
        return Results(
            top_hits(self.method.products_, scoring.scores, self.allowed, self.top),
            detection.box,
            detection.garments,
            self.judge(scoring),
            self.extraction_seconds,
            time.perf_counter() - start - self.extraction_seconds,
            scoring.votes,
            scoring.evidence,
        )

    def scored(self, region: Region) -> tuple[Detection, Scoring]:
        """The part of the photo that was searched with, and every product's score."""
        extractor = self.method.query_extractor
        if region.box or not self.method.uses_box:
            return Detection(box=region.box), self.rank(self.describe(extractor, region))
        whole = self.describe(QUERY, region)
        detection = self.detect(region, whole)
        if detection.box is None and extractor == QUERY:
            return detection, self.rank(whole)
        scoring = self.rank(self.describe(extractor, replace(region, box=detection.box)))
        if isinstance(self.method, Pooled):
            # The whole photo's features are at hand, and may best suit a shop of worn photos.
            unboxed = self.rank(whole)
            if unboxed.best(self.allowed) > scoring.best(self.allowed) + BOX_ADVANTAGE:
                return replace(detection, box=None), unboxed
        return detection, scoring

    def detect(self, region: Region, whole: AppearanceFeatures) -> Detection:
        view = self._view
        return detect(
            whole,
            self.engine.vocabulary,
            describe=lambda box: self.describe(QUERY, replace(region, box=box)),
            nearest=lambda vector: view.nearest(vector, self.allowed, NEIGHBOURS).vectors.pooled,
        )

    def describe(self, extractor: Extractor[F], region: Region) -> F:
        start = time.perf_counter()
        (features,) = (extractor.cached if self.cached else extractor.extract)([region])
        self.extraction_seconds += time.perf_counter() - start
        return features

    def rank(self, features: object) -> Scoring:
        adapter = self.engine.history.adapter if self.method.uses_adapter else None
        return self.method.score(Query(features, self.allowed, self.top, self.words, adapter))

    def judge(self, scoring: Scoring) -> float | None:
        if scoring.evidence is None or self.words is not None:
            return None
        return confidence(scoring.evidence, int(np.count_nonzero(self.allowed)))

    def _rank_words(self) -> Scoring:
        assert self.words is not None
        return Scoring(self._view.scores(self.words, self.allowed, self.top))

    @property
    def _view(self) -> IndexView:
        if isinstance(self.method, Pooled):
            return self.method.view_
        return self.engine.fitted(Pooled(), self.method.products_).view_

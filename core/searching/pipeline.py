"""The one path of a search, once its photo is read: detect, describe, rank, judge."""

import time
from dataclasses import dataclass, replace

import numpy as np

from core.catalogue import Listing
from core.detection import naming
from core.detection.choice import Detection, detect, prominence
from core.detection.garment import Garment
from core.features import QUERY, AppearanceFeatures, Extractor, F, Region
from core.features.words import embed_one
from core.index.view import Allowed, IndexView
from core.jobs import Progress
from core.kinds import Kinds
from core.methods.method import Method, Query, Scoring
from core.methods.pooled import Pooled
from core.methods.results import Results, top_hits
from core.photos import Box
from core.searching.by_words import rank_by_words
from core.searching.confidence import Judgement, judge
from core.searching.engine import Engine
from core.threads import single_blas_thread

# An item whose box fills this much of the photo is searched without a closer look.
CLOSE_UP = 0.6
MAX_CONSIDERED = 8
# Where the shop is about as sure of two items, the more prominent one leads.
PROMINENCE_WEIGHT = 1.0


@dataclass
class Pipeline:
    """One search under a fitted method. Only with `cached` do its features go to disk."""

    engine: Engine
    method: Method
    allowed: Allowed
    top: int = 1
    words: np.ndarray | None = None
    kinds: Kinds = 0
    garment: Garment | None = None
    """What is in the region's box, if it has been found before."""
    cached: bool = False
    listing: Listing | None = None
    """The products as they are now. A method stays fitted when only words or prices change."""
    extraction_seconds: float = 0

    @single_blas_thread()
    def results(self, region: Region) -> Results:
        if not self.allowed.any():
            return Results((), region.box, confidence=0)
        start = time.perf_counter()
        return self._results(*self.scored(region), start)

    @single_blas_thread()
    def by_words(self, text: str, progress: Progress) -> Results:
        if not self.allowed.any():
            return Results((), None, confidence=0)
        search, start = self.engine.keywords(self._products, progress), time.perf_counter()
        keywords = search.scores(text)

        def rank(words: str) -> tuple[np.ndarray, Allowed]:
            before = time.perf_counter()
            vector = None if keywords.is_code else embed_one(words, progress)
            self.extraction_seconds += time.perf_counter() - before
            return rank_by_words(self._view, keywords, vector, self.allowed, self.top)

        scores, fitting = rank(text)
        if (
            keywords.unknown and not fitting.any()
        ):  # A brand's name may mean nothing to the network.
            scores, fitting = rank(keywords.unknown)
        results = replace(self, allowed=fitting)._results(Detection(), Scoring(scores), start)
        return replace(results, fitting=fitting)

    @single_blas_thread()
    def outfit(self, region: Region) -> list[Results]:
        """One search for each item found, in the order of `garments`."""
        if region.box or not (self.method.uses_box and self.allowed.any()):
            return [self.results(region)]
        start = time.perf_counter()
        searches = self._searches(region, of_all=True)
        return [self._results(replace(d, garments=d.garments[:1]), s, start) for d, s in searches]

    def scored(self, region: Region) -> tuple[Detection, Scoring]:
        """The part of the photo that was searched with, and every product's score."""
        if region.box or not self.method.uses_box:
            features = self.describe(self.method.query_extractor, region)
            return Detection(box=region.box), self.rank(features, region.box, self.garment)
        return self._searches(region, of_all=False)[0]

    def _searches(self, region: Region, *, of_all: bool) -> list[tuple[Detection, Scoring]]:
        """Of the items that the shop may stock, the surest first, and then perhaps of the rest."""
        extractor, whole = self.method.query_extractor, self.describe(QUERY, region)
        sold = self._view.sold(self.allowed)

        def describe(box: Box) -> AppearanceFeatures:
            return self.describe(QUERY, replace(region, box=box))

        garments = detect(whole, self.engine.vocabulary, describe, sold)

        def search(garment: Garment | None) -> tuple[Box | None, Scoring]:
            box = (
                garment.box if garment and garment.box.area < CLOSE_UP * whole.frame.area else None
            )
            features = (
                whole
                if box is None and extractor == QUERY
                else self.describe(extractor, replace(region, box=box))
            )
            return box, self.rank(features, box, garment)

        if not garments:
            return [(Detection(), search(None)[1])]
        likely = [g for g in garments if naming.kinds_of(g) & sold] or garments[:1]
        found = {g: search(g) for g in likely[: MAX_CONSIDERED if self.method.judges else 1]}
        leading = sorted(found, key=lambda g: -self._sureness(g, found[g][1], whole))
        order = (*leading, *(g for g in garments if g not in found))
        searches = [found.get(g) or search(g) for g in order[: None if of_all else 1]]
        return [(Detection(order[i:], box), scoring) for i, (box, scoring) in enumerate(searches)]

    def _sureness(self, garment: Garment, scoring: Scoring, whole: AppearanceFeatures) -> float:
        judged = self.judge(scoring)
        return (judged.style if judged else 0) + PROMINENCE_WEIGHT * prominence(garment, whole)

    def _results(self, detection: Detection, scoring: Scoring, start: float) -> Results:
        judged = self.judge(scoring)
        return Results(
            top_hits(self._products, scoring.scores, self.allowed, self.top),
            detection.box,
            detection.garments,
            judged.confidence if judged else None,
            bool(judged and judged.is_other_colour),
            self.extraction_seconds,
            time.perf_counter() - start - self.extraction_seconds,
            scoring.votes,
            scoring.evidence,
            total=int(np.count_nonzero(self.allowed)),
        )

    def describe(self, extractor: Extractor[F], region: Region) -> F:
        start = time.perf_counter()
        (features,) = (extractor.cached if self.cached else extractor.extract)([region])
        self.extraction_seconds += time.perf_counter() - start
        return features

    def rank(self, features: object, box: Box | None, garment: Garment | None = None) -> Scoring:
        query = Query(features, self.allowed, self.top, self.words, box, garment, self.kinds)
        if self.method.judges:
            history = self.engine.history
            query = replace(query, adapter=history.adapter, cue_weights=history.applied.cue_weights)
        return self.method.score(query)

    def judge(self, scoring: Scoring) -> Judgement | None:
        if scoring.evidence is None or self.words is not None:
            return None
        offset = self.engine.history.applied.verdict_offset
        return judge(scoring.evidence.shortlist, int(np.count_nonzero(self.allowed)), offset)

    @property
    def _products(self) -> Listing:
        return self.listing or self.method.products_

    @property
    def _view(self) -> IndexView:
        if isinstance(self.method, Pooled):
            return self.method.view_
        return self.engine.fitted(Pooled(), self.method.products_).view_

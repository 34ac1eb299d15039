"""Fitting a query adapter to confirmed pairs, and cross-validating it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import metrics
from core.catalogue import LabelledQuery, Listing
from core.features import QUERY, Region
from core.jobs import Progress, tracked
from core.methods.adapter import QueryAdapter, blended
from core.methods.evidence import Cues
from core.methods.history import History, Pair, Step
from core.methods.match import Match, best_per_product
from core.networks.backbone import BACKBONE
from core.searching.engine import Engine
from core.searching.pipeline import Pipeline
from core.threads import single_blas_thread

FOLDS = 5
MIN_PRODUCTS = 5
MAX_OLD_PAIRS = 150
CENTRE_PHOTOS = 256
STRENGTHS = (1.0, 0.5, 0.25)


@dataclass(frozen=True)
class CrossValidation:
    """The true products' ranks on held-out pairs, without the adapter and with it."""

    before: np.ndarray
    after: np.ndarray

    @property
    def top1(self) -> tuple[float, float]:
        return metrics.top_k_accuracy(self.before, 1), metrics.top_k_accuracy(self.after, 1)

    @property
    def is_no_worse(self) -> bool:
        before, after = self.top1
        return after >= before and bool(np.mean(1 / self.after) >= np.mean(1 / self.before))


@dataclass(frozen=True)
class _Shortlist:
    """A pair's pooled `query`, and the photos that it found. `true` marks its own product's."""

    pair: Pair
    query: np.ndarray
    vectors: np.ndarray
    products: np.ndarray
    cues: Cues
    true: np.ndarray

    @property
    def difference(self) -> np.ndarray:
        totals = self.cues.total(BACKBONE.calibration.cue_weights)
        return self.query - self.vectors[self.true][totals[self.true].argmax()]

    def rank(self, cosines: np.ndarray) -> int:
        totals = replace(self.cues, pooled=cosines).total(BACKBONE.calibration.cue_weights)
        best = best_per_product(totals, self.products)
        return metrics.rank_of(int(self.true[best].argmax()), totals[best])


def pair_of(query: LabelledQuery) -> Pair:
    return query.photo, query.product


def fit_adapter(
    engine: Engine, queries: Sequence[LabelledQuery], saved: Sequence[Pair], progress: Progress
) -> tuple[History, CrossValidation | None]:
    """The history with one more step, and how its adapter did, if there were enough pairs to tell.

    A pair whose product is not even shortlisted for its photo is taken for a slip, and left out.
    """
    history, products = engine.history, _without_their_photos(engine.catalogue.products, queries)
    known, usable = set(history.pairs), {pair_of(q): q for q in queries if q.product in products}
    new = [query for pair, query in usable.items() if pair not in known]
    old = [usable[pair] for pair in sorted(known & usable.keys())[:MAX_OLD_PAIRS]]
    shortlists = _shortlists(engine, products, [*new, *old], progress)
    fresh = [each for each in shortlists if each.pair not in known]
    step = Step(tuple(saved), tuple(each.pair for each in fresh), strength=0)
    differences = np.array([each.difference for each in fresh], np.float32).reshape(
        -1, BACKBONE.width
    )
    sample = products.photo_keys[products.photo_finder.distinct()[:CENTRE_PHOTOS]]
    centre, validation = engine.index.vectors(sample).pooled.mean(axis=0), None
    if len({each.pair[1] for each in shortlists}) >= MIN_PRODUCTS:
        strength, validation = _strongest_safe(history.after(step, differences, centre), shortlists)
        step = replace(step, strength=strength)
    return history.after(step, differences, centre), validation


def _without_their_photos(products: Listing, pairs: Sequence[LabelledQuery]) -> Listing:
    """A worn photo that is also in the catalogue would only find itself."""
    worn = {pair.photo for pair in pairs}
    if not any(p.photo in products[p.product].photos for p in pairs if p.product in products):
        return products
    kept = (
        replace(p, photos=tuple(x for x in p.photos if x not in worn) or p.photos) for p in products
    )
    return Listing(kept)


def _shortlists(
    engine: Engine, products: Listing, queries: Sequence[LabelledQuery], progress: Progress
) -> list[_Shortlist]:
    method = engine.fitted(Match(), products, progress)
    regions = [Region.stored(engine.catalogue, query.photo, query.box) for query in queries]
    QUERY.fill_cache(regions, "Reading pairs", progress)
    pipeline, shortlists = Pipeline(engine, method, products.matching(None), cached=True), []
    with single_blas_thread():
        for i, query in enumerate(tracked(queries, len(queries), "Learning", progress)):
            found = pipeline.scored(regions[i])[1].evidence
            if found and (true := found.products == products.positions[query.product]).any():
                photos = (found.vectors, found.products, found.cues, true)
                shortlists.append(_Shortlist(pair_of(query), found.query.pooled, *photos))
    return shortlists


def _strongest_safe(
    history: History, shortlists: list[_Shortlist]
) -> tuple[float, CrossValidation]:
    """Each pair is ranked under an adapter fitted to other products' pairs only."""
    products = sorted({each.pair[1] for each in shortlists})
    folds = {product: i % FOLDS for i, product in enumerate(products)}
    fold_of = np.array([folds.get(product, -1) for _, product in history.pairs])
    centre = history.centres[-1]
    adapters = [QueryAdapter(history.differences[fold_of != i], centre) for i in range(FOLDS)]
    adapted = [adapters[folds[s.pair[1]]].similarities(s.query, s.vectors) for s in shortlists]

    def ranks(strength: float) -> np.ndarray:
        both = zip(shortlists, adapted, strict=True)
        return np.array([s.rank(blended(s.cues.pooled, new, strength)) for s, new in both])

    before = ranks(0)
    tried = {strength: CrossValidation(before, ranks(strength)) for strength in STRENGTHS}
    return next(((s, v) for s, v in tried.items() if v.is_no_worse), (0, tried[STRENGTHS[-1]]))

"""Fitting a query adapter, cue weights and the verdict to confirmed pairs, and validating them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import metrics
from core.catalogue import LabelledQuery, Listing
from core.features import QUERY, Region
from core.feedback.weights import fit_cue_weights
from core.index.view import Allowed
from core.jobs import Progress, tracked
from core.methods.adapter import QueryAdapter
from core.methods.evidence import MatchEvidence, Shortlist
from core.methods.history import History, Pair, Step
from core.methods.match import Match
from core.networks.backbone import BACKBONE
from core.searching.confidence import judge
from core.searching.engine import Engine
from core.searching.pipeline import Pipeline
from core.threads import single_blas_thread

FOLDS = 5
MIN_PRODUCTS = 5
MAX_OLD_PAIRS = 150
CENTRE_PHOTOS = 256
STRENGTHS = (1.0, 0.5, 0.25)
TRUST_IN_WEIGHTS = 100.0
FALSE_MATCHES = 0.03
# With this many pairs, the verdict moves half of the way that they ask for.
PAIRS_FOR_VERDICT = 50
OFFSETS = np.linspace(-3, 3, 61)


@dataclass(frozen=True)
class CrossValidation:
    """The true products' ranks on held-out pairs, without learning and with it."""

    before: np.ndarray
    after: np.ndarray
    matched: tuple[float, float] = (0, 0)
    """The share that is right and called a match, without learning and with it."""
    false_matches: tuple[float, float] = (0, 0)
    """The share that is called a match once its own product is left out."""

    @property
    def top1(self) -> tuple[float, float]:
        return metrics.top_k_accuracy(self.before, 1), metrics.top_k_accuracy(self.after, 1)

    @property
    def is_no_worse(self) -> bool:
        before, after = self.top1
        return after >= before and bool(np.mean(1 / self.after) >= np.mean(1 / self.before))


@dataclass(frozen=True)
class _Example:
    """A pair's pooled `query`, what it `found`, and what it finds `without` its own product."""

    pair: Pair
    position: int
    query: np.ndarray
    found: Shortlist
    without: Shortlist | None

    @property
    def is_true(self) -> np.ndarray:
        return self.found.products == self.position

    @property
    def difference(self) -> np.ndarray:
        best = self.found.totals[self.is_true].argmax()
        return self.query - self.found.vectors[self.is_true][best]

    @property
    def rank(self) -> int:
        """A tie counts against it."""
        found = self.found
        place = int(self.is_true[found.ranking].argmax())
        totals = found.totals[found.ranking]
        return place + int(np.count_nonzero(totals[place:] == totals[place]))

    def under(self, weights: Mapping[str, float], adapter: QueryAdapter | None) -> "_Example":
        def weighed(shortlist: Shortlist) -> Shortlist:
            cosines = shortlist.cues.pooled
            if adapter:
                cosines = adapter.similarities(self.query, shortlist.vectors)
            return replace(shortlist, weights=weights, cosines=cosines)

        return replace(
            self, found=weighed(self.found), without=self.without and weighed(self.without)
        )

    def verdicts(self, size: int, offset: float) -> tuple[bool, bool]:
        """Whether it is right and called a match, and whether it is one without its product."""
        is_right_match = self.rank == 1 and _is_match(self.found, size, offset)
        return is_right_match, _is_match(self.without, size, offset)


def _is_match(shortlist: Shortlist | None, size: int, offset: float) -> bool:
    confidence = judge(shortlist, size, offset).confidence if shortlist else 0
    return confidence >= BACKBONE.calibration.match_threshold


def pair_of(query: LabelledQuery) -> Pair:
    return query.photo, query.product


def fit_adapter(
    engine: Engine, queries: Sequence[LabelledQuery], saved: Sequence[Pair], progress: Progress
) -> tuple[History, CrossValidation | None]:
    """The history with one more step, and how that did, if there were enough pairs to tell.

    A pair whose product is not even shortlisted for its photo is taken for a slip, and left out.
    """
    history, products = engine.history, _without_their_photos(engine.catalogue.products, queries)
    known, usable = set(history.pairs), {pair_of(q): q for q in queries if q.product in products}
    new = [query for pair, query in usable.items() if pair not in known]
    # A version 1 file has no cue weights, and its differences are from whole catalogue photos.
    limit = MAX_OLD_PAIRS if history.applied.cue_weights else None
    old = [usable[pair] for pair in sorted(known & usable.keys())[:limit]]
    examples = _examples(engine, products, [*new, *old], progress)
    again = {each.pair: each.difference for each in examples}
    rows = [again.get(*each) for each in zip(history.pairs, history.differences, strict=True)]
    history = replace(history, differences=np.reshape(rows, history.differences.shape))
    fresh = [each for each in examples if each.pair not in known]
    step = Step(tuple(saved), tuple(each.pair for each in fresh), strength=0)
    differences = np.array([each.difference for each in fresh], np.float32).reshape(
        -1, BACKBONE.width
    )
    sample = products.row_keys[products.row_finder.distinct()[:CENTRE_PHOTOS]]
    centre, validation = engine.index.vectors(sample).pooled.mean(axis=0), None
    if len({each.pair[1] for each in examples}) >= MIN_PRODUCTS:
        step, validation = _validated(
            history.after(step, differences, centre), examples, len(products)
        )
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


def _examples(
    engine: Engine, products: Listing, queries: Sequence[LabelledQuery], progress: Progress
) -> list[_Example]:
    method, everything = engine.fitted(Match(), products, progress), products.matching(None)
    regions = [Region.stored(engine.catalogue, query.photo, query.box) for query in queries]
    QUERY.fill_cache(regions, "Reading pairs", progress)

    def evidence(region: Region, allowed: Allowed) -> MatchEvidence | None:
        pipeline = Pipeline(engine, method, allowed, cached=True)
        return pipeline.scored(region)[1].evidence if allowed.any() else None

    examples = []
    with single_blas_thread():
        for i, query in enumerate(tracked(queries, len(queries), "Learning", progress)):
            position, found = products.positions[query.product], evidence(regions[i], everything)
            if found and position in found.shortlist.products:
                rest = evidence(regions[i], np.arange(len(products)) != position)
                lists = found.shortlist, rest.shortlist if rest else None
                examples.append(_Example(pair_of(query), position, found.query.pooled, *lists))
    return examples


def _validated(
    history: History, examples: list[_Example], size: int
) -> tuple[Step, CrossValidation]:
    """The last step at its strongest that is no worse. Each pair is held out from its own fit."""
    products = sorted({each.pair[1] for each in examples})
    folds = {product: i % FOLDS for i, product in enumerate(products)}
    fold_of = np.array([folds.get(product, -1) for _, product in history.pairs])
    fold = [folds[each.pair[1]] for each in examples]
    default, centre = BACKBONE.calibration.cue_weights, history.centres[-1]
    before = [each.under(default, None) for each in examples]

    def outside(held_out: int, some: list[_Example]) -> list[_Example]:
        return [each for each, own in zip(some, fold, strict=True) if own != held_out]

    for strength in STRENGTHS:
        adapters = [
            QueryAdapter(history.differences[fold_of != k], centre, strength) for k in range(FOLDS)
        ]
        adapted = [each.under(default, adapters[k]) for each, k in zip(examples, fold, strict=True)]
        weights = [_cue_weights(outside(k, adapted)) for k in range(FOLDS)]
        after = [
            each.under(weights[k], adapters[k]) for each, k in zip(examples, fold, strict=True)
        ]
        plain, learned = (np.array([each.rank for each in some]) for some in (before, after))
        if (validation := CrossValidation(plain, learned)).is_no_worse:
            offsets = [_verdict_offset(outside(k, after), size) for k in range(FOLDS)]
            then = np.mean([each.verdicts(size, 0) for each in before], axis=0)
            now = np.mean(
                [e.verdicts(size, offsets[k]) for e, k in zip(after, fold, strict=True)], 0
            )
            step = replace(
                history.steps[-1],
                strength=strength,
                cue_weights=_cue_weights(adapted),
                verdict_offset=_verdict_offset(after, size),
            )
            return step, CrossValidation(plain, learned, (then[0], now[0]), (then[1], now[1]))
    return history.steps[-1], validation


def _cue_weights(examples: list[_Example]) -> dict[str, float]:
    cues = [replace(each.found.cues, pooled=each.found.cosines) for each in examples]
    is_true, default = [each.is_true for each in examples], BACKBONE.calibration.cue_weights
    return fit_cue_weights(cues, is_true, default, TRUST_IN_WEIGHTS)


def _verdict_offset(examples: list[_Example], size: int) -> float:
    """Towards the largest at which few pairs are a match once their own product is left out."""

    def false_matches(offset: float) -> float:
        return float(np.mean([_is_match(each.without, size, offset) for each in examples]))

    boldest = OFFSETS[max(bisect_right(OFFSETS, FALSE_MATCHES, key=false_matches) - 1, 0)]
    return float(boldest) * len(examples) / (len(examples) + PAIRS_FOR_VERDICT)

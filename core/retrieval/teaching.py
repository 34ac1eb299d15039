"""Drawing a lesson from pairs, and trying it on pairs that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import metrics
from core.cache import Arrays
from core.catalogue.listing import Listing
from core.catalogue.records import LabelledQuery
from core.catalogue.store import Catalogue
from core.features.appearance import QUERY
from core.features.extraction import Region
from core.jobs import Progress, tracked
from core.retrieval import framing
from core.retrieval.fitted import fitted
from core.retrieval.lesson import SIZE, Key, Ledger, Lesson, Step, blended
from core.retrieval.match import Match, leaders, total
from core.threads import single_blas_thread

FOLDS = 5
LEAST_PRODUCTS = 5
MOST_OLD_PAIRS_TO_TRY = 150
STRENGTHS = (1.0, 0.5, 0.25)


@dataclass(frozen=True)
class Check:
    """The true products' ranks on pairs kept aside, with nothing learned and with the lesson."""

    before: np.ndarray
    after: np.ndarray

    @property
    def is_no_worse(self) -> bool:
        first = metrics.top_k(self.after, 1) >= metrics.top_k(self.before, 1)
        return first and bool(np.mean(1 / self.after) >= np.mean(1 / self.before))


@dataclass(frozen=True)
class _Tried:
    key: Key
    cues: Arrays
    true: np.ndarray
    """Which of the shortlisted photos are the true product's."""

    @property
    def difference(self) -> np.ndarray:
        packshots, totals = self.cues["vectors"][self.true], self.cues["total"][self.true]
        return self.cues["query"] - packshots[totals.argmax()]

    def rank(self, likeness: np.ndarray) -> int:
        totals = total(self.cues | {"pooled": likeness})
        best = leaders(totals, self.cues["products"])
        return metrics.rank_of(int(self.true[best].argmax()), totals[best])


def key_of(pair: LabelledQuery) -> Key:
    return pair.photo, pair.product


def teach(
    catalogue: Catalogue,
    ledger: Ledger,
    pairs: Sequence[LabelledQuery],
    saved: Sequence[Key],
    progress: Progress,
) -> tuple[Ledger, Check | None]:
    """The ledger with one more step, and how its lesson did, if there were enough pairs to tell.

    A pair whose product is not even shortlisted for its photo is taken for a slip, and left out.
    """
    known, products = set(ledger.taught), _without_their_photos(catalogue.products, pairs)
    usable = {key_of(p): p for p in pairs if p.product in products}
    new = [pair for key, pair in usable.items() if key not in known]
    old = [usable[key] for key in sorted(known & usable.keys())[:MOST_OLD_PAIRS_TO_TRY]]
    method = fitted(Match(), catalogue, products, progress)
    tried = _tried(method, [*new, *old], progress)
    fresh = [each for each in tried if each.key not in known]
    step = Step(tuple(saved), tuple(each.key for each in fresh), strength=0)
    differences = np.reshape([each.difference for each in fresh], (-1, SIZE)).astype(np.float32)
    centre = method.index_.vectors(method.index_.sample())[0].mean(axis=0)
    check = None
    if len({each.key[1] for each in tried}) >= LEAST_PRODUCTS:
        strength, check = _strongest_safe(ledger.after(step, differences, centre), tried)
        step = replace(step, strength=strength)
    return ledger.after(step, differences, centre), check


def _without_their_photos(products: Listing, pairs: Sequence[LabelledQuery]) -> Listing:
    """A worn photo that is also in the catalogue would only find itself."""
    worn = {pair.photo for pair in pairs}
    if not any(p.photo in products[p.product].photos for p in pairs if p.product in products):
        return products
    kept = (
        replace(p, photos=tuple(x for x in p.photos if x not in worn) or p.photos) for p in products
    )
    return Listing(kept)


def _tried(method: Match, pairs: Sequence[LabelledQuery], progress: Progress) -> list[_Tried]:
    regions = [Region.stored(method.catalogue_, pair.photo, pair.box) for pair in pairs]
    for _ in tracked(QUERY.cached(regions, progress), len(regions), "Reading pairs", progress):
        pass
    everything, read, tried = np.ones(len(method.products_), bool), framing.Reader(cached=True), []
    with single_blas_thread():
        for pair, region in zip(
            tracked(pairs, len(pairs), "Learning", progress), regions, strict=True
        ):
            cues = framing.answer(method, region, everything, read).scoring.evidence
            true = cues["products"] == method.products_.positions[pair.product]
            if true.any():
                tried.append(_Tried(key_of(pair), cues | {"patches": np.zeros(0)}, true))
    return tried


def _strongest_safe(ledger: Ledger, tried: list[_Tried]) -> tuple[float, Check]:
    """Each pair is ranked under a lesson drawn from other products' pairs only."""
    products = sorted({each.key[1] for each in tried})
    folds = {product: i % FOLDS for i, product in enumerate(products)}
    taught_in = np.array([folds.get(product, -1) for _, product in ledger.taught])
    lessons = [Lesson(ledger.differences[taught_in != i], ledger.centres[-1]) for i in range(FOLDS)]
    learned = [
        lessons[folds[each.key[1]]].similarities(each.cues["query"], each.cues["vectors"])
        for each in tried
    ]

    def ranks(strength: float) -> np.ndarray:
        both = zip(tried, learned, strict=True)
        return np.array([t.rank(blended(t.cues["pooled"], new, strength)) for t, new in both])

    checks = {strength: Check(ranks(0), ranks(strength)) for strength in STRENGTHS}
    return next(((s, c) for s, c in checks.items() if c.is_no_worse), (0, checks[STRENGTHS[-1]]))

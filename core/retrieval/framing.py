"""Answering a query, which begins with choosing the part of the photo to search with."""

import time
from dataclasses import dataclass, replace

from core.cache import Arrays
from core.catalogue.store import Catalogue
from core.detection import finder
from core.detection.finder import Garment
from core.detection.vocabulary import APPAREL, Vocabulary
from core.features.appearance import QUERY
from core.features.extraction import Extractor, Region
from core.photos.box import Box
from core.retrieval.fitted import fitted
from core.retrieval.method import Allowed, Method, Scoring
from core.retrieval.pooled import Pooled

WORDS_SETTING = "finder_words"
NEIGHBOURS = 20
# A kind that none of the photo's nearest products has is still chosen when it is all there is.
LEAST_LIKELY, LIKELY = 0.02, 0.6
# The whole photo must beat the garment's box by this much, in score, to be used in its place.
BOX_ADVANTAGE = 0.01


@dataclass
class Reader:
    """Extracts features, through the cache or past it, and keeps the time that it took."""

    cached: bool = False
    seconds: float = 0

    def __call__(self, extractor: Extractor, region: Region) -> Arrays:
        start = time.perf_counter()
        (features,) = (extractor.cached if self.cached else extractor.extract)([region])
        self.seconds += time.perf_counter() - start
        return features


@dataclass(frozen=True)
class Answer:
    """`box` is the part that was searched with, or None for the whole photo."""

    scoring: Scoring
    box: Box | None = None
    garments: tuple[Garment, ...] = ()


def vocabulary_of(catalogue: Catalogue) -> Vocabulary:
    return Vocabulary.parse(str(catalogue.setting(WORDS_SETTING) or APPAREL))


def answer(
    method: Method,
    region: Region,
    allowed: Allowed,
    read: Reader,
    top: int = 1,
    words: Arrays | None = None,
) -> Answer:
    """Scores the region under a fitted method. Without a box, it finds the garment first."""

    def score(features: Arrays) -> Scoring:
        return method.score_top(features | (words or {}), allowed, top)

    extractor = method.query_extractor
    if region.box or not method.uses_box:
        return Answer(score(read(extractor, region)), region.box)
    whole = read(QUERY, region)
    garments, is_close_up = _garments(method, region, whole, allowed, read)
    if is_close_up:
        return Answer(
            score(whole if extractor == QUERY else read(extractor, region)), None, garments
        )
    boxed = Answer(
        score(read(extractor, replace(region, box=garments[0].box))), garments[0].box, garments
    )
    if not isinstance(method, Pooled):
        return boxed
    # The whole photo's features are at hand, and a shop whose products are worn may suit them best.
    unboxed = score(whole)
    is_better = unboxed.best(allowed) > boxed.scoring.best(allowed) + BOX_ADVANTAGE
    return Answer(unboxed, None, garments) if is_better else boxed


def _garments(
    method: Method, region: Region, whole: Arrays, allowed: Allowed, read: Reader
) -> tuple[tuple[Garment, ...], bool]:
    """The garments, the likeliest to be on sale first, and whether to use the whole photo."""
    catalogue, frame = method.catalogue_, finder.frame_of(whole)
    vocabulary = vocabulary_of(catalogue)
    pooled = method if isinstance(method, Pooled) else fitted(Pooled(), catalogue, method.products_)

    def find(view: Arrays, *, doubt_small: bool = False) -> list[Garment]:
        near = pooled.index_.nearest(view["pooled"], allowed, NEIGHBOURS)
        on_sale = vocabulary.kinds_of(near.pooled)
        shares = {g: on_sale.count(g.name) / len(on_sale) for g in finder.find(view, vocabulary)}
        small = [garment for garment in shares if doubt_small and finder.is_small(garment, frame)]
        if all(share < LIKELY or garment in small for garment, share in shares.items()):
            # From afar a top is easily taken for a dress, so its kind must not count against it.
            shares |= {garment: max(shares[garment], LIKELY) for garment in small}
        return sorted(shares, key=lambda g: -(g.weight**0.5) * max(shares[g], LEAST_LIKELY))

    garments = find(whole, doubt_small=True)
    if not garments or finder.is_close_up(whole, garments, vocabulary):
        return tuple(garments[:1]), True
    if finder.is_small(garments[0], frame):
        window, others = finder.around(garments, frame)
        if closer := find(read(QUERY, replace(region, box=window))):
            garments = [*closer, *others]
    return tuple(garments[: finder.MOST_GARMENTS]), False

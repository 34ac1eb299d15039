"""Searching by words alone: the products' own words and their photos, in one ranking."""

import numpy as np

from core.detection.naming import noun_cosines
from core.index.view import CANDIDATES, Allowed, IndexView, Nearest
from core.networks.backbone import BACKBONE
from core.searching.keywords import KeywordScores

# A photo that no noun suits lifts any words, so a lead over its own noun is discounted.
OWN_NOUN_DISCOUNT = 0.3


def rank_by_words(
    view: IndexView, keywords: KeywordScores, vector: np.ndarray | None, allowed: Allowed, top: int
) -> tuple[np.ndarray, Allowed]:
    """The (n_products,) scores, and the products that the words fit. A code needs no `vector`.

    Where the words describe what some photos show, every product is ranked. Where they do not,
    only those that have the words are.
    """
    weighted = BACKBONE.calibration.keyword_weight * keywords.scores
    if vector is None:
        return weighted, allowed & keywords.fit
    nearest = view.candidates(vector, allowed, top)
    if not is_shown(vector, nearest, int(np.count_nonzero(allowed))):
        allowed = allowed & keywords.fit
    cosines = nearest.by_product
    for group in _leading(keywords.scores, allowed, max(top, CANDIDATES)):
        if np.isinf(cosines[group]).any():
            cosines = np.maximum(cosines, view.scores(vector, group, max(top, CANDIDATES)))
    return cosines + weighted, allowed


def is_shown(vector: np.ndarray, nearest: Nearest, products: int) -> bool:
    """Whether the words suit their nearest photo far better than unrelated things' names do."""
    photo = nearest.vectors.garments[:1]
    cosine, (nouns, strangers) = photo[0] @ vector, noun_cosines(photo)
    lead = cosine - strangers.mean() - OWN_NOUN_DISCOUNT * (cosine - nouns.max())
    least, more_by_tenfold = BACKBONE.calibration.min_words_lead
    return bool(lead > least + more_by_tenfold * np.log10(products))


def _leading(scores: np.ndarray, allowed: Allowed, count: int) -> list[Allowed]:
    """The best by keywords, which FAISS may have passed over: those above a tie, and in it."""
    found = scores[np.flatnonzero(allowed & (scores > 0))]
    if len(found) <= count:
        return [allowed & (scores > 0)]
    last = np.partition(found, -count)[-count]
    return [allowed & (scores > last), allowed & (scores == last)]

"""The default method: a shortlist by pooled vector, re-ranked by patches and colour."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.features.appearance import garment_colours
from core.retrieval import confidence, patches
from core.retrieval.lesson import ledger_of
from core.retrieval.method import Allowed, Scoring
from core.retrieval.pooled import Pooled, with_words
from core.retrieval.settings import setting

# Fitted by benchmarks/tune_match.py. They sum to 1, so a score lies between 0 and 1.
WEIGHTS = {
    "pooled": 0.25,
    "colour": 0.09,
    "coverage": 0.29,
    "mutual": 0.21,
    "votes": 0.11,
    "distinct": 0.05,
}
# Colour counts for less in the shortlist, so that odd lighting cannot keep a product out of it.
SHORTLIST_COLOUR = 0.5
PHOTOS_A_PRODUCT = 3


@dataclass
class Match(Pooled):
    name = "match"
    title = "Match"
    summary = "Shortlists by SigLIP's pooled vector, then compares patches and colour."

    shortlist: int = setting(40, 1, 2000)

    def score_top(self, query: Arrays, allowed: Allowed, top: int) -> Scoring:
        # Words may well ask for another colour than the photo's.
        weights = WEIGHTS | {"colour": 0} if "words" in query else WEIGHTS
        near = self._candidates(with_words(query), allowed, max(top, self.shortlist))
        owners = self.products_.owners[near.photos]
        rough = weights["pooled"] * near.scores
        rough += SHORTLIST_COLOUR * weights["colour"] * (near.colours @ query["colour"])
        chosen = self._shortlisted(rough, owners)
        cues = self._cues(query, near.photos[chosen], near.pooled[chosen], near.colours[chosen])
        likeness = cues["pooled"]
        if lesson := ledger_of(self.catalogue_).lesson:
            likeness = lesson.similarities(query["pooled"], cues["vectors"])
        # What the words add to the pooled cosine, if there are any, stays in the score.
        totals = total(cues | {"pooled": likeness + near.scores[chosen] - cues["pooled"]}, weights)
        # Every cue only adds, so each stage's products stay ahead of those beyond it.
        rough[chosen] = totals
        scores = weights["pooled"] * near.by_product
        np.maximum.at(scores, owners, rough)
        evidence = cues | {"total": total(cues), "leaders": leaders(totals, cues["products"])}
        signs = confidence.signs(evidence, evidence["leaders"], int(np.count_nonzero(allowed)))
        return Scoring(
            scores, evidence, None if "words" in query else confidence.probability(signs)
        )

    def _cues(
        self, query: Arrays, photos: np.ndarray, pooled: np.ndarray, colours: np.ndarray
    ) -> Arrays:
        project, rows = self.index_.patches(photos)
        owners, projected = self.products_.owners[photos], project(query["patches"])
        compared = patches.compare(projected, rows, owners)
        return vars(compared) | {
            "pooled": pooled @ query["pooled"],
            "colour": (colours @ garment_colours(query, compared.relevance).T).max(axis=1),
            "products": owners,
            "views": photos - np.searchsorted(self.products_.owners, owners),
            "vectors": pooled,
            "query": query["pooled"],
            "patches": query["patches"],
            "boxes": query["boxes"],
        }

    def _shortlisted(self, scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """The places of the best products' best photos, product by product."""
        by_product: dict[int, list[int]] = {}
        for place in np.argsort(-scores, kind="stable").tolist():
            by_product.setdefault(owners[place], []).append(place)
        leading = list(by_product.values())[: self.shortlist]
        return np.array([place for places in leading for place in places[:PHOTOS_A_PRODUCT]])


def total(cues: Arrays, weights: dict[str, float] = WEIGHTS) -> np.ndarray:
    return np.sum([weight * cues[cue] for cue, weight in weights.items()], axis=0)


def leaders(totals: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The place of each product's best photo, the best product's first."""
    order = np.argsort(-totals, kind="stable")
    return order[np.sort(np.unique(owners[order], return_index=True)[1])]

"""The default method: a shortlist by pooled vector, re-ranked by patches and colour."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.retrieval import patches
from core.retrieval.method import Allowed, Scoring
from core.retrieval.pooled import Pooled
from core.retrieval.settings import setting

# Fitted by benchmarks/tune_match.py. They sum to 1, so a score lies between 0 and 1.
WEIGHTS = {"pooled": 0.19, "colour": 0.11, "coverage": 0.29, "mutual": 0.29, "votes": 0.12}
# Colour counts for less in the shortlist, so that odd lighting cannot keep a product out of it.
SHORTLIST_COLOUR = 0.3
PHOTOS_A_PRODUCT = 3


@dataclass
class Match(Pooled):
    name = "match"
    title = "Match"
    summary = "Shortlists by SigLIP's pooled vector, then compares patches and colour."

    shortlist: int = setting(40, 1, 2000)

    def score_top(self, query: Arrays, allowed: Allowed, top: int) -> Scoring:
        near = self._candidates(query["pooled"], allowed, max(top, self.shortlist))
        owners, colour = self.products_.owners[near.photos], near.colours @ query["colour"]
        rough = WEIGHTS["pooled"] * near.scores + SHORTLIST_COLOUR * WEIGHTS["colour"] * colour
        chosen = self._shortlisted(rough, owners)
        project, rows = self.index_.patches(near.photos[chosen])
        cues = {"pooled": near.scores[chosen], "colour": colour[chosen], "products": owners[chosen]}
        cues |= vars(patches.compare(project(query["patches"]), rows, owners[chosen]))
        # Every cue only adds, so each stage's products stay ahead of those beyond it.
        rough[chosen] = sum(weight * cues[cue] for cue, weight in WEIGHTS.items())
        scores = WEIGHTS["pooled"] * near.by_product
        np.maximum.at(scores, owners, rough)
        return Scoring(scores, cues | {"boxes": query["boxes"]})

    def _shortlisted(self, scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """The places of the best products' best photos, product by product."""
        by_product: dict[int, list[int]] = {}
        for place in np.argsort(-scores, kind="stable").tolist():
            by_product.setdefault(owners[place], []).append(place)
        leading = list(by_product.values())[: self.shortlist]
        return np.array([place for places in leading for place in places[:PHOTOS_A_PRODUCT]])

"""The default method: a shortlist by pooled vector, re-ranked by patches and colour."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.retrieval import patches
from core.retrieval.method import Allowed, Scoring
from core.retrieval.pooled import Pooled
from core.retrieval.settings import setting
from core.vectors import max_by_owner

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

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        owners = self.products_.owners
        pooled, colour = self.pooled_ @ query["pooled"], self.colours_ @ query["colour"]
        scores = WEIGHTS["pooled"] * pooled + SHORTLIST_COLOUR * WEIGHTS["colour"] * colour
        photos = self._shortlisted_photos(scores, allowed)
        project, rows = self.index_.patches([self.products_.photos[i] for i in photos])
        cues = {"pooled": pooled[photos], "colour": colour[photos], "products": owners[photos]}
        cues |= vars(patches.compare(project(query["patches"]), rows, owners[photos]))
        # Every cue only adds, so the shortlist stays ahead of the products beyond it.
        scores[photos] = sum(weight * cues[cue] for cue, weight in WEIGHTS.items())
        return Scoring(max_by_owner(scores, owners), cues | {"boxes": query["boxes"]})

    def _shortlisted_photos(self, scores: np.ndarray, allowed: Allowed) -> np.ndarray:
        owners, candidates = self.products_.owners, np.flatnonzero(allowed)
        order = np.argsort(-max_by_owner(scores, owners)[candidates], kind="stable")
        products = candidates[order[: self.shortlist]]
        runs = zip(*np.searchsorted(owners, [products, products + 1]), strict=True)
        return np.concatenate(
            [start + np.argsort(-scores[start:end])[:PHOTOS_A_PRODUCT] for start, end in runs]
        )

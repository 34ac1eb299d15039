"""The default method: a shortlist by pooled vector, re-ranked by patches and colour."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from annotated_types import Interval

from core.features import AppearanceFeatures
from core.methods import patches
from core.methods.evidence import Cues, MatchEvidence, Votes
from core.methods.method import Query, Scoring
from core.methods.pooled import Pooled, search_vector
from core.networks.backbone import BACKBONE

# Colour counts for less in the shortlist, so that odd lighting cannot keep a product out of it.
SHORTLIST_COLOUR = 0.5
PHOTOS_PER_PRODUCT = 3


@dataclass
class Match(Pooled):
    name = "match"
    title = "Match"
    summary = "Shortlists by SigLIP's pooled vector, then compares patches and colour."
    uses_adapter = True

    shortlist: Annotated[int, Interval(ge=1, le=2000)] = 40

    def score(self, query: Query[AppearanceFeatures]) -> Scoring:
        features, weights = query.features, BACKBONE.calibration.cue_weights
        if query.words is not None:  # They may well ask for another colour than the photo's.
            weights = {**weights, "colour": 0}
        wanted = max(query.top, self.shortlist)
        near = self.view_.candidates(search_vector(query), query.allowed, wanted)
        owners = self.products_.owners[near.photos]
        rough = weights["pooled"] * near.scores
        rough += SHORTLIST_COLOUR * weights["colour"] * (near.vectors.colours @ features.colour)
        chosen = self._shortlisted(rough, owners)
        photos, products, vectors = near.photos[chosen], owners[chosen], near.vectors.pooled[chosen]
        cues, votes = self._compare(features, photos, vectors, near.vectors.colours[chosen])
        cosines = cues.pooled
        if query.adapter:
            cosines = query.adapter.similarities(features.pooled, vectors)
        # What the words add to the pooled cosine, if there are any, stays in the score.
        totals = replace(cues, pooled=cosines + near.scores[chosen] - cues.pooled).total(weights)
        # Every cue only adds, so each stage's products stay ahead of those beyond it.
        rough[chosen] = totals
        scores = weights["pooled"] * near.by_product
        np.maximum.at(scores, owners, rough)
        views = photos - np.searchsorted(self.products_.owners, products)
        ranking = best_per_product(totals, products)
        return Scoring(
            scores, votes, MatchEvidence(features, products, views, vectors, cues, ranking)
        )

    def _compare(
        self, query: AppearanceFeatures, photos: np.ndarray, pooled: np.ndarray, colours: np.ndarray
    ) -> tuple[Cues, Votes]:
        project, stored = self.index_.patches(self.view_.keys[photos])
        found = patches.compare(project(query.patches), stored, self.products_.owners[photos])
        colour = (colours @ query.garment_colours(found.relevance).T).max(axis=1)
        cues = Cues(**vars(found.cues), pooled=pooled @ query.pooled, colour=colour)
        return cues, Votes(query.boxes, found.choices)

    def _shortlisted(self, scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """The places of the best products' best photos, product by product."""
        by_product: dict[int, list[int]] = {}
        for place in np.argsort(-scores, kind="stable").tolist():
            by_product.setdefault(owners[place], []).append(place)
        leading = list(by_product.values())[: self.shortlist]
        return np.array([place for places in leading for place in places[:PHOTOS_PER_PRODUCT]])


def best_per_product(totals: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The place of each product's best photo, the best product's first."""
    order = np.argsort(-totals, kind="stable")
    return order[np.sort(np.unique(owners[order], return_index=True)[1])]

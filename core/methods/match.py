"""The default method: garment against garment, by pooled vector, then by patches and colour."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated

import numpy as np
from annotated_types import Interval

from core.detection.masking import ItemFeatures, isolate
from core.features import AppearanceFeatures
from core.features.colour import compare_colours
from core.index.rows import looks_of, of_kinds
from core.index.view import Allowed, Nearest
from core.kinds import ANY_KIND, OTHER, Kinds, near
from core.methods import patches
from core.methods.evidence import Cues, MatchEvidence, Shortlist, Votes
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
    judges = True
    compares = "any_item"

    shortlist: Annotated[int, Interval(ge=1, le=2000)] = 40

    def score(self, query: Query[AppearanceFeatures]) -> Scoring:
        view, vector = self.view_, search_vector(query)
        item = isolate(query.features, query.box, query.garment, view.sold(query.allowed))
        weights = query.cue_weights or BACKBONE.calibration.cue_weights
        if query.words is not None:  # They may well ask for another colour than the photo's.
            weights = {**weights, "colour": 0}
        kinds = query.kinds or (
            ANY_KIND if item.kind == OTHER and not query.garment else item.kinds
        )
        own, close = (query.allowed & (view.kinds & each != 0) for each in (kinds, near(kinds)))
        found = self._candidates(vector, own, close if close.any() else query.allowed, query.top)
        owners = self.products_.owners[found.photos]
        colours = np.minimum((found.vectors.colours @ item.colours.T).max(axis=1), 1)
        rough = weights["pooled"] * found.scores + SHORTLIST_COLOUR * weights["colour"] * colours
        chosen = self._shortlisted(rough, owners)
        seen = item.kinds if query.box or query.garment else OTHER
        records = found.vectors.records[chosen]
        evidence, votes = self._compared(item, found.photos[chosen], records, kinds, seen)

        vectors, products = evidence.shortlist.vectors, evidence.shortlist.products
        cosines = evidence.shortlist.cues.pooled
        if query.adapter:
            cosines = query.adapter.similarities(item.pooled, vectors)
        # What the words add to the pooled cosine, if there are any, stays in the score.
        cosines = cosines + vectors @ (vector - item.pooled)
        shortlist = replace(evidence.shortlist, weights=weights, cosines=cosines)
        # Every cue only adds, so each stage's products stay ahead of those beyond it.
        scores = weights["pooled"] * found.by_product
        np.maximum.at(scores, np.append(owners, products), np.append(rough, shortlist.totals))
        is_short = np.count_nonzero(own) < query.top
        if is_short and (rest := query.allowed & ~own & np.isinf(scores)).any():
            scores[rest] = weights["pooled"] * view.scores(vector, rest, query.top)[rest]
        own[products[shortlist.ranking[0]]] = True
        np.minimum(scores - 1, 0, out=scores, where=~own)
        return Scoring(scores, votes, replace(evidence, shortlist=shortlist))

    def _candidates(self, vector: np.ndarray, own: Allowed, close: Allowed, top: int) -> Nearest:
        """Among the products of near kinds too, unless those crowd out the item's own.

        They do not depend on `top`, so that one page of results leads on from another.
        """
        found = self.view_.candidates(vector, close, self.shortlist)
        count = np.count_nonzero(own[np.unique(self.products_.owners[found.photos])])
        if count < top and count < np.count_nonzero(own):
            more = self.view_.candidates(vector, own, top)
            return replace(found, by_product=np.maximum(found.by_product, more.by_product))
        return found

    def _compared(
        self, item: ItemFeatures, photos: np.ndarray, records: np.ndarray, kinds: Kinds, seen: Kinds
    ) -> tuple[MatchEvidence, Votes]:
        owners = self.products_.owners
        project, stored = self.index_.items(self.view_.keys[photos])
        stored = [*map(of_kinds, stored, self.view_.kinds[owners[photos]].tolist())]
        kept = [of_kinds(items, kinds) for items in stored]
        places, items = np.repeat(range(len(kept)), [*map(len, kept)]), [*chain(*kept)]
        looks, products = looks_of(items, records[places]), owners[photos[places]]
        projected = project(item.patches)
        found = patches.compare(projected, item.cells, items, products)
        colour, gaps = compare_colours(item.colours, looks.colours)
        cues = Cues(**vars(found.cues), pooled=looks.garments @ item.pooled, colour=colour)
        views = photos[places] - np.searchsorted(owners, products)
        sorts = self.view_.kinds[products]
        is_own, is_near = sorts & kinds != 0, sorts & near(seen) != 0
        is_main = np.array([each is stored[i][0] for i, each in zip(places, items, strict=True)])
        shortlist = Shortlist(
            products, looks.garments, cues, gaps, is_own, is_near, is_main, {}, cues.pooled
        )
        return MatchEvidence(shortlist, item, projected, views, items), Votes(
            item.boxes, found.choices
        )

    def _shortlisted(self, scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """The places of the best products' best photos, product by product."""
        by_product: dict[int, list[int]] = {}
        for place in np.argsort(-scores, kind="stable").tolist():
            by_product.setdefault(owners[place], []).append(place)
        leading = list(by_product.values())[: self.shortlist]
        return np.array([place for places in leading for place in places[:PHOTOS_PER_PRODUCT]])

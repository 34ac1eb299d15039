"""The simplest search that works, as a baseline."""

import time
from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.features.appearance import QUERY
from core.features.extraction import Extractor
from core.jobs import Progress
from core.retrieval.first_stage import Nearest
from core.retrieval.index import Index
from core.retrieval.method import Allowed, Cost, Method, Scoring

CANDIDATES = 150
"""How many products' worth of photos the first stage proposes, at the least."""
# Cosines with words differ far less from product to product than cosines between photos do.
WORDS_WEIGHT = 12.0


@dataclass
class Pooled(Method):
    name = "pooled"
    title = "Pooled vector"
    summary = "The cosine between SigLIP's pooled vectors, and nothing more."

    @property
    def query_extractor(self) -> Extractor:
        return QUERY

    def cost(self, catalogue: Catalogue, products: Listing) -> Cost:
        """Importing has already done the work."""
        return Cost()

    def _fit(self, catalogue: Catalogue, progress: Progress) -> float:
        index = Index(catalogue)
        index.update(progress)
        start = time.perf_counter()
        self.index_ = index.over(self.products_)
        return time.perf_counter() - start

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        return self.score_top(query, allowed, 1)

    def score_top(self, query: Arrays, allowed: Allowed, top: int) -> Scoring:
        return Scoring(self._candidates(with_words(query), allowed, top).by_product)

    def _candidates(self, vector: np.ndarray, allowed: Allowed, products: int) -> Nearest:
        """The best photos, enough to be of at least that many products."""
        owners = self.products_.owners
        count = max(products, CANDIDATES) * round(len(owners) / len(self.products_))
        while True:
            nearest = self.index_.nearest(vector, allowed, count)
            if len(nearest.photos) < count or len(set(owners[nearest.photos])) >= products:
                return nearest
            count *= 2


def with_words(query: Arrays) -> np.ndarray:
    """The vector to search with, from a query's `pooled` vector, its `words` or both."""
    if "pooled" in query and "words" in query:
        return query["pooled"] + WORDS_WEIGHT * query["words"]
    return query["pooled" if "pooled" in query else "words"]

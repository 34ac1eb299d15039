"""The simplest search that works, as a baseline."""

import time
from dataclasses import dataclass

from core.cache import Arrays
from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.features.appearance import QUERY
from core.features.extraction import Extractor
from core.jobs import Progress
from core.retrieval.index import Index
from core.retrieval.method import Allowed, Cost, Method, Scoring
from core.vectors import max_by_owner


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
        self.index_ = Index(catalogue)
        self.index_.update(progress)
        start = time.perf_counter()
        self.pooled_, self.colours_ = self.index_.vectors(self.products_.photos)
        return time.perf_counter() - start

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        return Scoring(max_by_owner(self.pooled_ @ query["pooled"], self.products_.owners))

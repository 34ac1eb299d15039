"""Methods that learn a model from all of a catalogue's features, and keep it in the cache."""

import time
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from core import cache
from core.cache import Arrays
from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.features.extraction import Extractor, Region
from core.jobs import Progress, tracked
from core.retrieval.method import Cost, Method


@dataclass
class LearnedMethod(Method):
    """The model is plain arrays, keyed by the products and settings, so it cannot go stale."""

    family: ClassVar[str]
    """Methods of one family differ only in how they score, and share a model."""
    learning_seconds_a_photo: ClassVar[float] = 0.01

    @property
    def catalogue_extractor(self) -> Extractor:
        return self.query_extractor

    def cost(self, catalogue: Catalogue, products: Listing) -> Cost:
        if cache.holds(self._key(products)):
            return Cost()
        extractor, count = self.catalogue_extractor, len(products.photos)
        return Cost(
            extractor.seconds_for(_regions(catalogue, products)),
            count * self.learning_seconds_a_photo,
            # Learning holds the features about three times over.
            3 * count * extractor.bytes_a_photo,
        )

    def _fit(self, catalogue: Catalogue, progress: Progress) -> float:
        def learn() -> Arrays:
            regions = _regions(catalogue, self.products_)
            extracted = self.catalogue_extractor.cached(regions, progress)
            photos = list(tracked(extracted, len(regions), "Reading the catalogue", progress))
            progress(f"Fitting {self.title}", 0, 0)
            start = time.perf_counter()
            return self._learn(photos, progress) | {
                "seconds": np.array(time.perf_counter() - start)
            }

        self.model_ = cache.cached(self._key(self.products_), learn)
        return float(self.model_["seconds"])

    @abstractmethod
    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        """Takes the features of each of `products_.photos`."""

    def _key(self, products: Listing) -> str:
        settings = self.identity.removeprefix(type(self).__qualname__)
        return f"model/{self.family}/{settings}/{products.identity}"


def _regions(catalogue: Catalogue, products: Listing) -> list[Region]:
    return [Region.stored(catalogue, photo) for photo in products.photos]

"""Methods that learn a model from all of a catalogue's features, and keep it in the cache."""

import time
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Generic

from annotated_types import Interval
from typing_extensions import TypeVar

from core import cache
from core.catalogue import Catalogue, Listing
from core.features import Extractor, F, Region
from core.index.projection import Projection
from core.jobs import Progress, tracked
from core.methods.method import Cost, Method
from core.networks.backbone import BACKBONE

M = TypeVar("M", default=Any)
Dimensions = Annotated[int, Interval(ge=0, le=BACKBONE.width)]
"""The size of a method's projection, or 0 for none."""


@dataclass(frozen=True)
class Fit(Generic[M]):
    """A model, and the projection that features go through before it, if there is one."""

    model: M
    projection: Projection | None = None
    seconds: float = 0


@dataclass
class LearnedMethod(Method[F], Generic[F, M]):
    """The model is plain arrays, keyed by the products and settings, so it cannot go stale."""

    model_type: ClassVar[Any]
    family: ClassVar[str]
    """Methods of one family differ only in how they score, and share a model."""
    learning_seconds_per_photo: ClassVar[float] = 0.01

    @property
    def catalogue_extractor(self) -> Extractor[F]:
        return self.query_extractor

    def cost(self, catalogue: Catalogue, products: Listing) -> Cost:
        if cache.holds(self._key(products)):
            return Cost()
        extractor, count = self.catalogue_extractor, len(products.photos)
        return Cost(
            extractor.seconds_for(Region.all_stored(catalogue, products.photos)),
            count * self.learning_seconds_per_photo,
            # Learning holds the features about three times over.
            3 * count * extractor.bytes_per_photo,
        )

    def _fit(self, progress: Progress) -> float:
        def learn() -> Fit[M]:
            regions = Region.all_stored(self.index_.catalogue, self.products_.photos)
            extracted = self.catalogue_extractor.cached(regions, progress)
            photos = list(tracked(extracted, len(regions), "Reading the catalogue", progress))
            progress(f"Fitting {self.title}", 0, 0)
            start = time.perf_counter()
            return replace(self._learn(photos, progress), seconds=time.perf_counter() - start)

        fit = cache.cached(self._key(self.products_), Fit[self.model_type], learn)  # type: ignore[name-defined]
        self.model_: M = fit.model
        self.projection_ = fit.projection
        return fit.seconds

    @abstractmethod
    def _learn(self, photos: list[F], progress: Progress) -> Fit[M]:
        """Takes the features of each of `products_.photos`."""

    def _key(self, products: Listing) -> str:
        settings = self.identity.removeprefix(type(self).__qualname__)
        return f"model/{self.family}/{settings}/{products.identity}"

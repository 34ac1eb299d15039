"""What every extractor offers, and running one over many photos through the cache."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from core import cache
from core.cache import Arrays
from core.catalogue.store import Catalogue
from core.jobs import Progress, silent
from core.networks import runtime
from core.networks.specs import NetworkSpec
from core.photos.box import Box
from core.photos.photo import Photo
from core.threads import single_blas_thread

# Raise this when an extractor changes its outputs: features and indexes are then remade.
VERSION = 1
WORKERS = 2
COST_SAMPLE = 20


@dataclass(frozen=True)
class Region:
    """Part of a photo, which is read only if its features are not in the cache."""

    digest: str
    read: Callable[[], Photo]
    box: Box | None = None

    @classmethod
    def of(cls, photo: Photo, box: Box | None = None) -> "Region":
        return cls(photo.digest, lambda: photo, box)

    @classmethod
    def stored(cls, catalogue: Catalogue, digest: str, box: Box | None = None) -> "Region":
        return cls(digest, lambda: catalogue.photo(digest), box)


class Extractor(ABC):
    """A frozen dataclass of settings. Equal settings share their cached features."""

    batch_size = 4

    @property
    def network(self) -> NetworkSpec | None:
        return None

    @property
    def seconds_a_photo(self) -> float:
        """A rough figure for two cores, to warn of long work with."""
        return 0.2

    @property
    def bytes_a_photo(self) -> int:
        return 200_000

    @abstractmethod
    def extract(self, regions: Sequence[Region]) -> list[Arrays]:
        """Computes features, and leaves nothing on disk."""

    @property
    def identity(self) -> str:
        return f"{self!r}/{self.network and self.network.identity}/{VERSION}"

    def key(self, region: Region) -> str:
        return f"{self.identity}/{region.digest}/{region.box}"

    def load(self, progress: Progress = silent) -> None:
        if self.network:
            runtime.load(self.network, progress)

    def missing(self, regions: Sequence[Region]) -> int:
        return sum(not cache.holds(self.key(region)) for region in regions)

    def seconds_for(self, regions: Sequence[Region]) -> float:
        """Roughly what `cached` would take, judged by a sample of the regions."""
        sample = regions[:: len(regions) // COST_SAMPLE + 1]
        return self.seconds_a_photo * len(regions) * self.missing(sample) / max(len(sample), 1)

    def cached(self, regions: Sequence[Region], progress: Progress = silent) -> Iterator[Arrays]:
        """Each region's features, in order. One batch is decoded while the network runs another."""
        if self.missing(regions):
            self.load(progress)
        with ThreadPoolExecutor(WORKERS) as pool:
            pending: deque[Future[list[Arrays]]] = deque()
            for start in range(0, len(regions), self.batch_size):
                pending.append(pool.submit(self._cached, regions[start : start + self.batch_size]))
                if len(pending) == WORKERS:
                    yield from pending.popleft().result()
            for batch in pending:
                yield from batch.result()

    @single_blas_thread()
    def _cached(self, regions: Sequence[Region]) -> list[Arrays]:
        found = {region: cache.load(self.key(region)) or {} for region in regions}
        if missing := [region for region, features in found.items() if not features]:
            for region, features in zip(missing, self.extract(missing), strict=True):
                cache.save(self.key(region), features)
                found[region] = features
        return [found[region] for region in regions]

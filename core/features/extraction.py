"""What every extractor offers, and running one over many photos through the cache."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import compress
from typing import Any, Generic

from typing_extensions import TypeVar

from core import cache
from core.catalogue import Catalogue
from core.features.workers import Worker, workers_for
from core.jobs import Progress, silent, tracked
from core.networks import runtime
from core.networks.specs import NetworkSpec
from core.photos import Box, Photo
from core.threads import single_blas_thread

# Raise this when an extractor changes its outputs: features and indexes are then remade.
VERSION = 1
WORKERS = 2
# How many times larger a batch is on a GPU.
GPU_BATCHES = 4
COST_SAMPLE = 20

F = TypeVar("F", default=Any)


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

    @classmethod
    def all_stored(cls, catalogue: Catalogue, digests: Iterable[str]) -> list["Region"]:
        return [cls.stored(catalogue, digest) for digest in digests]


class Extractor(ABC, Generic[F]):
    """A frozen dataclass of settings. Equal settings share their cached features."""

    output: type[F]
    """An array, or a dataclass of arrays."""
    batch_size = 4

    @property
    def network(self) -> NetworkSpec | None:
        return None

    @property
    def seconds_per_photo(self) -> float:
        """A rough figure for two cores, to warn of long work with."""
        return 0.2

    @property
    def bytes_per_photo(self) -> int:
        return 200_000

    @abstractmethod
    def extract(self, regions: Sequence[Region]) -> list[F]:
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
        return self.seconds_per_photo * len(regions) * self.missing(sample) / max(len(sample), 1)

    def cached(self, regions: Sequence[Region], progress: Progress = silent) -> Iterator[F]:
        """Each region's features, in order. Batches are decoded while the network runs others."""
        absent = [not cache.holds(self.key(region)) for region in regions]
        size, count = self.batch_size, 0
        if self.network and any(absent):
            self.load(progress)
            if runtime.on_gpu():
                size *= GPU_BATCHES
                count = workers_for(sum(absent) // size)
        with ExitStack() as stack:
            workers = [stack.enter_context(closing(Worker())) for _ in range(count)]
            if workers:  # They fill the cores, and the caller's BLAS threads would wait for them.
                stack.enter_context(single_blas_thread())

            def batch(number: int) -> list[F]:
                span = slice(number * size, (number + 1) * size)
                if workers and (missing := list(compress(regions[span], absent[span]))):
                    workers[number % count].fill_cache(self, missing)
                return self._cached(regions[span])

            threads = count or WORKERS
            pool = stack.enter_context(ThreadPoolExecutor(threads))
            pending: deque[Future[list[F]]] = deque()
            for number in range(-(-len(regions) // size)):
                pending.append(pool.submit(batch, number))
                if len(pending) == threads:
                    yield from pending.popleft().result()
            for last in pending:
                yield from last.result()

    def fill_cache(self, regions: Sequence[Region], stage: str, progress: Progress) -> None:
        """All together, which is quicker than one by one."""
        deque(tracked(self.cached(regions, progress), len(regions), stage, progress), maxlen=0)

    @single_blas_thread()
    def extract_and_save(self, regions: Sequence[Region]) -> list[F]:
        extracted = self.extract(regions)
        for region, features in zip(regions, extracted, strict=True):
            cache.save(self.key(region), features)
        return extracted

    def _cached(self, regions: Sequence[Region]) -> list[F]:
        loaded = ((region, cache.load(self.key(region), self.output)) for region in regions)
        found = {region: features for region, features in loaded if features is not None}
        if missing := [region for region in dict.fromkeys(regions) if region not in found]:
            found.update(zip(missing, self.extract_and_save(missing), strict=True))
        return [found[region] for region in regions]

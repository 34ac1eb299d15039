"""Several extractors as one. Each keeps its own place in the cache, which other methods share."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from core.cache import Arrays
from core.features.extraction import Extractor, Region
from core.jobs import Progress, silent


@dataclass(frozen=True)
class Together(Extractor):
    members: tuple[Extractor, ...]

    @property
    def seconds_a_photo(self) -> float:
        return sum(member.seconds_a_photo for member in self.members)

    @property
    def bytes_a_photo(self) -> int:
        return sum(member.bytes_a_photo for member in self.members)

    @property
    def identity(self) -> str:
        return "+".join(member.identity for member in self.members)

    def extract(self, regions: Sequence[Region]) -> list[Arrays]:
        return list(_merged(member.extract(regions) for member in self.members))

    def load(self, progress: Progress = silent) -> None:
        for member in self.members:
            member.load(progress)

    def missing(self, regions: Sequence[Region]) -> int:
        return max(member.missing(regions) for member in self.members)

    def seconds_for(self, regions: Sequence[Region]) -> float:
        return sum(member.seconds_for(regions) for member in self.members)

    def cached(self, regions: Sequence[Region], progress: Progress = silent) -> Iterator[Arrays]:
        return _merged(member.cached(regions, progress) for member in self.members)


def _merged(each: Iterable[Iterable[Arrays]]) -> Iterator[Arrays]:
    return (dict(ChainMap(*features)) for features in zip(*each, strict=True))

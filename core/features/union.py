"""Two extractors as one, the heavier first. Each keeps its own place in the cache."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from typing_extensions import TypeVar

from core.features.extraction import Extractor, F, Region
from core.jobs import Progress, silent

G = TypeVar("G", default=Any)


@dataclass(frozen=True)
class FeatureUnion(Extractor[tuple[F, G]]):
    first: Extractor[F]
    second: Extractor[G]

    @property
    def members(self) -> tuple[Extractor, ...]:
        return self.first, self.second

    @property
    def seconds_per_photo(self) -> float:
        return sum(member.seconds_per_photo for member in self.members)

    @property
    def bytes_per_photo(self) -> int:
        return sum(member.bytes_per_photo for member in self.members)

    @property
    def identity(self) -> str:
        return "+".join(member.identity for member in self.members)

    def extract(self, regions: Sequence[Region]) -> list[tuple[F, G]]:
        return list(zip(self.first.extract(regions), self.second.extract(regions), strict=True))

    def load(self, progress: Progress = silent) -> None:
        for member in self.members:
            member.load(progress)

    def missing(self, regions: Sequence[Region]) -> int:
        return self.first.missing(regions)

    def cached(
        self, regions: Sequence[Region], progress: Progress = silent
    ) -> Iterator[tuple[F, G]]:
        firsts, seconds = (member.cached(regions, progress) for member in self.members)
        return zip(firsts, seconds, strict=True)

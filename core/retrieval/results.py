"""What every search returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from core.cache import Arrays
from core.catalogue.records import Product
from core.photos.box import Box


@dataclass(frozen=True)
class Hit:
    """`product` is the id, `details` the rest of it, and `position` its place in the listing."""

    product: str
    score: float
    details: Product = field(repr=False)
    position: int = field(repr=False)


@dataclass(frozen=True)
class Results(Sequence[Hit]):
    """The hits, best first and one a product."""

    hits: tuple[Hit, ...]
    box: Box | None
    extraction_seconds: float
    ranking_seconds: float
    evidence: Arrays = field(repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.hits)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[index]

    @property
    def seconds(self) -> float:
        return self.extraction_seconds + self.ranking_seconds

    def as_json(self) -> dict[str, Any]:
        """No method detects garments or is calibrated, so `garments` is empty and `match` null."""
        return {
            "box": self.box and list(self.box),
            "garments": [],
            "match": None,
            "results": [{"product": hit.product, "score": round(hit.score, 6)} for hit in self],
        }

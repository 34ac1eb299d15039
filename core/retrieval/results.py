"""What every search returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from core.cache import Arrays
from core.catalogue.records import Product
from core.detection.finder import Garment
from core.photos.box import Box
from core.retrieval.confidence import THRESHOLD


@dataclass(frozen=True)
class Hit:
    """`product` is the id, `details` the rest of it, and `position` its place in the listing."""

    product: str
    score: float
    details: Product = field(repr=False)
    position: int = field(repr=False)


@dataclass(frozen=True)
class Results(Sequence[Hit]):
    """The hits, best first and one a product.

    `box` is the part that was searched with, or None for the whole photo. `garments` are those
    found where no box was given. `confidence` is the chance that the first hit is the very product.
    """

    hits: tuple[Hit, ...]
    box: Box | None
    extraction_seconds: float
    ranking_seconds: float
    evidence: Arrays = field(repr=False, compare=False)
    garments: tuple[Garment, ...] = ()
    confidence: float | None = None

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

    @property
    def match(self) -> bool | None:
        """Whether the first hit is probably the very garment. None where that is not judged."""
        return None if self.confidence is None else self.confidence >= THRESHOLD

    @property
    def verdict(self) -> str:
        if self.confidence is None:
            return "The nearest products"
        chance = f"{min(max(self.confidence, 0.01), 0.99):.0%} likely"
        if self.match:
            return f"Match: the first product is {chance} to be this very one"
        return f"No sure match, so these are similar items. The first is {chance} to be the one"

    def as_json(self) -> dict[str, Any]:
        return {
            "box": self.box and list(self.box),
            "garments": [{"name": each.name, "box": list(each.box)} for each in self.garments],
            "match": self.match,
            "confidence": self.confidence and round(self.confidence, 4),
            "results": [{"product": hit.product, "score": round(hit.score, 6)} for hit in self],
        }

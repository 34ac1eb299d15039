"""What searching and finding similar products return."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self, overload

import numpy as np

from core.catalogue import Listing, Product
from core.catalogue.listing import Facets
from core.detection.garment import Garment
from core.errors import RackmatchError
from core.index.view import Allowed
from core.methods.evidence import MatchEvidence, Votes
from core.networks.backbone import BACKBONE
from core.photos import Box
from core.vectors import top_k


@dataclass(frozen=True)
class Hit:
    """`product` is the id, `details` the rest of it, and `position` its place in the listing."""

    product: str
    score: float
    details: Product = field(repr=False)
    position: int = field(repr=False)


@dataclass(frozen=True)
class Ranking(Sequence[Hit]):
    """The hits, best first and one a product. They follow the first `offset` of `total` products.

    `facets` has, for each field that was asked for, how many of those products have each value.
    """

    hits: tuple[Hit, ...]
    _: KW_ONLY
    offset: int = 0
    total: int = 0
    facets: Facets = field(default_factory=dict, hash=False)

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[index]

    def ranked(self) -> Iterator[tuple[int, Hit]]:
        """Each hit after its rank among all the products, from 1."""
        return enumerate(self.hits, self.offset + 1)

    def as_json(self) -> dict[str, Any]:
        hits = [{"product": hit.product, "score": round(hit.score, 6)} for hit in self]
        facets = {"facets": self.facets} if self.facets else {}
        return {"results": hits, "total": self.total, **facets}

    def page(self, offset: int, facets: Facets) -> Self:
        return replace(self, hits=self.hits[offset:], offset=offset, facets=facets)


def check_page(top: int, offset: int) -> None:
    if offset < 0:
        raise RackmatchError(f"Cannot skip {offset} results. Give an offset of 0 or more.")
    if top < 1:
        raise RackmatchError(f"Cannot show the top {top} results. Ask for 1 or more.")


def top_hits(products: Listing, scores: np.ndarray, allowed: Allowed, top: int) -> tuple[Hit, ...]:
    best, listed = top_k(scores, top, allowed & (scores != -np.inf)).tolist(), products.products
    return tuple(Hit(listed[i].id, float(scores[i]), listed[i], i) for i in best)


@dataclass(frozen=True)
class Results(Ranking):
    """`box` is the part that was searched with, or None for the whole photo.

    `garments` are those found where no box was given. `confidence` is the chance that the first
    hit is the very product. With `other_colour`, it is the garment's style in another colour.
    """

    box: Box | None
    garments: tuple[Garment, ...] = ()
    confidence: float | None = None
    other_colour: bool = False
    extraction_seconds: float = 0
    ranking_seconds: float = 0
    votes: Votes | None = field(default=None, repr=False, compare=False)
    evidence: MatchEvidence | None = field(default=None, repr=False, compare=False)
    fitting: Allowed | None = field(default=None, repr=False, compare=False)
    """In a search by words alone, the products that they fit."""

    @property
    def seconds(self) -> float:
        return self.extraction_seconds + self.ranking_seconds

    @property
    def match(self) -> bool | None:
        """Whether the first hit is probably the very garment. None where that is not judged."""
        threshold = BACKBONE.calibration.match_threshold
        return None if self.confidence is None else self.confidence >= threshold

    @property
    def verdict(self) -> str:
        if not self.total:
            is_words = self.fitting is not None
            return "No product fits these words" if is_words else "No product passes the filters"
        if not self.hits:
            return f"There are only {self.total:,} results"
        if self.confidence is None:
            return "The nearest products"
        chance = f"{min(max(self.confidence, 0.01), 0.99):.0%} likely"
        if self.match:
            return f"Match: the first product is {chance} to be this very one"
        if self.other_colour:
            return "No match: the first product is this style, in another colour"
        return f"No sure match, so these are similar items. The first is {chance} to be the one"

    def as_json(self) -> dict[str, Any]:
        return {
            "box": self.box and list(self.box),
            "garments": [each.as_json() for each in self.garments],
            "match": self.match,
            "confidence": self.confidence and round(self.confidence, 4),
            "other_colour": self.other_colour,
            **super().as_json(),
            **({} if self.hits else {"message": self.verdict}),
        }

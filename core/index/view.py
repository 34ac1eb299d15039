"""The one vector search: a query's best photos by pooled vector, exactly or through FAISS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.catalogue.keys import KeyFinder, Keys, Positions
from core.index.ann import AnnIndex
from core.index.rows import Vectors
from core.kinds import Kinds, near
from core.memo import Memo
from core.vectors import top_k

CANDIDATES = 150
"""How many products' worth of photos a search looks at, at the least."""
# FAISS's scores are rough, so it proposes this many more photos than were asked for.
SPARE = 25
FILTERS_KEPT = 8

Compared = Literal["pooled", "garments", "any_item"]
"""Which of the photos' `Vectors` a query is compared with."""
Allowed = NDArray[np.bool_]
"""For each product of a listing, whether it passes the filters."""


@dataclass(frozen=True)
class Nearest:
    """The best photos, best first, with their (n,) scores and their vectors.

    `by_product` has each product's best score. In a large catalogue only the products near the top
    have one, and the rest have minus infinity.
    """

    photos: Positions
    scores: np.ndarray
    vectors: Vectors
    by_product: np.ndarray


@dataclass(frozen=True)
class _Filter:
    bitmap: np.ndarray
    photos: int


class IndexView:
    """The index as one listing sees it: a photo is its position in `keys` and `owners`.

    The photos that FAISS lacks, which in a small catalogue are all, are held in memory.
    """

    def __init__(
        self,
        keys: Keys,
        owners: Positions,
        finder: KeyFinder,
        read: Callable[[Keys], Vectors],
        ann: AnnIndex | None,
        compared: Compared,
    ) -> None:
        self._compared = attrgetter(compared)
        self.keys, self.owners, self._finder, self._read, self.ann = keys, owners, finder, read, ann
        self._entries = np.full(len(keys), -1)
        if ann:
            self._entries[finder.order] = ann.finder.first(finder.sorted)
        self._unindexed = np.flatnonzero(self._entries < 0)
        self._held = read(keys[self._unindexed])
        self._filters = Memo(FILTERS_KEPT)

    @cached_property
    def kinds(self) -> np.ndarray:
        return product_kinds(self._photo_kinds[:, 1], self.owners)

    def sold(self, allowed: Allowed) -> Kinds:
        """The likeliest kinds of the allowed products."""
        return int(np.bitwise_or.reduce(self._likeliest, where=allowed))

    @cached_property
    def _likeliest(self) -> np.ndarray:
        likeliest = np.zeros_like(self.kinds)
        np.bitwise_or.at(likeliest, self.owners, self._photo_kinds[:, 0])
        return likeliest & self.kinds

    @cached_property
    def _photo_kinds(self) -> np.ndarray:
        kinds = (
            self.ann.kinds[self._entries] if self.ann else np.zeros((len(self.keys), 2), np.uint16)
        )
        kinds[self._unindexed] = self._held.kinds
        return kinds

    def pooled(self, photos: Positions | slice) -> np.ndarray:
        return self._read(self.keys[photos]).pooled

    def scores(self, vector: np.ndarray, allowed: Allowed, top: int) -> np.ndarray:
        """(n_products,) inner products. At least the `top` best allowed ones are finite."""
        return self.candidates(vector, allowed, top).by_product

    def candidates(self, vector: np.ndarray, allowed: Allowed, products: int) -> Nearest:
        """The best photos, enough to be of at least that many products."""
        count = max(products, CANDIDATES) * round(len(self.owners) / len(allowed))
        while True:
            nearest = self.nearest(vector, allowed, count)
            if len(nearest.photos) < count or len(set(self.owners[nearest.photos])) >= products:
                return nearest
            count *= 2

    def nearest(self, vector: np.ndarray, allowed: Allowed, count: int) -> Nearest:
        """The `count` photos of allowed products with the largest inner product with `vector`."""
        vector = np.asarray(vector, np.float32)
        proposed = self._proposed(vector, allowed, count + SPARE)
        held, read = self._held, self._read(self.keys[proposed])
        photos = np.concatenate([self._unindexed, proposed])
        scores = np.concatenate([self._compared(each) @ vector for each in (held, read)])
        by_product = np.full(len(allowed), -np.inf, np.float32)
        np.maximum.at(by_product, self.owners[photos], scores)
        best = top_k(scores, count, allowed[self.owners[photos]])
        is_held = best < len(self._unindexed)
        records = np.empty(len(best), held.records.dtype)
        records[is_held] = held.records[best[is_held]]
        records[~is_held] = read.records[best[~is_held] - len(self._unindexed)]
        return Nearest(photos[best], scores[best], Vectors(records), by_product)

    def _proposed(self, vector: np.ndarray, allowed: Allowed, count: int) -> Positions:
        if self.ann is None:
            return np.zeros(0, np.intp)
        key = np.packbits(allowed).tobytes()
        passing = self._filters.get(key, (), partial(self._filter, self.ann, allowed))
        # What a filter allows may lie wholly in lists that are far from the query.
        is_filtered = passing.photos < len(self.keys) - len(self._unindexed)
        whole = is_filtered or count > passing.photos / 8
        found = self.ann.search(vector, min(count, len(self.ann.keys)), passing.bitmap, whole=whole)
        photos = np.sort(self._finder.every(found))
        return photos[allowed[self.owners[photos]]]

    def _filter(self, ann: AnnIndex, allowed: Allowed) -> _Filter:
        entries = self._entries[allowed[self.owners] & (self._entries >= 0)]
        bits = np.zeros(len(ann.keys), bool)
        bits[entries] = True
        return _Filter(np.packbits(bits, bitorder="little"), len(entries))


def product_kinds(plausible: np.ndarray, owners: Positions) -> np.ndarray:
    """What each product may be. Where its photos agree on some kinds, the rest are dropped."""
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    agreed, either = (each.reduceat(plausible, starts) for each in (np.bitwise_and, np.bitwise_or))
    return np.where(agreed, near(agreed) & either, either).astype(np.uint16)


@dataclass(frozen=True)
class ExactSearch:
    """The same search among vectors that the index does not hold, one a product."""

    vectors: np.ndarray

    def pooled(self, photos: Positions | slice) -> np.ndarray:
        return self.vectors[photos]

    def scores(self, vector: np.ndarray, allowed: Allowed, top: int) -> np.ndarray:
        return self.vectors @ vector

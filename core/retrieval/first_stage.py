"""Finding a query's best photos by pooled vector, and reading their other features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.cache import Arrays
from core.catalogue.keys import Keys, Positions
from core.catalogue.listing import Listing
from core.retrieval import index_rows
from core.retrieval.approximate import Approximate
from core.retrieval.index_store import SAMPLE_PHOTOS, Basis, Column
from core.retrieval.projection import Projection
from core.vectors import best_first

# FAISS's scores are rough, so it proposes this many more photos than were asked for.
SPARE = 25
FILTERS_KEPT = 8


@dataclass(frozen=True)
class Nearest:
    """The best photos, best first, with their (n,) scores and their vectors.

    `by_product` has each product's best score. In a large catalogue only the products near the top
    have one, and the rest have minus infinity.
    """

    photos: Positions
    scores: np.ndarray
    pooled: np.ndarray
    colours: np.ndarray
    by_product: np.ndarray


@dataclass(frozen=True)
class _Filter:
    allowed: NDArray[np.bool_]
    bitmap: np.ndarray
    photos: int


class FirstStage:
    """The index as one listing sees it: a photo is its position in `products.photos`.

    The photos that FAISS lacks, which in a small catalogue are all, are held in memory.
    """

    def __init__(
        self,
        products: Listing,
        read: Callable[[Column, Keys], tuple[Basis, list[bytes]]],
        packed: Approximate | None,
    ) -> None:
        self.products, self._read, self._packed = products, read, packed
        self._entries = np.full(len(products.photo_keys), -1)
        if packed:
            finder = products.photo_finder
            self._entries[finder.order] = packed.finder.first(finder.sorted)
        self._loose = np.flatnonzero(self._entries < 0)
        self._loose_vectors = self._stored(self._loose)
        self._loose_pooled = index_rows.pooled_of(self._loose_vectors)
        self._filters: list[_Filter] = []

    @property
    def is_exact(self) -> bool:
        return self._packed is None

    def nearest(self, vector: np.ndarray, allowed: NDArray[np.bool_], count: int) -> Nearest:
        """The `count` photos of allowed products with the largest inner product with `vector`."""
        owners, vector = self.products.owners, np.asarray(vector, np.float32)
        proposed = self._proposed(vector, allowed, count + SPARE)
        read = self._stored(proposed)
        photos = np.concatenate([self._loose, proposed])
        scores = np.concatenate([self._loose_pooled @ vector, index_rows.pooled_of(read) @ vector])
        by_product = np.full(len(self.products), -np.inf, np.float32)
        np.maximum.at(by_product, owners[photos], scores)
        passing = np.flatnonzero(allowed[owners[photos]])
        best = passing[best_first(scores[passing], count)]
        is_loose = best < len(self._loose)
        vectors = np.empty((len(best), max(read.shape[1], self._loose_vectors.shape[1])), np.uint8)
        if is_loose.any():
            vectors[is_loose] = self._loose_vectors[best[is_loose]]
        if not is_loose.all():
            vectors[~is_loose] = read[best[~is_loose] - len(self._loose)]
        pooled, colours = index_rows.pooled_of(vectors), index_rows.colours_of(vectors)
        return Nearest(photos[best], scores[best], pooled, colours, by_product)

    def vectors(self, photos: Positions) -> tuple[np.ndarray, np.ndarray]:
        """The photos' (n, 768) pooled and (n, bins) colour vectors."""
        vectors = self._loose_vectors[photos] if self.is_exact else self._stored(photos)
        return index_rows.pooled_of(vectors), index_rows.colours_of(vectors)

    def patches(self, photos: Positions) -> tuple[Projection, list[Arrays]]:
        """The photos' unit `patches` and `cells`, with the very projection that made them."""
        basis, rows = self._read("patches", self.products.photo_keys[photos])
        return basis.projection, index_rows.patches_of(rows)

    def sample(self, count: int = SAMPLE_PHOTOS) -> Positions:
        """Photos chosen by their hashes: at random, yet the same in any order of adding."""
        return self.products.photo_finder.distinct()[:count]

    def _stored(self, photos: Positions) -> np.ndarray:
        keys = self.products.photo_keys[photos]
        return index_rows.stacked(self._read("vectors", keys)[1] if len(keys) else [])

    def _proposed(self, vector: np.ndarray, allowed: NDArray[np.bool_], count: int) -> Positions:
        if self._packed is None:
            return np.zeros(0, np.intp)
        passing, finder = self._filter(self._packed, allowed), self.products.photo_finder
        # What a filter allows may lie wholly in lists that are far from the query.
        whole = passing.photos < len(self._entries) - len(self._loose) or count > passing.photos / 8
        count = min(count, len(self._packed.keys))
        photos = np.sort(
            finder.every(self._packed.search(vector, count, passing.bitmap, whole=whole))
        )
        return photos[allowed[self.products.owners[photos]]]

    def _filter(self, packed: Approximate, allowed: NDArray[np.bool_]) -> _Filter:
        for known in self._filters:
            if np.array_equal(known.allowed, allowed):
                return known
        entries = self._entries[allowed[self.products.owners] & (self._entries >= 0)]
        bits = np.zeros(len(packed.keys), bool)
        bits[entries] = True
        made = _Filter(allowed.copy(), np.packbits(bits, bitorder="little"), len(entries))
        self._filters = [made, *self._filters[: FILTERS_KEPT - 1]]
        return made

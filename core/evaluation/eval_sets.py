"""What methods are compared on: some products, and labelled queries for them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from core import cache
from core.catalogue import Catalogue, LabelledQuery, Listing, Skipped
from core.errors import RackmatchError, one_of
from core.features import Region
from core.methods.method import Method
from core.photos import Box, Photo, corruptions, read_photo
from core.searching.engine import Engine
from core.sources.query_tables import read_query_table

HELD_OUT = "Held-out catalogue photos"


@dataclass(frozen=True)
class EvalSet:
    """`files` locates the query photos that the catalogue does not hold, by content hash.

    With a `distortion`, each query is a seeded copy of its photo, which only the cache holds.
    """

    catalogue: Catalogue
    name: str
    products: Listing
    queries: Sequence[LabelledQuery]
    skipped: Sequence[Skipped] = ()
    files: dict[str, Path] = field(default_factory=dict)
    distortion: str | None = None

    def __post_init__(self) -> None:
        if not self.queries:
            reasons = "".join(f"\n  {s.source}: {s.reason}" for s in self.skipped[:5])
            raise RackmatchError(
                f'"{self.name}" has no usable query for the catalogue "{self.catalogue.name}".'
                + reasons
            )

    @cached_property
    def identity(self) -> str:
        queries = [(query.photo, query.product, query.box) for query in self.queries]
        copies = f"{self.distortion}{corruptions.VERSION}" if self.distortion else ""
        return hashlib.sha256(f"{self.products.identity}{queries}{copies}".encode()).hexdigest()

    @property
    def description(self) -> str:
        total = len(self.catalogue)
        among = f"a seeded sample of {len(self.products):,} of the " * (len(self.products) < total)
        simulated = f', with the simulated distortion "{self.distortion}"' * bool(self.distortion)
        learned = {photo for photo, _ in Engine.of(self.catalogue).history.pairs}
        seen = sum(query.photo in learned for query in self.queries)
        flattering = f" ({seen:,} were learned from, which flatters match)" * bool(seen)
        count = f"{len(self.queries):,} queries{flattering}"
        return f"{count} among {among}{total:,} products{simulated}"

    def path(self, query: LabelledQuery) -> Path:
        return self.files.get(query.photo) or self.catalogue.photo_path(query.photo)

    def region(self, query: LabelledQuery, method: Method) -> Region:
        region = Region(query.photo, partial(read_photo, self.path(query)), query.box)
        if self.distortion:
            region = _corrupted(region, self.distortion)
        return region if method.uses_box else replace(region, box=None)

    def distorted(self, kind: str | None) -> "EvalSet":
        return replace(self, distortion=kind and one_of(kind, corruptions.KINDS, "distortion"))

    def with_queries(self, most: int, seed: int = 0) -> "EvalSet":
        """At most that many queries, among the same products."""
        drawn = np.random.default_rng(seed).permutation(len(self.queries))[:most]
        return replace(self, queries=[self.queries[i] for i in sorted(drawn)])

    def sampled(self, max_products: int | None, seed: int = 0) -> "EvalSet":
        """At most that many products. Those that queries ask for are drawn first."""
        if max_products is None or len(self.products) <= max_products:
            return self
        asked = {query.product for query in self.queries}
        shuffled = np.random.default_rng(seed).permutation(len(self.products))
        drawn = sorted(shuffled, key=lambda i: self.products.products[i].id not in asked)
        products = Listing(self.products.products[i] for i in sorted(drawn[:max_products]))
        queries = [query for query in self.queries if query.product in products]
        return replace(self, products=products, queries=queries)


@dataclass(frozen=True)
class _Copy:
    file: np.ndarray
    edges: np.ndarray


def _corrupted(original: Region, kind: str) -> Region:
    """The copy stays in the cache and not in memory, since a set may have thousands."""

    def make() -> _Copy:
        photo, box = corruptions.corrupt(original.read(), original.box, kind)
        return _Copy(np.frombuffer(photo.data, np.uint8), np.array([*(box or ())], int))

    key = f"corrupted/{corruptions.VERSION}/{kind}/{original.digest}/{original.box}"
    edges = cache.cached(key, _Copy, make).edges
    return Region(
        hashlib.sha256(key.encode()).hexdigest(),
        lambda: Photo(cache.cached(key, _Copy, make).file.tobytes()),
        Box.parse(edges) if len(edges) else None,
    )


def from_table(catalogue: Catalogue, path: Path) -> EvalSet:
    products, queries, skipped, files = catalogue.products, [], [], {}
    for row in read_query_table(path, labelled=True):
        try:
            product, photo = products[row.product], read_photo(row.path)
            photo.check()
            box = row.box and photo.region(row.box)
        except RackmatchError as error:
            skipped.append(Skipped(row.place, str(error)))
        else:
            queries.append(LabelledQuery(row.name, photo.digest, product.id, box))
            files[photo.digest] = row.path
    return EvalSet(catalogue, path.name, products, queries, skipped, files)


def from_query_set(catalogue: Catalogue, name: str) -> EvalSet:
    if name == HELD_OUT:
        return held_out(catalogue)
    products, queries = catalogue.products, catalogue.queries(name)
    skipped = [
        Skipped(query.name, f'The catalogue has no product "{query.product}".')
        for query in queries
        if query.product not in products
    ]
    return EvalSet(
        catalogue, name, products, [q for q in queries if q.product in products], skipped
    )


def choices(catalogue: Catalogue, query_sets: Sequence[str]) -> list[str]:
    """The query sets, then the held-out photos if any product has several."""
    can_hold_out = len(catalogue.products.photos) > len(catalogue)
    return [name for name in query_sets if name != HELD_OUT] + [HELD_OUT] * can_hold_out


def default(catalogue: Catalogue) -> EvalSet:
    if not (names := choices(catalogue, catalogue.query_sets())):
        raise RackmatchError(
            f'"{catalogue.name}" has no query set, and no product with a second photo to hold out. '
            "Methods are compared on a table of `photo` and `product`."
        )
    return from_query_set(catalogue, names[0])


def held_out(catalogue: Catalogue) -> EvalSet:
    """The last photo of each product that has several becomes a query, and leaves the catalogue."""
    noted = {(query.photo, query.product): query for query in catalogue.queries(HELD_OUT)}
    products, queries = [], []
    for product in catalogue.products:
        *kept, last = product.photos
        products.append(replace(product, photos=tuple(kept)) if kept else product)
        if kept:
            queries.append(
                noted.get((last, product.id), LabelledQuery(product.id, last, product.id))
            )
    return EvalSet(catalogue, HELD_OUT, Listing(products), queries)

"""What methods are compared on: some products, and labelled queries for them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from core import cache
from core.catalogue.listing import Listing
from core.catalogue.records import LabelledQuery, Skipped
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.features.extraction import Region
from core.photos import snapshots
from core.photos.box import Box
from core.photos.photo import Photo, read_photo
from core.retrieval.lesson import ledger_of
from core.retrieval.method import Method
from core.sources.query_tables import read_query_table

HELD_OUT = "Held-out catalogue photos"


@dataclass(frozen=True)
class Trial:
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
        copies = f"{self.distortion}{snapshots.VERSION}" if self.distortion else ""
        return hashlib.sha256(f"{self.products.identity}{queries}{copies}".encode()).hexdigest()

    @property
    def description(self) -> str:
        total = len(self.catalogue)
        among = f"a seeded sample of {len(self.products):,} of the " * (len(self.products) < total)
        simulated = f', with the simulated distortion "{self.distortion}"' * bool(self.distortion)
        taught = {photo for photo, _ in ledger_of(self.catalogue).taught}
        seen = sum(query.photo in taught for query in self.queries)
        flattering = f" ({seen:,} were learned from, which flatters match)" * bool(seen)
        count = f"{len(self.queries):,} queries{flattering}"
        return f"{count} among {among}{total:,} products{simulated}"

    def path(self, query: LabelledQuery) -> Path:
        return self.files.get(query.photo) or self.catalogue.photo_path(query.photo)

    def region(self, query: LabelledQuery, method: Method) -> Region:
        region = Region(query.photo, partial(read_photo, self.path(query)), query.box)
        if self.distortion:
            region = _snapshot(region, self.distortion)
        return region if method.uses_box else replace(region, box=None)

    def distorted(self, kind: str | None) -> "Trial":
        return replace(self, distortion=None if kind is None else snapshots.checked_kind(kind))

    def with_queries(self, most: int, seed: int = 0) -> "Trial":
        """At most that many queries, among the same products."""
        drawn = np.random.default_rng(seed).permutation(len(self.queries))[:most]
        return replace(self, queries=[self.queries[i] for i in sorted(drawn)])

    def sampled(self, most_products: int | None, seed: int = 0) -> "Trial":
        """At most that many products. Those that queries ask for are drawn first."""
        if most_products is None or len(self.products) <= most_products:
            return self
        asked = {query.product for query in self.queries}
        shuffled = np.random.default_rng(seed).permutation(len(self.products))
        drawn = sorted(shuffled, key=lambda i: self.products.products[i].id not in asked)
        products = Listing(self.products.products[i] for i in sorted(drawn[:most_products]))
        queries = [query for query in self.queries if query.product in products]
        return replace(self, products=products, queries=queries)


def _snapshot(original: Region, kind: str) -> Region:
    """The copy stays in the cache and not in memory, since a trial may have thousands."""

    def make() -> cache.Arrays:
        photo, box = snapshots.snapshot(original.read(), original.box, kind)
        return {"file": np.frombuffer(photo.data, np.uint8), "box": np.array([*(box or ())], int)}

    key = f"snapshot/{snapshots.VERSION}/{kind}/{original.digest}/{original.box}"
    edges = cache.cached(key, make)["box"]
    return Region(
        hashlib.sha256(key.encode()).hexdigest(),
        lambda: Photo(cache.cached(key, make)["file"].tobytes()),
        Box.parse(edges) if len(edges) else None,
    )


def from_table(catalogue: Catalogue, path: Path) -> Trial:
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
    return Trial(catalogue, path.name, products, queries, skipped, files)


def from_query_set(catalogue: Catalogue, name: str) -> Trial:
    if name == HELD_OUT:
        return held_out(catalogue)
    products, queries = catalogue.products, catalogue.queries(name)
    skipped = [
        Skipped(query.name, f'The catalogue has no product "{query.product}".')
        for query in queries
        if query.product not in products
    ]
    return Trial(catalogue, name, products, [q for q in queries if q.product in products], skipped)


def choices(catalogue: Catalogue, query_sets: Sequence[str]) -> list[str]:
    """The query sets, then the held-out photos if any product has several."""
    can_hold_out = len(catalogue.products.photos) > len(catalogue)
    return [name for name in query_sets if name != HELD_OUT] + [HELD_OUT] * can_hold_out


def default(catalogue: Catalogue) -> Trial:
    if not (names := choices(catalogue, catalogue.query_sets())):
        raise RackmatchError(
            f'"{catalogue.name}" has no query set, and no product with a second photo to hold out. '
            "Methods are compared on a table of `photo` and `product`."
        )
    return from_query_set(catalogue, names[0])


def held_out(catalogue: Catalogue) -> Trial:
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
    return Trial(catalogue, HELD_OUT, Listing(products), queries)

"""A large catalogue's products as a few arrays, decoded one at a time when they are asked for."""

import json
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self, TypeVar, overload

import numpy as np

from core.catalogue.array_files import load_arrays, save_arrays
from core.catalogue.block import NUMBER_COLUMNS, Block, BlockColumns, columns_of
from core.catalogue.field_column import FieldColumn, encoded
from core.catalogue.keys import KeyFinder, Keys, Positions, keys_of
from core.catalogue.listing import Listing
from core.catalogue.records import Product
from core.catalogue.stored import decode_variants, encode_variants

T = TypeVar("T")
Placed = tuple[int, Product]
"""A product, after the number that orders it among the others."""

PRODUCTS_KEPT = 2**16
_OWN_PARTS = ("revision", "time", "records", "bounds", "places")
_FIELD_PARTS = ("rows", "codes", "variant_rows", "variant_codes", "encoded_values")


@dataclass(frozen=True)
class ProductSnapshot:
    """The products at one revision and time. Row i's JSON lies from `bounds[i]` in `records`."""

    revision: str
    time: float
    records: np.ndarray
    bounds: np.ndarray
    places: np.ndarray
    columns: BlockColumns

    @classmethod
    def of(cls, products: Iterable[Placed], revision: str, time: float) -> Self:
        records, bounds, places = bytearray(), array("q", [0]), array("q")

        def recorded() -> Iterator[Product]:
            for place, product in products:
                parts: list[object] = [product.id, product.name, product.photos, product.fields]
                parts += [encode_variants(product.variants), product.standalone, product.origins]
                records.extend(json.dumps(parts, separators=(",", ":")).encode())
                bounds.append(len(records))
                places.append(place)
                yield product

        columns = columns_of(recorded())
        arrays = np.frombuffer(records, np.uint8), np.array(bounds), np.array(places)
        return cls(revision, time, *arrays, columns)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        if (arrays := load_arrays(path)) is None:
            return None
        fields = {
            name: FieldColumn(name, *(arrays[f"{part}_{i}"] for part in _FIELD_PARTS))
            for i, name in enumerate(json.loads(arrays["fields"].tobytes()))
        }
        columns = BlockColumns(fields=fields, **{name: arrays[name] for name in NUMBER_COLUMNS})
        revision, time, records, bounds, places = (arrays[name] for name in _OWN_PARTS)
        return cls(str(revision), float(time), records, bounds, places, columns)

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in _OWN_PARTS}
        arrays |= {name: getattr(self.columns, name) for name in NUMBER_COLUMNS}
        for i, field in enumerate(self.columns.fields.values()):
            arrays |= {f"{name}_{i}": getattr(field, name) for name in _FIELD_PARTS}
        save_arrays(path, arrays | {"fields": encoded(list(self.columns.fields))})

    @cached_property
    def block(self) -> Block:
        records, bounds = self.records, self.bounds

        @lru_cache(PRODUCTS_KEPT)
        def product(row: int) -> Product:
            record = records[bounds[row] : bounds[row + 1]].tobytes().decode()
            product_id, name, photos, fields, variants, *rest = json.loads(record)
            return Product(
                product_id, name, tuple(photos), fields, decode_variants(variants), *rest
            )

        return Block(_Lazy(len(bounds) - 1, product), self.columns)

    def changed(self, ids: Collection[str], now: Sequence[Placed]) -> Listing:
        """The listing once these ids have changed. `now` has, in order, those that are listed."""
        kept = np.flatnonzero(~np.isin(self.columns.ids, keys_of(ids)))
        before = np.searchsorted(self.places[kept], [place for place, _ in now])
        rows = np.insert(kept, before, len(self.block) + np.arange(len(now)))
        return _LargeListing(self.block, Block([product for _, product in now]), rows)


class _LargeListing(Listing):
    def __init__(self, stored: Block, recent: Block, rows: Positions) -> None:
        # No closure here holds `self`, so an outdated listing is freed at once.
        def product(position: int) -> Product:
            row = int(rows[position])
            return stored.products[row] if row < count else recent.products[row - count]

        count = len(stored)
        self.products, self._blocks, self._rows = _Lazy(len(rows), product), [stored, recent], rows

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return _Positions(self.products, self._column(lambda columns: columns.ids)[self._rows])

    @cached_property
    def photos(self) -> Sequence[str]:
        products, owners = self.products, self.owners

        def photo(i: int) -> str:
            return products[owners[i]].photos[i - owners.searchsorted(owners[i])]

        return _Lazy(len(owners), photo)

    def _at(self, positions: Positions) -> Sequence[Product]:
        return _Lazy(len(positions), lambda i: self.products[positions[i]])


class _Lazy(Sequence[T]):
    def __init__(self, length: int, item: Callable[[int], T]) -> None:
        self._range, self._item = range(length), item

    def __len__(self) -> int:
        return len(self._range)

    def __iter__(self) -> Iterator[T]:
        return map(self._item, self._range)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return [self._item(i) for i in self._range[index]]
        return self._item(self._range[index])


class _Positions(Mapping[str, int]):
    def __init__(self, products: Sequence[Product], ids: Keys) -> None:
        self._products, self._finder = products, KeyFinder(ids)

    def __len__(self) -> int:
        return len(self._products)

    def __iter__(self) -> Iterator[str]:
        return (product.id for product in self._products)

    def __getitem__(self, product_id: str) -> int:
        (position,) = self._finder.first(keys_of([str(product_id)])).tolist()
        if position < 0 or self._products[position].id != product_id:
            raise KeyError(product_id)
        return position

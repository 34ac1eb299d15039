"""A fixed run of products, with their ids, photos and fields as columns."""

import json
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.catalogue.keys import Keys, Positions, key_of
from core.catalogue.records import Product


@dataclass(frozen=True)
class Field:
    """The `rows` that have a field, and for each the place of its value in `values`."""

    rows: NDArray[np.int32]
    codes: NDArray[np.int32]
    encoded_values: NDArray[np.uint8]

    @cached_property
    def values(self) -> list[str]:
        return json.loads(self.encoded_values.tobytes())

    def has_any(self, folded: Collection[str]) -> NDArray[np.bool_]:
        """For each of `rows`, whether its value is among these, in any case."""
        return np.isin(self._folded_keys, [key_of(value) for value in folded])[self.codes]

    def rows_with(self, value: str) -> NDArray[np.int32]:
        return self.rows[self.codes == self._code_of.get(value, -1)]

    @cached_property
    def _folded_keys(self) -> NDArray[np.int64]:
        return np.array([key_of(value.casefold()) for value in self.values], np.int64)

    @cached_property
    def _code_of(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values)}


@dataclass(frozen=True)
class BlockColumns:
    """`contents` has a key of each product's id, photos and kinds together."""

    ids: Keys
    contents: Keys
    kinds: NDArray[np.int64]
    photo_counts: NDArray[np.int64]
    photos: Keys
    fields: dict[str, Field]


class Block:
    """Listings of successive moments share a block, and so all that it has worked out."""

    def __init__(self, products: Sequence[Product], columns: BlockColumns | None = None) -> None:
        self.products = products
        if columns:
            self.columns = columns

    def __len__(self) -> int:
        return len(self.products)

    @cached_property
    def columns(self) -> BlockColumns:
        return columns_of(self.products)

    @cached_property
    def texts(self) -> list[str]:
        return [" ".join([p.id, p.name, *p.fields.values()]).casefold() for p in self.products]

    def matching(self, name: str, folded: Collection[str]) -> NDArray[np.bool_]:
        """Which rows have one of the values. A row without the field has the empty one."""
        passing = np.full(len(self), "" in folded)
        if field := self.columns.fields.get(name):
            passing[field.rows] = field.has_any(folded)
        return passing

    def of_style(self, style: str) -> Positions:
        """The rows whose `style` field, or else whose id, may be this one."""
        named = np.flatnonzero(self.columns.ids == key_of(style))
        field = self.columns.fields.get("style")
        return np.union1d(named, field.rows_with(style)) if field else named


def columns_of(products: Iterable[Product]) -> BlockColumns:
    ids, contents, kinds, photo_counts, photos = (array("q") for _ in range(5))
    fields: dict[str, tuple[array[int], array[int], dict[str, int]]]
    fields = defaultdict(lambda: (array("i"), array("i"), {}))
    for row, product in enumerate(products):
        ids.append(key_of(product.id))
        kinds.append(product.kinds)
        contents.append(key_of(repr((product.id, product.photos, kinds[-1]))))
        photo_counts.append(len(product.photos))
        photos.extend(map(key_of, product.photos))
        for name, value in product.fields.items():
            rows, codes, values = fields[name]
            rows.append(row)
            codes.append(values.setdefault(value, len(values)))
    by_name = {
        name: Field(np.array(rows), np.array(codes), encoded(list(values)))
        for name, (rows, codes, values) in fields.items()
    }
    return BlockColumns(
        np.array(ids),
        np.array(contents),
        np.array(kinds),
        np.array(photo_counts),
        np.array(photos),
        by_name,
    )


def encoded(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)

"""A fixed run of products, with their ids, photos and fields as columns."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.catalogue.field_column import Codes, FieldColumn, encoded
from core.catalogue.keys import Keys, Positions, key_of
from core.catalogue.records import Product
from core.catalogue.texts import SearchText
from core.catalogue.variants import field_names

NUMBER_COLUMNS = ("ids", "contents", "kinds", "photo_counts", "photos", "variant_counts", "texts")


@dataclass(frozen=True)
class BlockColumns:
    """`contents` has a key of each product's id, photos and kinds, and `texts` its `SearchText`'s.

    A product without variants counts as its own single one.
    """

    ids: Keys
    contents: Keys
    kinds: NDArray[np.int64]
    photo_counts: NDArray[np.int64]
    photos: Keys
    variant_counts: NDArray[np.int64]
    texts: Keys
    fields: dict[str, FieldColumn]


class Block:
    """Listings of successive moments share a block, and so all that it has worked out."""

    def __init__(self, products: Sequence[Product], columns: BlockColumns | None = None) -> None:
        self.products = products
        self._codes: dict[str, Codes] = {}
        self._repeating: dict[str, Positions] = {}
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

    @cached_property
    def variant_owners(self) -> Codes:
        return np.repeat(np.arange(len(self), dtype=np.int32), self.columns.variant_counts)

    def field(self, name: str) -> FieldColumn:
        return self.columns.fields.get(name) or FieldColumn.empty(name)

    def codes(self, name: str) -> Codes:
        """Each variant's value, if any variant has one of its own, and else each product's."""
        if name not in self._codes:
            field, codes = self.field(name), np.zeros(len(self), np.int32)
            codes[field.rows] = field.codes
            if len(field.variant_rows):
                codes = codes[self.variant_owners]
                codes[field.variant_rows] = field.variant_codes
            self._codes[name] = codes
        return self._codes[name]

    def repeating(self, name: str) -> Positions:
        """The variants of the products that have some value of the field in several of them."""
        if name not in self._repeating:
            owners, _ = self.field(name).repeats(self.codes(name), self.variant_owners)
            self._repeating[name] = np.flatnonzero(np.isin(self.variant_owners, owners))
        return self._repeating[name]

    def of_style(self, style: str) -> Positions:
        """The rows whose `style` field, or else whose id, may be this one."""
        named = np.flatnonzero(self.columns.ids == key_of(style))
        return np.union1d(named, self.field("style").rows_with(style))


class _FieldBuilder:
    def __init__(self) -> None:
        self.rows, self.codes, self.variant_rows, self.variant_codes = (array("i") for _ in "1234")
        self.values = {"": 0}

    def code(self, value: str) -> int:
        return self.values.setdefault(value, len(self.values))

    def built(self, name: str) -> FieldColumn:
        own = np.array(self.rows), np.array(self.codes)
        variants = np.array(self.variant_rows), np.array(self.variant_codes)
        return FieldColumn(name, *own, *variants, encoded(list(self.values)))


def columns_of(products: Iterable[Product]) -> BlockColumns:
    numbers = {name: array("q") for name in NUMBER_COLUMNS}
    ids, contents, kinds, photo_counts, photos, variant_counts, texts = numbers.values()
    fields: dict[str, _FieldBuilder] = defaultdict(_FieldBuilder)
    first_variant = 0
    for row, product in enumerate(products):
        ids.append(key_of(product.id))
        kinds.append(product.kinds)
        contents.append(key_of(repr((product.id, product.photos, kinds[-1]))))
        photo_counts.append(len(product.photos))
        photos.extend(map(key_of, product.photos))
        variant_counts.append(len(product.variants) or 1)
        texts.append(SearchText.of(product).key)
        for name, value in product.fields.items():
            field = fields[name]
            field.rows.append(row)
            field.codes.append(field.code(value))
        for name in field_names(product.variants):
            field = fields[name]
            field.variant_rows.extend(range(first_variant, first_variant + variant_counts[-1]))
            field.variant_codes.extend(
                [field.code(v.fields.get(name, "")) for v in product.variants]
            )
        first_variant += variant_counts[-1]
    return BlockColumns(
        fields={name: field.built(name) for name, field in fields.items()},
        **{name: np.array(column) for name, column in numbers.items()},
    )

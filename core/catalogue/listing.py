"""The products of a catalogue at one moment."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.catalogue.records import Product
from core.errors import RackmatchError

Where = Mapping[str, str | Collection[str]]


class Listing:
    """Products in a fixed order, which arrays of scores follow."""

    def __init__(self, products: Iterable[Product]) -> None:
        self.products = tuple(products)
        self.positions = {product.id: i for i, product in enumerate(self.products)}
        self._columns: dict[str, NDArray[np.str_]] = {}

    def __len__(self) -> int:
        return len(self.products)

    def __iter__(self) -> Iterator[Product]:
        return iter(self.products)

    def __contains__(self, product_id: str) -> bool:
        return product_id in self.positions

    def __getitem__(self, product_id: str) -> Product:
        if product_id not in self:
            raise RackmatchError(f'The catalogue has no product "{product_id}".')
        return self.products[self.positions[product_id]]

    @cached_property
    def identity(self) -> str:
        """Changes with the products, their order or their photos."""
        return hashlib.sha256(repr([(p.id, p.photos) for p in self]).encode()).hexdigest()

    @cached_property
    def photos(self) -> list[str]:
        """Every product's photos, product by product."""
        return [photo for product in self for photo in product.photos]

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each of `photos`, the position of its product."""
        return np.repeat(np.arange(len(self)), [len(product.photos) for product in self])

    @cached_property
    def fields(self) -> dict[str, Counter[str]]:
        """How many products have each value of each field."""
        counts: dict[str, Counter[str]] = {}
        for product in self:
            for name, value in product.fields.items():
                counts.setdefault(name, Counter())[value] += 1
        return counts

    def same_style(self, product: Product) -> list[Product]:
        """The product's other colourways."""
        return [other for other in self._styles.get(product.style, []) if other.id != product.id]

    def matching(self, where: Where | None) -> NDArray[np.bool_]:
        """Which products have one of the wanted values in every named field, in any case."""
        allowed = np.ones(len(self), bool)
        for name, wanted in (where or {}).items():
            values = [wanted] if isinstance(wanted, str | int | float) else wanted
            allowed &= np.isin(self._column(name), [str(v).strip().casefold() for v in values])
        return allowed

    def find(self, words: str, where: Where | None = None) -> list[Product]:
        """The products that pass `where`, and whose id, name and fields hold all the words."""
        found = np.flatnonzero(self.matching(where)).tolist()
        for word in words.casefold().split():
            found = [i for i in found if word in self._texts[i]]
        return [self.products[i] for i in found]

    @cached_property
    def _styles(self) -> dict[str, list[Product]]:
        styles: dict[str, list[Product]] = {}
        for product in self:
            styles.setdefault(product.style, []).append(product)
        return styles

    @cached_property
    def _texts(self) -> list[str]:
        return [" ".join([p.id, p.name, *p.fields.values()]).casefold() for p in self]

    def _column(self, name: str) -> NDArray[np.str_]:
        spellings = {known.casefold(): known for known in self.fields}
        known = name if name in self.fields else spellings.get(name.strip().casefold())
        if known is None:
            raise RackmatchError(
                f'No product has a field "{name}". The fields: {", ".join(self.fields) or "none"}.'
            )
        if known not in self._columns:
            values = [product.fields.get(known, "").casefold() for product in self]
            self._columns[known] = np.array(values, dtype=np.dtypes.StringDType())
        return self._columns[known]

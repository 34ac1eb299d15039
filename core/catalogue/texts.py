"""The words and codes by which a product can be found."""

import re
from functools import lru_cache
from typing import NamedTuple, Self

from core.catalogue.keys import key_of
from core.catalogue.records import Product
from core.fields import BARCODE, KIND_FIELD, SIZE, SKU, facet_values, field_key, is_empty, members

MAX_DESCRIPTION = 5000
_UNSEARCHED = re.compile(
    "price|stock|status|cost(?!um)|margin|supplier|internal|notes?$|^(?:"
    + "|".join([*SIZE, *BARCODE, field_key(KIND_FIELD)])
    + ")$"
)


class SearchText(NamedTuple):
    """`labels` are the brand, the tags and the other short fields. `codes` start with the id."""

    name: str
    labels: tuple[str, ...]
    description: str
    codes: tuple[str, ...]

    @classmethod
    def of(cls, product: Product) -> Self:
        labels, descriptions, codes = [], [], [product.id, product.style]
        for name, value in product.fields.items():
            is_code, is_description, is_searched = _roles(name)
            if is_code:
                own = [variant.fields.get(name, "") for variant in product.variants]
                codes += own if any(own) else [value, *members(name, value)]
            if is_description:
                descriptions.append(value)
            elif is_searched and not is_empty(value) and "://" not in value:
                labels += _labels(name, value)
        description = "\n".join(descriptions)[:MAX_DESCRIPTION]
        return cls(
            product.name, tuple(labels), description, tuple(dict.fromkeys(filter(None, codes)))
        )

    @property
    def key(self) -> int:
        return key_of("\0".join([self.name, *self.labels, self.description, *self.codes]))


_labels = lru_cache(2**14)(facet_values)


@lru_cache(4096)
def _roles(field: str) -> tuple[bool, bool, bool]:
    key = field_key(field)
    is_searched = not _UNSEARCHED.search(key)
    return key in (*SKU, *BARCODE, "mpn"), is_searched and "description" in key, is_searched

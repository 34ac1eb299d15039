"""What is predicted: a field, or a combination of fields, and its classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.catalogue import Listing, Product
from core.errors import RackmatchError
from core.fields import STANDARD, field_key, is_empty

MAX_HEADS = 32
MAX_CLASSES = 2000
MAX_CLASSES_UNASKED = 300
NOT_LABELS = frozenset({*STANDARD, "description", "status"})


@dataclass(frozen=True)
class Head:
    """Each class is one value for each of the fields."""

    fields: tuple[str, ...]
    classes: tuple[tuple[str, ...], ...]

    @property
    def name(self) -> str:
        return "+".join(self.fields)

    @cached_property
    def titles(self) -> list[str]:
        return [" + ".join(values) for values in self.classes]

    def targets(self, products: Sequence[Product]) -> np.ndarray:
        """Each product's class: -1 where its label is empty, or is none of the classes."""
        numbers = {values: i for i, values in enumerate(self.classes)}
        return np.array([numbers.get(label_of(p, self.fields), -1) for p in products], np.int32)


def label_of(product: Product, fields: Sequence[str]) -> tuple[str, ...]:
    """The product's values, or nothing if one of them is empty."""
    values = tuple([product.fields.get(field, "") for field in fields])
    return () if any(map(is_empty, values)) else values


def label_fields(products: Listing) -> list[str]:
    """The fields that look like categories: a few values, which products share."""
    chosen = []
    for name, values in products.fields.items():
        counts = [count for value, count in values.items() if not is_empty(value)]
        shared = 2 <= len(counts) <= min(MAX_CLASSES_UNASKED, sum(counts) / 2)
        if shared and name.casefold() not in NOT_LABELS:
            chosen.append(name)
    return chosen[:MAX_HEADS]


def heads_for(products: Listing, names: Sequence[str]) -> tuple[Head, ...]:
    """Takes fields in any letter case, and combinations such as "gender+category"."""
    if not (names := names or label_fields(products)):
        raise RackmatchError(
            "The catalogue has no field with a few shared values to learn from. Import a table of "
            "labels, name a field with --field, or tag photos from words with: rackmatch label"
        )
    combinations = dict.fromkeys(_fields(products, name) for name in names)
    if len(combinations) > MAX_HEADS:
        raise RackmatchError(f"Cannot learn over {MAX_HEADS} fields at once. Name fewer.")
    return tuple(_head(products, fields) for fields in combinations)


def _fields(products: Listing, name: str) -> tuple[str, ...]:
    known = {field_key(field): field for field in products.field_names}
    fields = []
    for part in [name] if field_key(name) in known else name.split("+"):
        if not (field := known.get(field_key(part))):
            listed = ", ".join(products.fields) or "none"
            raise RackmatchError(f'No product has a field "{part}". The fields: {listed}.')
        fields.append(field)
    return tuple(dict.fromkeys(fields))


def _head(products: Listing, fields: tuple[str, ...]) -> Head:
    head = Head(fields, tuple(sorted({label_of(product, fields) for product in products} - {()})))
    if len(head.classes) < 2:
        held = f'only the value "{head.titles[0]}"' if head.classes else "no values"
        raise RackmatchError(
            f'The field "{head.name}" has {held}, so there is nothing to tell apart. Leave it out.'
        )
    if len(head.classes) > MAX_CLASSES:
        raise RackmatchError(
            f'The field "{head.name}" has {len(head.classes):,} values, and the limit is '
            f"{MAX_CLASSES:,}. Choose a field whose values products share."
        )
    return head

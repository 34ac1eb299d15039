"""Bringing the products of format 1, in a database or in an export, to format 2."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from core.catalogue.field_names import FieldNames
from core.catalogue.stored import Mark, StoredProduct
from core.fields import KIND_FIELD, STANDARD

_ARCHIVED = "SELECT id FROM products WHERE archived"


def upgrade_database(db: sqlite3.Connection, confirmed: Iterable[Sequence[str]]) -> None:
    """In a transaction that has added the tables and the column of format 2."""
    archived, names = {product_id for (product_id,) in db.execute(_ARCHIVED)}, FieldNames()
    products = [
        replace(product, status="gone") if product.id in archived else product
        for _, product in StoredProduct.select(db)
    ]
    for old, new in zip(products, upgraded(products, confirmed, names.spell), strict=True):
        new.write(db, old)
    names.save(db)


def upgraded(
    products: Sequence[StoredProduct],
    confirmed: Iterable[Sequence[str]],
    spell: Callable[[str], str],
) -> Iterator[StoredProduct]:
    """Format 1 recorded who gave a value only for the `confirmed` (id, field, value) labels.

    Nor did it say who archived a product. One whose photo is still on sale was a duplicate.
    """
    decided = defaultdict(set)
    for product_id, name, value in confirmed:
        decided[product_id].add((name, value))
    on_sale = {product.photos[0] for product in products if product.photos and not product.archived}
    for product in products:
        fields: dict[str, str] = {}
        marks = {}
        for written, value in product.fields.items():
            name = spell(written)
            if fields.get(name, value) != value:
                fields[_unused(f"{name} (earlier)", fields)] = fields[name]
            fields[name] = value
            if name == KIND_FIELD or (written, value) in decided.get(product.id, ()):
                marks[name] = Mark("person", value, None)
            elif name not in STANDARD:
                marks[name] = Mark("unknown", value)
        if product.archived and on_sale.intersection(product.photos[:1]):
            product = replace(product, status="on sale", withdrawn=True)
        yield replace(product, fields=fields, marks=marks)


def _unused(name: str, fields: dict[str, str]) -> str:
    return _unused(f"{name}+", fields) if name in fields else name

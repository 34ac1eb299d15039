"""A product as it is stored: at its regular prices, and with who gave each value."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from core.catalogue.records import Origin, Product
from core.catalogue.variants import Sale, Variant, completed, sale_dates, summarised, tidied

Status = Literal["on sale", "hidden", "gone"]
"""What the source says: a draft is hidden, and a product that a sync did not find is gone."""
NAME, PHOTOS = " name", " photos"
"""Their keys among the marks. No field's name starts with a space."""

NAMED = "id IN (SELECT value FROM json_each(:ids))"
"""The condition for the products in `ids`, a JSON list."""
_SELECT = """
SELECT rowid, id, name, fields, details, (
    SELECT group_concat(photo)
    FROM (SELECT photo FROM photos WHERE product = products.id ORDER BY position)
) FROM products WHERE {} ORDER BY rowid
"""


@dataclass(frozen=True)
class Mark:
    """A value that stands in place of the source's, for every variant. An empty one removes it.

    `base` is what the source said when the value was given, or None until that is known. The marked
    photos are the product's `photos`, and their `value` is empty.
    """

    origin: Origin
    value: str
    base: str | None = ""


@dataclass(frozen=True)
class StoredProduct:
    """The `name`, `fields` and `variants` are the source's, and `marks` lie over them.

    `withdrawn` means that a person archived it.
    """

    id: str
    name: str
    photos: tuple[str, ...] = ()
    fields: Mapping[str, str] = field(default_factory=dict)
    variants: tuple[Variant, ...] = ()
    marks: Mapping[str, Mark] = field(default_factory=dict)
    status: Status = "on sale"
    withdrawn: bool = False
    standalone: bool = False

    @property
    def archived(self) -> bool:
        return self.withdrawn or self.status != "on sale"

    @property
    def said(self) -> dict[str, str]:
        """The source's name and fields, at its regular prices."""
        return {**summarised(self.fields, self.variants), NAME: self.name}

    def at(self, now: float) -> Product:
        name, fields, variants, origins = self.name, self.fields, self.variants, {}
        if self.marks:
            fields = {**fields, **{key: mark.value for key, mark in self.marks.items()}}
            name = fields.pop(NAME, name)
            fields = {key: value for key, value in fields.items() if value}
            variants = tidied(variants, self.marks)
            origins = {key: mark.origin for key, mark in self.marks.items() if key in fields}
        if variants:
            priced = [variant.at(now) for variant in variants]
            fields, variants = summarised(fields, priced), completed(fields, priced)
        return Product(self.id, name, self.photos, fields, variants, self.standalone, origins)

    @classmethod
    def read(cls, db: sqlite3.Connection, product_id: str) -> Self | None:
        return next((product for _, product in cls.select(db, "id = ?", [product_id])), None)

    @classmethod
    def select(
        cls,
        db: sqlite3.Connection,
        condition: str = "1",
        values: Sequence[object] | Mapping[str, object] = (),
    ) -> Iterator[tuple[int, Self]]:
        """In the order they were added, each after its number in that order."""
        rows = db.execute(_SELECT.format(condition), values)
        for place, product_id, name, fields, text, photos in rows:
            details = json.loads(text)
            details["variants"] = decode_variants(details.get("variants", ()))
            details["marks"] = {k: Mark(*mark) for k, mark in details.get("marks", {}).items()}
            digests = tuple(photos.split(","))
            yield place, cls(product_id, name, digests, json.loads(fields), **details)

    def write(self, db: sqlite3.Connection, old: "StoredProduct | None") -> None:
        details = {
            "variants": encode_variants(self.variants),
            "marks": {k: [m.origin, m.value, m.base] for k, m in self.marks.items()},
            "status": self.status != "on sale" and self.status,
            "withdrawn": self.withdrawn,
            "standalone": self.standalone,
        }
        given = {name: value for name, value in details.items() if value}
        db.execute(
            "INSERT INTO products VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) "
            "DO UPDATE SET name = ?2, fields = ?3, archived = ?4, details = ?5",
            (self.id, self.name, json.dumps(self.fields), self.archived, json.dumps(given)),
        )
        if old is None or old.photos != self.photos:
            db.execute("DELETE FROM photos WHERE product = ?", (self.id,))
            rows = [(self.id, position, photo) for position, photo in enumerate(self.photos)]
            db.executemany("INSERT INTO photos VALUES (?, ?, ?)", rows)
        if (dates := sale_dates(self.variants)) or (old and sale_dates(old.variants)):
            db.execute("DELETE FROM sale_dates WHERE product = ?", (self.id,))
            db.executemany("INSERT INTO sale_dates VALUES (?, ?)", [(self.id, d) for d in dates])

    def delete(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM products WHERE id = ?", (self.id,))
        for table in ("photos", "sale_dates"):
            db.execute(f"DELETE FROM {table} WHERE product = ?", (self.id,))


def encode_variants(variants: Iterable[Variant]) -> list[list[Any]]:
    return [
        [v.fields, v.sale.price, v.sale.starts, v.sale.ends] if v.sale else [v.fields]
        for v in variants
    ]


def decode_variants(encoded: Iterable[list[Any]]) -> tuple[Variant, ...]:
    return tuple([Variant(fields, Sale(*sale) if sale else None) for fields, *sale in encoded])

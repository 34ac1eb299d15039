"""The listing of a catalogue's latest revision.

A small catalogue is read whole after each change. A large one keeps a snapshot on disk and a
journal of the ids that have changed since, so that only those are read.
"""

import json
import sqlite3
import threading
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.catalogue import database
from core.catalogue.listing import Listing
from core.catalogue.records import Product
from core.catalogue.snapshot import Placed, ProductSnapshot
from core.memo import Memo

LARGE = 5_000
MAX_CHANGES = 10_000
JOURNAL = "journal/"
"""The settings with this prefix lead from a revision to the next, and name what changed."""

_COUNT = "SELECT count(*) FROM products WHERE archived = ?"
_PRODUCTS = """
SELECT rowid, id, name, fields, (
    SELECT group_concat(photo)
    FROM (SELECT photo FROM photos WHERE product = products.id ORDER BY position)
) FROM products WHERE archived = ? {} ORDER BY rowid
"""


class ListingReader:
    """Reads the products on sale, or the archived ones, of the database at `path`."""

    def __init__(self, path: Path, *, archived: bool) -> None:
        self._path, self._archived = path, archived
        self._file = path.parent / "index" / f"{'archived' if archived else 'products'}-2.npz"
        self._snapshot: ProductSnapshot | None = None
        self._latest, self._lock = Memo(1), threading.Lock()

    def latest(self) -> Listing:
        """The same object until the products change."""
        # The lock comes first, so that a slow thread cannot bring back an older revision.
        with self._lock, database.transaction(self._path) as db:
            return self._latest.get((), database.setting(db, "revision"), lambda: self._read(db))

    def _read(self, db: sqlite3.Connection) -> Listing:
        archived = self._archived
        for snapshot in filter(None, self._snapshots()):
            if (ids := _changed_since(db, snapshot.revision)) is not None:
                self._snapshot = snapshot
                return snapshot.changed(ids, list(_products(db, archived, ids)))
        self._snapshot = None
        if db.execute(_COUNT, [archived]).fetchone()[0] < LARGE:
            with suppress(OSError):
                self._file.unlink()
            return Listing(product for _, product in _products(db, archived))
        revision = str(database.setting(db, "revision"))
        self._snapshot = ProductSnapshot.of(_products(db, archived), revision)
        with suppress(OSError):
            self._snapshot.save(self._file)
        return self._snapshot.changed((), ())

    def _snapshots(self) -> Iterator[ProductSnapshot | None]:
        yield self._snapshot
        yield ProductSnapshot.load(self._file)


def record(db: sqlite3.Connection, ids: Collection[str]) -> None:
    """Starts a new revision, in the transaction that has changed these products."""
    old, new = database.setting(db, "revision"), uuid.uuid4().hex
    database.save_setting(db, "revision", new)
    (max_products,) = db.execute("SELECT max(rowid) FROM products").fetchone()
    if (max_products or 0) >= LARGE and len(ids) <= MAX_CHANGES:
        database.save_setting(db, f"{JOURNAL}{old}", [new, list(ids)])
        db.execute(
            "DELETE FROM settings WHERE key GLOB ? AND rowid <= last_insert_rowid() - ?",
            (f"{JOURNAL}*", MAX_CHANGES),
        )


def _changed_since(db: sqlite3.Connection, revision: str) -> set[str] | None:
    """None if the journal does not lead from that revision to the latest in a few changes."""
    latest, ids = str(database.setting(db, "revision")), set()
    while revision != latest:
        if (entry := database.setting(db, f"{JOURNAL}{revision}")) is None:
            return None
        revision, changed = entry
        ids.update(changed)
        if len(ids) > MAX_CHANGES:
            return None
    return ids


def _products(
    db: sqlite3.Connection, archived: bool, ids: Collection[str] | None = None
) -> Iterator[Placed]:
    rows: Iterable[Any]
    if ids is None:
        rows = db.execute(_PRODUCTS.format(""), [archived])
    else:
        one = _PRODUCTS.format("AND id = ?")
        rows = sorted(row for each in ids for row in db.execute(one, [archived, each]))
    for place, product_id, name, fields, photos in rows:
        yield place, Product(product_id, name, tuple(photos.split(",")), json.loads(fields))

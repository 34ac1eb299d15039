"""The listing of a catalogue's latest revision.

A small catalogue is read whole after each change. A large one keeps a snapshot on disk and a
journal of the ids that have changed since, so that only those are read. A product also changes when
its sale starts or ends.
"""

import json
import sqlite3
import threading
import time
import uuid
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from core.catalogue import database
from core.catalogue.listing import Listing
from core.catalogue.snapshot import Placed, ProductSnapshot
from core.catalogue.stored import NAMED, StoredProduct
from core.memo import Memo

LARGE = 5_000
MAX_CHANGES = 10_000
JOURNAL = "journal/"
"""The settings with this prefix lead from a revision to the next, and name what changed."""

_COUNT = "SELECT count(*) FROM products WHERE archived = ?"
_PRICED = "SELECT coalesce(max(date), -1e99) FROM sale_dates WHERE date <= ?"
_REPRICED = "SELECT product FROM sale_dates WHERE date > min(?1, ?2) AND date <= max(?1, ?2)"


class ListingReader:
    """Reads the products on sale, or the archived ones, of the database at `path`."""

    def __init__(self, path: Path, *, archived: bool) -> None:
        self._path, self._archived = path, archived
        self._file = path.parent / "index" / f"{'archived' if archived else 'products'}-3.npz"
        self._snapshot: ProductSnapshot | None = None
        self._latest, self._lock = Memo(1), threading.Lock()

    def latest(self) -> Listing:
        """The same object until the products or their prices change."""
        # The lock comes first, so that a slow thread cannot bring back an older revision.
        with self._lock, database.transaction(self._path) as db:
            now = time.time()
            version = database.setting(db, "revision"), db.execute(_PRICED, [now]).fetchone()
            return self._latest.get((), version, lambda: self._read(db, now))

    def _read(self, db: sqlite3.Connection, now: float) -> Listing:
        archived = self._archived
        for snapshot in filter(None, self._snapshots()):
            if (ids := _changed_since(db, snapshot, now)) is not None:
                self._snapshot = snapshot
                return snapshot.changed(ids, list(_products(db, archived, now, ids)))
        self._snapshot = None
        if db.execute(_COUNT, [archived]).fetchone()[0] < LARGE:
            with suppress(OSError):
                self._file.unlink()
            return Listing(product for _, product in _products(db, archived, now))
        revision = str(database.setting(db, "revision"))
        self._snapshot = ProductSnapshot.of(_products(db, archived, now), revision, now)
        with suppress(OSError):
            for outdated in self._file.parent.glob(self._file.name.partition("-")[0] + "*.npz"):
                outdated.unlink()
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


def _changed_since(
    db: sqlite3.Connection, snapshot: ProductSnapshot, now: float
) -> set[str] | None:
    """None if the journal does not lead from the snapshot to the latest in a few changes."""
    revision, latest = snapshot.revision, str(database.setting(db, "revision"))
    ids = {product_id for (product_id,) in db.execute(_REPRICED, [snapshot.time, now])}
    while revision != latest and len(ids) <= MAX_CHANGES:
        if (entry := database.setting(db, f"{JOURNAL}{revision}")) is None:
            return None
        revision, changed = entry
        ids.update(changed)
    return ids if len(ids) <= MAX_CHANGES else None


def _products(
    db: sqlite3.Connection, archived: bool, now: float, ids: Collection[str] | None = None
) -> Iterator[Placed]:
    condition = "archived = :archived" + (f" AND {NAMED}" if ids is not None else "")
    values = {"archived": archived, "ids": json.dumps(list(ids or ()))}
    rows = StoredProduct.select(db, condition, values)
    return ((place, product.at(now)) for place, product in rows)

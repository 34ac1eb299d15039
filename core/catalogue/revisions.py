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
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from core.catalogue import database
from core.catalogue.array_files import load_arrays, save_arrays
from core.catalogue.listing import Listing
from core.catalogue.records import Product
from core.catalogue.snapshot import Placed, Snapshot

LARGE = 5_000
MOST_CHANGES = 10_000
JOURNAL = "journal/"
"""The settings with this prefix lead from a revision to the next, and name what changed."""

_PRODUCTS = """
SELECT rowid, id, name, fields, (
    SELECT group_concat(photo)
    FROM (SELECT photo FROM photos WHERE product = products.id ORDER BY position)
) FROM products WHERE archived = ? {} ORDER BY rowid
"""


@dataclass
class _Latest:
    revision: str | None = None
    listing: Listing | None = None
    snapshot: Snapshot | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=8)
def _latest(path: Path, archived: bool) -> _Latest:
    return _Latest()


def listing(path: Path, *, archived: bool) -> Listing:
    """The same object until the products change."""
    latest = _latest(path, archived)
    with latest.lock, database.transaction(path) as db:
        revision = database.setting(db, "revision")
        if latest.listing is None or latest.revision != revision:
            file = path.parent / "index" / f"{'archived' if archived else 'products'}-1.npz"
            latest.listing, latest.snapshot = _read(db, archived, latest.snapshot, file)
            latest.revision = revision
        return latest.listing


def record(db: sqlite3.Connection, ids: Collection[str]) -> None:
    """Starts a new revision, in the transaction that has changed these products."""
    old, new = database.setting(db, "revision"), uuid.uuid4().hex
    database.save_setting(db, "revision", new)
    (most_products,) = db.execute("SELECT max(rowid) FROM products").fetchone()
    if (most_products or 0) >= LARGE and len(ids) <= MOST_CHANGES:
        database.save_setting(db, f"{JOURNAL}{old}", [new, list(ids)])
        db.execute(
            "DELETE FROM settings WHERE key GLOB ? AND rowid <= last_insert_rowid() - ?",
            (f"{JOURNAL}*", MOST_CHANGES),
        )


def _read(
    db: sqlite3.Connection, archived: bool, held: Snapshot | None, file: Path
) -> tuple[Listing, Snapshot | None]:
    for snapshot in _snapshots(held, file):
        if (ids := _changed_since(db, snapshot.revision)) is not None:
            return snapshot.changed(ids, list(_products(db, archived, ids))), snapshot
    (count,) = db.execute("SELECT count(*) FROM products WHERE archived = ?", [archived]).fetchone()
    if count < LARGE:
        with suppress(OSError):
            file.unlink()
        return Listing(product for _, product in _products(db, archived)), None
    snapshot = Snapshot.of(_products(db, archived), str(database.setting(db, "revision")))
    with suppress(OSError):
        save_arrays(file, snapshot.arrays)
    return snapshot.changed((), ()), snapshot


def _snapshots(held: Snapshot | None, file: Path) -> Iterator[Snapshot]:
    if held:
        yield held
    if arrays := load_arrays(file):
        yield Snapshot(arrays)


def _changed_since(db: sqlite3.Connection, revision: str) -> set[str] | None:
    """None if the journal does not lead from that revision to the latest in a few changes."""
    latest, ids = str(database.setting(db, "revision")), set()
    while revision != latest:
        if (entry := database.setting(db, f"{JOURNAL}{revision}")) is None:
            return None
        revision, changed = entry
        ids.update(changed)
        if len(ids) > MOST_CHANGES:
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

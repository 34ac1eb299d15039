"""The SQLite file of a catalogue, and its format version."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from core.catalogue import migrations
from core.catalogue.records import CONFIRMED
from core.errors import RackmatchError

FILE_NAME = "catalogue.sqlite"
FORMAT = 2
BUSY_SECONDS = 60

# Each format's statements lead to it from the one before.
_FORMAT_1 = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE products (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, fields TEXT NOT NULL, archived INTEGER NOT NULL
);
CREATE TABLE photos (
    product TEXT NOT NULL, position INTEGER NOT NULL, photo TEXT NOT NULL,
    PRIMARY KEY (product, position)
);
CREATE INDEX photos_by_content ON photos (photo);
CREATE TABLE queries (
    query_set TEXT NOT NULL, name TEXT NOT NULL, photo TEXT NOT NULL, product TEXT NOT NULL,
    box TEXT NOT NULL, adjusted_box TEXT NOT NULL, tags TEXT NOT NULL,
    UNIQUE (query_set, photo, product)
);
CREATE INDEX queries_by_content ON queries (photo)
"""
_FORMAT_2 = """
ALTER TABLE products ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
CREATE TABLE field_names (name TEXT PRIMARY KEY);
CREATE TABLE sale_dates (product TEXT NOT NULL, date REAL NOT NULL, PRIMARY KEY (product, date));
CREATE INDEX sale_dates_by_date ON sale_dates (date);
CREATE TABLE photo_sources (
    key INTEGER PRIMARY KEY, photo TEXT NOT NULL, size INTEGER NOT NULL,
    version TEXT NOT NULL, checked REAL NOT NULL
);
CREATE INDEX photo_sources_by_content ON photo_sources (photo)
"""


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All or nothing, on a connection of its own, so that any thread or process may call it."""
    with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as db, db:
        if write:
            # Spilling a large change to the file early would lock readers out until its commit.
            db.execute("PRAGMA cache_spill = OFF")
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db


def setting(db: sqlite3.Connection, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else default


def save_setting(db: sqlite3.Connection, key: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))


def check_format(version: int, name: str) -> None:
    if version > FORMAT:
        raise RackmatchError(
            f"{name} has format {version}, and this release reads up to {FORMAT}. "
            "Upgrade Rackmatch to open it."
        )


def prepare(path: Path) -> None:
    """Gives a new file its tables, or migrates an older one. A newer one is refused, untouched."""
    try:
        with transaction(path) as db:
            if _format(db, path) == FORMAT:
                return
        with transaction(path, write=True) as db:
            for statements in (_FORMAT_1, _FORMAT_2)[(version := _format(db, path)) :]:
                for statement in statements.split(";"):
                    db.execute(statement)
            if version == 1:
                migrations.upgrade_database(db, setting(db, CONFIRMED, []))
            db.execute(f"PRAGMA user_version = {FORMAT}")
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise RackmatchError(
            f'"{path}" is damaged ({error}). Restore it, or import into a new catalogue.'
        ) from None


def _format(db: sqlite3.Connection, path: Path) -> int:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    check_format(version, f'The catalogue "{path.parent}"')
    return version

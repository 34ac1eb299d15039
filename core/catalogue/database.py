"""The SQLite file of a catalogue, and its format version."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from core.errors import RackmatchError

FILE_NAME = "catalogue.sqlite"
FORMAT = 1
BUSY_SECONDS = 60

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS products (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, fields TEXT NOT NULL, archived INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS photos (
    product TEXT NOT NULL, position INTEGER NOT NULL, photo TEXT NOT NULL,
    PRIMARY KEY (product, position)
);
CREATE INDEX IF NOT EXISTS photos_by_content ON photos (photo);
CREATE TABLE IF NOT EXISTS queries (
    query_set TEXT NOT NULL, name TEXT NOT NULL, photo TEXT NOT NULL, product TEXT NOT NULL,
    box TEXT NOT NULL, adjusted_box TEXT NOT NULL, tags TEXT NOT NULL,
    UNIQUE (query_set, photo, product)
);
CREATE INDEX IF NOT EXISTS queries_by_content ON queries (photo);
PRAGMA user_version = {FORMAT};
COMMIT;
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
    """Gives a new file its tables, and refuses, untouched, one that this release cannot read."""
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            check_format(version, f'The catalogue "{path.parent}"')
            if version == 0:
                db.executescript(SCHEMA)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise RackmatchError(
            f'"{path}" is damaged ({error}). Restore it, or import into a new catalogue.'
        ) from None

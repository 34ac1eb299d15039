"""Where each photo came from, so that an import need not fetch an unchanged one again."""

import sqlite3
from collections.abc import Mapping
from typing import NamedTuple


class Fetched(NamedTuple):
    """`version` is a file's size and times, or what a server needs to say "not modified"."""

    digest: str
    size: int
    version: str
    checked: float


PhotoSources = Mapping[int, Fetched]
"""By the key of a URL or a path. The address itself, which may hold a secret, is not kept."""


def read_sources(db: sqlite3.Connection) -> dict[int, Fetched]:
    return {key: Fetched(*rest) for key, *rest in db.execute("SELECT * FROM photo_sources")}


def save_sources(db: sqlite3.Connection, sources: PhotoSources, *, only: bool) -> None:
    """With `only`, all others are forgotten."""
    old = read_sources(db)
    news = [(key, *each) for key, each in sources.items() if old.get(key) != each]
    db.executemany("INSERT OR REPLACE INTO photo_sources VALUES (?, ?, ?, ?, ?)", news)
    if only:
        db.executemany("DELETE FROM photo_sources WHERE key = ?", zip(old.keys() - sources.keys()))

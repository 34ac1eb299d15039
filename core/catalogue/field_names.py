"""One spelling for each of a catalogue's fields: the first that it met."""

import sqlite3
from functools import cache

from core.fields import STANDARD, field_key


class FieldNames:
    def __init__(self, db: sqlite3.Connection | None = None) -> None:
        known = [name for (name,) in db.execute("SELECT name FROM field_names")] if db else []
        self._by_key = {field_key(name): name for name in [*known, *STANDARD]}
        self.spell = cache(self._spelled)

    def _spelled(self, name: str) -> str:
        return self._by_key.setdefault(field_key(name), name.strip())

    def save(self, db: sqlite3.Connection) -> None:
        db.executemany("INSERT OR IGNORE INTO field_names VALUES (?)", zip(self._by_key.values()))

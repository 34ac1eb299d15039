"""An index on disk: a file of each photo's row, and SQLite for the projection and rows' places."""

import hashlib
import os
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, Self

import numpy as np

from core import cache
from core.arrays import Arrays
from core.catalogue.database import transaction
from core.catalogue.keys import Keys
from core.detection.for_sale import PhotoFeatures
from core.features import PRODUCT
from core.index import row_file
from core.index.projection import Projection
from core.index.rows import encode_items, encode_vectors

VERSION = 5
SAMPLE_PHOTOS = 256
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CANTOPEN")
KEYS_PER_QUERY = 4096
FEATURES_PER_COMMIT = 64

Column = Literal["vectors", "patches"]
Row = tuple[int, bytes, bytes]

PLACES = {"vectors": "start, vectors", "patches": "start + vectors, patches"}
# `vectors` and `patches` are lengths. A hole is the room that a deleted row has left.
_SCHEMA = (
    "CREATE TABLE basis (name TEXT, arrays BLOB)",
    "CREATE TABLE photos (number INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER UNIQUE, "
    "start INTEGER, vectors INTEGER, patches INTEGER, room INTEGER)",
    "CREATE INDEX places ON photos (key, start, vectors, patches)",
    "CREATE TABLE holes (start INTEGER PRIMARY KEY ON CONFLICT IGNORE, room INTEGER)",
    "CREATE INDEX holes_by_room ON holes (room)",
)
_TAKE_HOLE = (
    "DELETE FROM holes WHERE start = "
    "(SELECT start FROM holes WHERE room >= ? ORDER BY room LIMIT 1) RETURNING start, room"
)
_SAVE_PLACE = (
    "INSERT INTO photos VALUES (NULL, ?1, ?2, ?3, ?4, ?5) "
    "ON CONFLICT (key) DO UPDATE SET start = ?2, vectors = ?3, patches = ?4, room = ?5"
)


def file_name() -> str:
    """Changes with the network, the features or this layout."""
    return hashlib.sha256(f"{PRODUCT.identity}/{VERSION}".encode()).hexdigest()[:16] + ".sqlite"


class DamagedError(Exception):
    """The rows of `keys` are missing or fail their checksum. With no keys, the file is at fault."""

    def __init__(self, keys: Sequence[int] = ()) -> None:
        self.keys = np.array(keys, np.int64)


@dataclass(frozen=True)
class Pca:
    """The projection that all of a store's rows share, and the photos that it was fitted on."""

    name: str
    projection: Projection
    photos: Keys

    @classmethod
    def fit(cls, photos: Keys, features: Iterable[PhotoFeatures]) -> Self:
        patches = [item.patches for photo in features for item in photo.items]
        projection = Projection.fit(np.concatenate(patches))
        return cls(uuid.uuid4().hex, projection.evened(), photos)

    def row(self, photo: PhotoFeatures) -> Row:
        return photo.key, encode_vectors(photo), encode_items(photo, self.projection)


class IndexStore:
    """Rows are numbered as they come, and no number is used twice."""

    def __init__(self, path: Path) -> None:
        self.path, self.rows_path = path, path.with_name(f"{path.name}.rows")
        self._pca: Pca | None = None

    def exists(self) -> bool:
        return self.path.exists() and self.rows_path.exists()

    def create(self) -> None:
        self.rows_path.write_bytes(b"")
        with self._opened(write=True) as db:
            for statement in _SCHEMA:
                db.execute(statement)

    def pca(self) -> Pca | None:
        with self._opened() as db:
            return self._pca_in(db)

    def reset(self, pca: Pca) -> None:
        """Drops every row, as they were made with another projection."""
        arrays = cache.pack(asdict(pca.projection) | {"photos": pca.photos})
        with self._opened(write=True) as db:
            for table in ("photos", "holes", "basis"):
                db.execute(f"DELETE FROM {table}")
            db.execute("INSERT INTO basis VALUES (?, ?)", (pca.name, arrays))
        os.truncate(self.rows_path, 0)

    def keys(self, after: int = 0) -> Keys:
        """The keys of the rows that were added after the one with this number."""
        # Without a condition, SQLite reads only its small index of keys.
        condition = f"WHERE number > {after:d}" * bool(after)
        with self._opened() as db:
            rows = db.execute(f"SELECT key FROM photos {condition}")
            return np.fromiter((key for (key,) in rows), np.int64)

    def last_number(self) -> int:
        with self._opened() as db:
            return db.execute("SELECT coalesce(max(number), 0) FROM photos").fetchone()[0]

    def read(self, column: Column, keys: Keys) -> tuple[Pca, list[bytes]]:
        """The rows, with the very PCA that made them."""
        wanted = keys.tolist()
        found: dict[int, bytes] = {}
        select = f"SELECT key, {PLACES[column]} FROM photos INDEXED BY places WHERE key IN "
        with self._opened() as db:
            if (pca := self._pca_in(db)) is None:
                raise DamagedError(wanted)
            for start in range(0, len(wanted), KEYS_PER_QUERY):
                some = wanted[start : start + KEYS_PER_QUERY]
                places = db.execute(f"{select}({','.join('?' * len(some))})", some).fetchall()
                found |= row_file.read(self.rows_path, places)
        if lacking := [key for key in wanted if key not in found]:
            raise DamagedError(lacking)
        return pca, [found[key] for key in wanted]

    def add(self, rows: Iterable[Row], rows_per_commit: int = FEATURES_PER_COMMIT) -> None:
        """Commits as it goes, so that a run that is cut short keeps its work."""
        remaining = iter(rows)
        while batch := list(islice(remaining, rows_per_commit)):
            with self._opened(write=True) as db, row_file.writing(self.rows_path) as file:
                for key, *bodies in batch:
                    vectors, patches = (row_file.sealed(key, body) for body in bodies)
                    length = len(vectors) + len(patches)
                    hole = db.execute(_TAKE_HOLE, [length]).fetchone()
                    start, room = hole or (file.seek(0, os.SEEK_END), length)
                    file.seek(start)
                    file.write(vectors + patches)
                    db.execute(_SAVE_PLACE, (key, start, len(vectors), len(patches), room))

    def delete(self, keys: Keys) -> None:
        for start in range(0, len(keys), KEYS_PER_QUERY):
            some = list(zip(keys[start : start + KEYS_PER_QUERY].tolist()))
            with self._opened(write=True) as db:
                db.executemany(
                    "INSERT INTO holes SELECT start, room FROM photos WHERE key = ?", some
                )
                db.executemany("DELETE FROM photos WHERE key = ?", some)

    def prefetch(self) -> None:
        """Every search looks up places all over the database, which is small."""
        with suppress(OSError):
            row_file.prefetch(self.path)

    def _pca_in(self, db: sqlite3.Connection) -> Pca | None:
        if (row := db.execute("SELECT name FROM basis").fetchone()) is None:
            return None
        if (pca := self._pca) is None or pca.name != row[0]:
            (packed,) = db.execute("SELECT arrays FROM basis").fetchone()
            if not (arrays := cache.unpack(packed, Arrays)):
                raise DamagedError
            photos = arrays.pop("photos")
            pca = self._pca = Pca(row[0], Projection(**arrays), photos)
        return pca

    @contextmanager
    def _opened(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """A full or busy disk is no damage."""
        try:
            with transaction(self.path, write=write) as db:
                yield db
        except FileNotFoundError as error:
            raise DamagedError from error
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(DAMAGE):
                raise DamagedError from error
            raise

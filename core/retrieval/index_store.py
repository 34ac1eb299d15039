"""The SQLite file of an index: a projection, and a checksummed row for each photo."""

import hashlib
import sqlite3
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, Self

import numpy as np

from core import cache
from core.cache import Arrays
from core.catalogue.database import transaction
from core.catalogue.keys import Keys
from core.features.appearance import PRODUCT
from core.retrieval.index_rows import encode_patches, encode_vectors
from core.retrieval.projection import Projection

VERSION = 2
SAMPLE_PHOTOS = 256
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CANTOPEN")
KEYS_A_QUERY = 4096
FEATURES_A_COMMIT = 64

Column = Literal["vectors", "patches"]
Row = tuple[int, bytes, bytes]


def file_name() -> str:
    """Changes with the network, the features or this layout."""
    return hashlib.sha256(f"{PRODUCT.identity}/{VERSION}".encode()).hexdigest()[:16] + ".sqlite"


class DamagedError(Exception):
    """The rows of `keys` are missing or fail their checksum. With no keys, the file is at fault."""

    def __init__(self, keys: Sequence[int] = ()) -> None:
        self.keys = np.array(keys, np.int64)


@dataclass(frozen=True)
class Basis:
    """The projection that all of a store's rows share, and the photos that it was fitted on."""

    name: str
    projection: Projection
    photos: Keys

    @classmethod
    def fit(cls, photos: Keys, features: Iterable[Arrays]) -> Self:
        projection = Projection.fit(np.concatenate([each["patches"] for each in features]))
        return cls(uuid.uuid4().hex, projection.evened(), photos)

    def row(self, key: int, features: Arrays) -> Row:
        return key, encode_vectors(features), encode_patches(features, self.projection)


class IndexStore:
    """Rows are numbered as they come, and no number is used twice."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._basis: Basis | None = None

    def create(self) -> None:
        with self._opened(write=True) as db:
            db.execute("CREATE TABLE basis (name TEXT, arrays BLOB)")
            db.execute(
                "CREATE TABLE photos (number INTEGER PRIMARY KEY AUTOINCREMENT, "
                "key INTEGER UNIQUE, vectors BLOB, patches BLOB)"
            )

    def basis(self) -> Basis | None:
        with self._opened() as db:
            return self._basis_in(db)

    def rebase(self, basis: Basis) -> None:
        """Drops every row, as they were made with another projection."""
        arrays = cache.pack(asdict(basis.projection) | {"photos": basis.photos})
        with self._opened(write=True) as db:
            db.execute("DELETE FROM photos")
            db.execute("DELETE FROM basis")
            db.execute("INSERT INTO basis VALUES (?, ?)", (basis.name, arrays))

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

    def read(self, column: Column, keys: Keys) -> tuple[Basis, list[bytes]]:
        """The rows, with the very basis that made them."""
        wanted, found = keys.tolist(), {}
        with self._opened() as db:
            if (basis := self._basis_in(db)) is None:
                raise DamagedError(wanted)
            for start in range(0, len(wanted), KEYS_A_QUERY):
                some = wanted[start : start + KEYS_A_QUERY]
                query = f"SELECT key, {column} FROM photos WHERE key IN ({'?,' * len(some)} NULL)"
                for key, data in db.execute(query, some):
                    if isinstance(data, bytes) and _checksum(key, body := data[4:]) == data[:4]:
                        found[key] = body
        if lacking := [key for key in wanted if key not in found]:
            raise DamagedError(lacking)
        return basis, [found[key] for key in wanted]

    def add(self, rows: Iterable[Row], rows_a_commit: int = FEATURES_A_COMMIT) -> None:
        """Commits as it goes, so that a run that is cut short keeps its work."""
        sealed = (
            (key, _checksum(key, vectors) + vectors, _checksum(key, patches) + patches)
            for key, vectors, patches in rows
        )
        while batch := list(islice(sealed, rows_a_commit)):
            with self._opened(write=True) as db:
                db.executemany(
                    "INSERT INTO photos VALUES (NULL, ?1, ?2, ?3) "
                    "ON CONFLICT (key) DO UPDATE SET vectors = ?2, patches = ?3",
                    batch,
                )

    def delete(self, keys: Keys) -> None:
        for start in range(0, len(keys), KEYS_A_QUERY):
            with self._opened(write=True) as db:
                some = keys[start : start + KEYS_A_QUERY].tolist()
                db.executemany("DELETE FROM photos WHERE key = ?", zip(some))

    def _basis_in(self, db: sqlite3.Connection) -> Basis | None:
        if (row := db.execute("SELECT name FROM basis").fetchone()) is None:
            return None
        if (basis := self._basis) is None or basis.name != row[0]:
            if not (arrays := cache.unpack(db.execute("SELECT arrays FROM basis").fetchone()[0])):
                raise DamagedError
            photos = arrays.pop("photos")
            basis = self._basis = Basis(row[0], Projection(**arrays), photos)
        return basis

    @contextmanager
    def _opened(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """A full or busy disk is no damage."""
        try:
            with transaction(self.path, write=write) as db:
                yield db
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(DAMAGE):
                raise DamagedError from error
            raise


def _checksum(key: int, data: bytes) -> bytes:
    return zlib.crc32(data, key % 2**32).to_bytes(4)

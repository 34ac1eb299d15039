"""The search index: derived from a catalogue's photos, kept beside them, and self-repairing."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice

import numpy as np
from filelock import FileLock

from core import cache
from core.cache import Arrays
from core.catalogue.database import transaction
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.features.appearance import PRODUCT
from core.features.extraction import Region
from core.jobs import Progress, silent, tracked
from core.retrieval.projection import Projection

VERSION = 1
SAMPLE_PHOTOS = 256
# Past this size a new projection would cost a pass over every photo, and gain nothing.
MOST_PHOTOS_TO_REFIT = 2000
CLOSE_ENOUGH = 0.9
ROWS_A_COMMIT = 64
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CANTOPEN")


class _DamagedError(Exception):
    """The index lacks a row that it should have, or the row fails its checksum."""


class Index:
    """For each photo: its pooled and colour vectors, and its projected patches in 8 bits."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        identity = hashlib.sha256(f"{PRODUCT.identity}/{VERSION}".encode()).hexdigest()[:16]
        self.path = catalogue.folder / "index" / f"{identity}.sqlite"

    def update(self, progress: Progress = silent) -> None:
        """Adds the catalogue's new photos and drops its removed ones."""
        with _unless_damaged():
            return self._update(progress)
        return self._update(progress, afresh=True)

    def vectors(self, photos: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The photos' (n, 768) pooled and (n, bins) colour vectors."""
        _, rows = self._read("vectors", photos)
        return (
            np.array([row["pooled"] for row in rows], np.float32),
            np.array([row["colour"] for row in rows], np.float32),
        )

    def patches(self, photos: Sequence[str]) -> tuple[Projection, list[Arrays]]:
        """The photos' `patches` and `cells`, with the very projection that made them."""
        return self._read("patches", photos)

    def _read(self, table: str, photos: Sequence[str]) -> tuple[Projection, list[Arrays]]:
        def read() -> tuple[Projection, list[Arrays]]:
            query = f"SELECT arrays FROM {table} WHERE photo = ?"
            with transaction(self.path) as db:
                return _projection(db), [_unpacked(db.execute(query, (p,))) for p in photos]

        for repair in (self.update, lambda: self._update(silent, afresh=True)):
            with _unless_damaged():
                return read()
            if not set(photos) <= set(self.catalogue.products.photos):
                raise RackmatchError("The catalogue changed during the search. Search again.")
            repair()
        return read()

    def _update(self, progress: Progress, *, afresh: bool = False) -> None:
        with FileLock(self.path.parent / "lock"):
            if afresh or not self.path.exists():
                self._create()
            photos = list(dict.fromkeys(self.catalogue.products.photos))
            with transaction(self.path) as db:
                held = {photo for (photo,) in db.execute("SELECT photo FROM vectors")}
                fitted_on = db.execute("SELECT photos FROM projection").fetchone()
            if held == set(photos):
                return
            if photos and (fitted_on is None or self._outgrown(json.loads(fitted_on[0]), photos)):
                self._refit(photos, progress)
                held.clear()
            self._add([photo for photo in photos if photo not in held], progress)
            with transaction(self.path, write=True) as db:
                for table in ("vectors", "patches"):
                    db.executemany(f"DELETE FROM {table} WHERE photo = ?", zip(held - set(photos)))

    def _create(self) -> None:
        for outdated in self.path.parent.glob("*.sqlite*"):
            outdated.unlink()
        with transaction(self.path, write=True) as db:
            db.execute("CREATE TABLE projection (photos TEXT, arrays BLOB)")
            for table in ("vectors", "patches"):
                db.execute(f"CREATE TABLE {table} (photo TEXT PRIMARY KEY, arrays BLOB)")

    def _outgrown(self, fitted_on: list[str], photos: list[str]) -> bool:
        """Whether the projection has drifted from the one that a single import would fit."""
        if len(photos) > MOST_PHOTOS_TO_REFIT:
            return False
        sample = _sample(photos)
        shared = len(set(fitted_on) & set(sample)) / len(sample)
        if shared >= CLOSE_ENOUGH:
            return False
        # With the features gone from the cache, only a large drift is worth the network's time.
        regions = [Region.stored(self.catalogue, photo) for photo in photos]
        return len(fitted_on) <= len(sample) / 2 or not PRODUCT.missing(regions)

    def _refit(self, photos: list[str], progress: Progress) -> None:
        sample = _sample(photos)
        patches = np.concatenate([f["patches"] for f in self._features(sample, progress)])
        row = (json.dumps(sample), cache.pack(asdict(Projection.fit(patches))))
        with transaction(self.path, write=True) as db:
            for table in ("projection", "vectors", "patches"):
                db.execute(f"DELETE FROM {table}")
            db.execute("INSERT INTO projection VALUES (?, ?)", row)

    def _add(self, photos: list[str], progress: Progress) -> None:
        pending = zip(photos, self._features(photos, progress), strict=True)
        while batch := list(islice(pending, ROWS_A_COMMIT)):
            with transaction(self.path, write=True) as db:
                project = _projection(db)
                for photo, features in batch:
                    vectors = {k: features[k].astype(np.float16) for k in ("pooled", "colour")}
                    patches = {
                        "patches": _in_8_bits(project(features["patches"])),
                        "cells": features["cells"],
                    }
                    db.execute("INSERT INTO vectors VALUES (?, ?)", (photo, cache.pack(vectors)))
                    db.execute("INSERT INTO patches VALUES (?, ?)", (photo, cache.pack(patches)))

    def _features(self, photos: list[str], progress: Progress) -> Iterator[Arrays]:
        regions = [Region.stored(self.catalogue, photo) for photo in photos]
        return tracked(PRODUCT.cached(regions, progress), len(photos), "Indexing photos", progress)


def _in_8_bits(rows: np.ndarray) -> np.ndarray:
    """Each row's direction, scaled to fill the range."""
    return np.rint(127 * rows / (np.abs(rows).max(axis=1, keepdims=True) + 1e-9)).astype(np.int8)


def _sample(photos: list[str]) -> list[str]:
    """Hashes sort into a random order, which does not depend on the order of adding."""
    return sorted(photos)[:SAMPLE_PHOTOS]


def _projection(db: sqlite3.Connection) -> Projection:
    return Projection(**_unpacked(db.execute("SELECT arrays FROM projection")))


def _unpacked(selected: sqlite3.Cursor) -> Arrays:
    row = selected.fetchone()
    if row is None or (arrays := cache.unpack(row[0])) is None:
        raise _DamagedError
    return arrays


@contextmanager
def _unless_damaged() -> Iterator[None]:
    """Leaves the block quietly if the index is at fault, but not for a full or busy disk."""
    try:
        yield
    except _DamagedError:
        pass
    except sqlite3.DatabaseError as error:
        if not getattr(error, "sqlite_errorname", "").startswith(DAMAGE):
            raise

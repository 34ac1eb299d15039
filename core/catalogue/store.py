"""A catalogue: a folder with SQLite, and photos stored by content hash."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from core.catalogue import database, photo_sources, revisions
from core.catalogue.field_names import FieldNames
from core.catalogue.listing import Listing
from core.catalogue.merging import Change, Clash, NewPhoto, merge
from core.catalogue.records import LabelledQuery
from core.catalogue.stored import StoredProduct
from core.errors import RackmatchError
from core.files import write_whole
from core.memo import Memo
from core.photos import Box, Photo, PhotoLike, read_photo

TRAINED = "trained"
"""The folder for what was trained on a catalogue. Checkpoints lie in folders inside it."""
CATALOGUES_KEPT = 8

_loaded = Memo(CATALOGUES_KEPT)


class Outcome(NamedTuple):
    """What a change makes of a product."""

    change: Change
    old: StoredProduct | None
    new: StoredProduct
    clashes: list[Clash]


class Catalogue:
    """The user's products and query sets. Any number of threads and processes may share one."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self._path = self.folder / database.FILE_NAME
        if not self.exists(self.folder):
            raise RackmatchError(
                f'No catalogue at "{folder}". Make one with: rackmatch import SOURCE '
                f'--catalogue "{folder}"'
            )
        database.prepare(self._path)

    def __repr__(self) -> str:
        return f"Catalogue({str(self.folder)!r})"

    def __len__(self) -> int:
        return len(self.products)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / database.FILE_NAME).is_file()

    @classmethod
    def create(cls, folder: str | os.PathLike[str]) -> Self:
        """Opens the catalogue in `folder`, making an empty one if the folder is new or empty."""
        folder = Path(folder).expanduser()
        cls.check_place(folder)
        folder.mkdir(parents=True, exist_ok=True)
        database.prepare(folder / database.FILE_NAME)
        return cls(folder)

    @classmethod
    def check_place(cls, folder: Path) -> None:
        is_taken = folder.exists() and (folder.is_file() or any(folder.iterdir()))
        if is_taken and not cls.exists(folder):
            raise RackmatchError(
                f'"{folder}" holds other files. Name a new or empty folder for the catalogue.'
            )

    @property
    def name(self) -> str:
        return self.setting("name", self.folder.name)

    @property
    def synthetic(self) -> bool:
        return self.setting("synthetic", False)

    @property
    def products(self) -> Listing:
        """The products on sale, in the order they were added; the same object until a change."""
        return self._listing(archived=False)

    @property
    def archived(self) -> Listing:
        return self._listing(archived=True)

    @property
    def loaded(self) -> Memo:
        """What this process has in memory for the folder: its two listings and its `Engine`."""
        return _loaded.get(self.folder, (), lambda: Memo(3))

    def photo(self, digest: str) -> Photo:
        return read_photo(self.photo_path(digest))

    def photo_path(self, digest: str) -> Path:
        return self.folder / f"photos/{digest[:2]}/{digest}.jpg"

    def add(
        self,
        product_id: str,
        photos: list[PhotoLike] | tuple[PhotoLike, ...] | PhotoLike = (),
        name: str = "",
        fields: Mapping[str, str] | None = None,
    ) -> None:
        """Adds a product, or updates it: given photos replace the old, and fields are merged.

        The values count as a person's. An archived product returns, unless only fields are given.
        """
        sources = photos if isinstance(photos, list | tuple) else [photos]
        stored = [read_photo(source).for_storage() for source in sources]
        change = Change(str(product_id).strip(), stored, name, fields or {}, origin="person")
        self.apply([change if fields and not stored else replace(change, selling="on sale")])

    def apply(self, changes: Iterable[Change]) -> None:
        """Makes all the changes or none."""
        with self._changing_products() as (db, changed, released):
            names = FieldNames(db)
            for change, old, new, _ in outcomes(db, changes, names):
                moved = {*new.photos} ^ {*(old.photos if old else ())}
                released += moved
                for photo in change.photos:
                    if not isinstance(photo, str) and photo.digest in new.photos:
                        self._store(photo)
                if not all(self.photo_path(each).exists() for each in moved & {*new.photos}):
                    raise RackmatchError(f'A photo of "{new.id}" was just deleted. Import again.')
                if new != old:
                    new.write(db, old)
                    changed.add(new.id)
            names.save(db)

    def remove(self, *product_ids: str) -> None:
        """Deletes the products and their photos. Queries that name them stay."""
        with self._changing_products() as (db, changed, released):
            changed.update(product_ids)
            for product_id in dict.fromkeys(product_ids):
                if not (product := StoredProduct.read(db, product_id)):
                    raise RackmatchError(
                        f'The catalogue has no product "{product_id}". Nothing was removed.'
                    )
                product.delete(db)
                released += product.photos

    def archive(self, *product_ids: str) -> None:
        """Takes products out of search, whole. Only `add` brings one back, and no import does."""
        self.apply(Change(each, origin="person", withdrawn=True) for each in product_ids)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """The database at one moment. Changes wait until the block ends."""
        return database.transaction(self._path)

    def save_photo_sources(self, sources: photo_sources.PhotoSources, *, only: bool) -> None:
        with database.transaction(self._path, write=True) as db:
            photo_sources.save_sources(db, sources, only=only)

    def query_sets(self) -> list[str]:
        with self.reading() as db:
            rows = db.execute("SELECT query_set FROM queries GROUP BY 1 ORDER BY min(rowid)")
            return [name for (name,) in rows]

    def queries(self, query_set: str) -> list[LabelledQuery]:
        with self.reading() as db:
            rows = db.execute(
                "SELECT name, photo, product, box, adjusted_box, tags FROM queries "
                "WHERE query_set = ? ORDER BY rowid",
                (query_set,),
            ).fetchall()
        return [
            LabelledQuery(name, photo, product, _box(box), _box(adjusted), tuple(json.loads(tags)))
            for name, photo, product, box, adjusted, tags in rows
        ]

    def queries_in(self, query_sets: Iterable[str]) -> list[LabelledQuery]:
        return [query for name in query_sets for query in self.queries(name)]

    def add_query(
        self, query_set: str, photo: PhotoLike, product_id: str, box: Box | None = None
    ) -> LabelledQuery:
        """Saves a photo of a known product. Saving it again updates its box and keeps its notes."""
        photo = read_photo(photo).for_storage()
        box = box and photo.region(box)
        name = Path(photo.name).name
        with database.transaction(self._path, write=True) as db:
            db.execute(
                "INSERT INTO queries VALUES (?1, ?2, ?3, ?4, ?5, '', '[]') "
                "ON CONFLICT (query_set, photo, product) DO UPDATE SET name = ?2, box = ?5",
                (query_set, name, self._store(photo), product_id, str(box or "")),
            )
        return LabelledQuery(name, photo.digest, product_id, box)

    def save_notes(self, query_set: str, query: LabelledQuery) -> None:
        """Saves the query's tags and adjusted box. Its photo is one that the catalogue holds."""
        boxes = (str(query.box or ""), str(query.adjusted_box or ""))
        with database.transaction(self._path, write=True) as db:
            db.execute(
                "INSERT INTO queries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT "
                "(query_set, photo, product) DO UPDATE SET adjusted_box = ?6, tags = ?7",
                (query_set, query.name, query.photo, query.product, *boxes, json.dumps(query.tags)),
            )

    def remove_query(self, query_set: str, query: LabelledQuery) -> None:
        with database.transaction(self._path, write=True) as db:
            db.execute(
                "DELETE FROM queries WHERE (query_set, photo, product) = (?, ?, ?)",
                (query_set, query.photo, query.product),
            )
        self._delete_unused([query.photo])

    def setting(self, key: str, default: Any = None) -> Any:
        with self.reading() as db:
            return database.setting(db, key, default)

    def settings(self, prefix: str) -> dict[str, Any]:
        """The settings whose keys start with `prefix`, by the rest of their key."""
        with self.reading() as db:
            rows = db.execute(
                "SELECT * FROM settings WHERE instr(key, ?) = 1 AND instr(key, ?) != 1",
                (prefix, revisions.JOURNAL),
            )
            return {key.removeprefix(prefix): json.loads(value) for key, value in rows}

    def save_setting(self, key: str, value: Any) -> None:
        with database.transaction(self._path, write=True) as db:
            database.save_setting(db, key, value)

    def _listing(self, *, archived: bool) -> Listing:
        reader = partial(revisions.ListingReader, self._path, archived=archived)
        return self.loaded.get(("listing", archived), (), reader).latest()

    @contextmanager
    def _changing_products(self) -> Iterator[tuple[sqlite3.Connection, set[str], list[str]]]:
        """A transaction, a set for the ids changed, and a list for photos perhaps left unused."""
        changed: set[str] = set()
        released: list[str] = []
        try:
            with database.transaction(self._path, write=True) as db:
                yield db, changed, released
                if changed:
                    revisions.record(db, changed)
        finally:
            if released:
                self._delete_unused(released)

    def _store(self, photo: NewPhoto) -> str:
        """Called under the write lock, as `_delete_unused` is, so the two cannot cross."""
        path = self.photo_path(photo.digest)
        if not path.exists() or path.stat().st_size != len(photo.data):
            write_whole(path, photo.data)
        return photo.digest

    def _delete_unused(self, digests: Iterable[str]) -> None:
        used = (
            "SELECT 1 FROM photos WHERE photo = ?1 UNION ALL SELECT 1 FROM queries WHERE photo = ?1"
        )
        with database.transaction(self._path, write=True) as db:
            for digest in set(digests):
                if not db.execute(used, (digest,)).fetchone():
                    db.execute("DELETE FROM photo_sources WHERE photo = ?", (digest,))
                    self.photo_path(digest).unlink(missing_ok=True)


def outcomes(
    db: sqlite3.Connection | None, changes: Iterable[Change], names: FieldNames
) -> Iterator[Outcome]:
    """Writes nothing. With no database, they are those in a new catalogue."""
    now = time.time()
    for change in changes:
        old = StoredProduct.read(db, change.id) if db else None
        new, clashes = merge(old, change.respelled(names.spell), now)
        if not new.id or not new.photos:
            raise RackmatchError(f'The product "{change.id}" needs an id and a photo.')
        yield Outcome(change, old, new, clashes)


def _box(text: str) -> Box | None:
    return Box.parse(text) if text else None

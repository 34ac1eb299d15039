"""Tells what a folder or file is, and reads it as products and queries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from core.catalogue import Catalogue, Skipped
from core.collector import collector_paused
from core.errors import RackmatchError
from core.photos.box import EDGES
from core.sources import exports, folders, tables, xml_feeds
from core.sources.columns import ColumnMap, Columns, assign, read_product_table
from core.sources.entries import Contents, QueryRow
from core.sources.finder import PhotoFinder
from core.sources.product_tables import read_products
from core.sources.query_tables import read_query_table

PHOTO_FOLDERS = ("catalogue", "catalog", "images", "photos", "img", "pictures")


@dataclass(frozen=True)
class Source:
    """A folder, a table or a photo. With `roots`, it reads no file outside those folders.

    `url` is where a feed was downloaded from.
    """

    path: Path
    images: Path | None = None
    roots: Sequence[Path] | None = None
    url: str = ""

    @collector_paused()
    def read(self, ids: str | None = None, mapping: ColumnMap | None = None) -> Contents:
        self._check()
        if (self.path / exports.MANIFEST).is_file():
            return exports.read_export(self.path)
        query_tables = [path for path in self._tables() if _names_queries(path)]
        columns = self.columns(mapping)
        if columns and _lists_queries(columns):
            query_tables, columns = [*query_tables, columns.table.path], None
        query_sets = {_set_name(path): self._queries(path) for path in query_tables}
        asked = {row.photo.path for rows in query_sets.values() for row in rows}
        if columns:
            contents = read_products(columns, self._finder(partial(self._photos, asked)), ids)
            contents = replace(contents, photos_asked=bool(self.images) or self.path.is_dir())
        elif mapping or self.images:
            raise RackmatchError(f'"{self.path.name}" has no product table for --map or --images.')
        else:
            contents = self._read_photos(asked, ids)
        if not (contents.entries or contents.skipped or query_sets):
            raise RackmatchError(f'"{self.path.name}" holds no photos and no products.')
        return replace(contents, query_sets=query_sets)

    def columns(self, mapping: ColumnMap | None = None) -> Columns | None:
        """How the product table is read, if there is one."""
        found = [path for path in self._tables() if not _names_queries(path)]
        named = [path for path in found if path.stem.casefold() == "products"]
        if named or (self.path / "catalogue").is_dir():
            found = named
        if len(found) > 1:
            raise RackmatchError(
                f'"{self.path.name}" holds several tables: {", ".join(p.name for p in found)}. '
                'Import one of them, or name it "products".'
            )
        return assign(read_product_table(found[0], mapping or {}), mapping or {}) if found else None

    @property
    def _folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    def _check(self) -> None:
        if not self.path.exists():
            raise RackmatchError(f'Nothing at "{self.path}". Name a folder, a zip or a table.')
        if self.images and not self.images.is_dir():
            raise RackmatchError(f'No folder of photos at "{self.images}". Check --images.')
        if Catalogue.exists(self.path):
            raise RackmatchError(
                f'"{self.path.name}" is a catalogue already. Use it with --catalogue, '
                "or copy it with: rackmatch export"
            )
        table = self.path.parent / "queries.csv"
        if self.path.name == "queries" and table.is_file():
            raise RackmatchError(
                f'"{self.path}" holds queries, not product photos. Import "{table}" to save them.'
            )

    def _tables(self) -> list[Path]:
        """A folder's .txt files are seldom tables, so they count only by their name, and its
        .xml files only if they are feeds.
        """
        if not self.path.is_dir():
            return [self.path] if self.path.suffix.lower() in tables.SUFFIXES else []
        finder = self._finder()
        return [
            path
            for path in folders.contents(self.path)
            if path.suffix.lower() in tables.SUFFIXES
            and (path.suffix.lower() != ".txt" or path.stem.casefold() in ("products", "queries"))
            and finder.refer(path).path
            and (path.suffix.lower() != ".xml" or xml_feeds.is_feed(path))
        ]

    def _finder(self, nearby: Callable[[], Sequence[Path]] = tuple) -> PhotoFinder:
        advice = "Pass --images if the photos are elsewhere."
        if self.roots is not None:
            advice = "A zip, a feed or an upload can use only the photos that it holds."
        return PhotoFinder(self.images or self._folder, self.roots, nearby, advice, self.url)

    def _queries(self, table: Path) -> list[QueryRow]:
        finder = PhotoFinder(table.parent, self.roots)
        return read_query_table(table, labelled=True, finder=finder)

    def _photos(self, queries: set[Path | None]) -> list[Path]:
        """The photos that may be products'. A table on its own does not search all around it."""
        if self.images:
            return folders.photo_files(self.images)
        if self.path.is_dir():
            found = folders.photo_files(self.path)
        else:
            beside = folders.contents(self._folder)
            found = [path for path in beside if folders.is_photo_name(path.name)]
            for folder in (path for path in beside if path.name.casefold() in PHOTO_FOLDERS):
                found += [] if Catalogue.exists(folder) else folders.photo_files(folder)
        aside = self._folder / "queries"
        if aside.is_dir():
            found = [path for path in found if not path.is_relative_to(aside)]
        return [path for path in found if path not in queries] if queries else found

    def _read_photos(self, queries: set[Path | None], ids: str | None) -> Contents:
        refer = self._finder().refer
        if not self.path.is_dir():
            return Contents([] if queries else folders.read_photos([self.path], ids, refer))
        paths = self._photos(queries)
        inside = [path for path in paths if path.is_relative_to(self.path / "catalogue")] or paths
        reason = 'It lies outside the folder "catalogue". Move it there if it shows a product.'
        outside = [Skipped(refer(path).name, reason) for path in sorted({*paths} - {*inside})]
        return Contents(folders.read_photos(inside, ids, refer), outside)


def unwrapped(folder: Path) -> Path:
    """Zips and uploads often hold one folder, with everything in it."""
    while len(inside := folders.contents(folder)) == 1 and inside[0].is_dir():
        folder = inside[0]
    return folder


def _names_queries(table: Path) -> bool:
    return "queries" in table.stem.casefold()


def _lists_queries(columns: Columns) -> bool:
    """Read as products, such a table would put customers' photos in place of the shop's."""
    photos = (columns.cell(row, "photo") for row in columns.table.rows)
    return set(EDGES) <= set(columns.table.headers.values()) or any(
        photo.startswith(("queries/", "queries\\")) for photo in photos
    )


def _set_name(table: Path) -> str:
    return table.parent.name if table.stem.casefold() == "queries" else table.stem

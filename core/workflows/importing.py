"""Bringing a source's products and queries into a catalogue, and indexing them."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.catalogue import places
from core.catalogue.entries import Entry
from core.catalogue.query_tables import QueryRow
from core.catalogue.records import Skipped
from core.catalogue.sources import read_source
from core.catalogue.store import Catalogue, Change
from core.errors import RackmatchError
from core.features.appearance import PRODUCT
from core.features.extraction import Region
from core.jobs import Progress, silent, tracked
from core.photos.photo import Photo, read_photo
from core.retrieval.index import Index

PRODUCTS_A_COMMIT = 32

PathLike = str | os.PathLike[str]


@dataclass
class ImportReport:
    """What the source held. `catalogue` is where it went."""

    folder: Path
    products: int = 0
    photos: int = 0
    queries: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.folder)

    def as_json(self) -> dict[str, Any]:
        return {
            "products": self.products,
            "photos": self.photos,
            "queries": self.queries,
            "skipped": [vars(skipped) for skipped in self.skipped],
        }


def import_products(
    source: PathLike,
    catalogue: Catalogue | PathLike | None = None,
    *,
    images: PathLike | None = None,
    ids: str | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Adds or updates the products of a folder or table. A bad row or photo is only reported.

    The catalogue is made if it is new; with none given, it is named after the source.
    """
    path = Path(source).expanduser().resolve()
    contents = read_source(path, Path(images) if images else None, ids)
    folder = catalogue.folder if isinstance(catalogue, Catalogue) else catalogue
    report = ImportReport(Path(folder or places.folder_for(path.stem)), skipped=contents.skipped)
    Catalogue.check_place(report.folder)
    _add_products(contents.entries, report, progress)
    if not report.products:
        reasons = "".join(f"\n  {s.source}: {s.reason}" for s in report.skipped[:5])
        raise RackmatchError(f'"{path.name}" holds no product with a usable photo.{reasons}')
    Index(report.catalogue).update(progress)
    _add_queries(contents.queries, path.stem, report, progress)
    return report


def _add_products(entries: list[Entry], report: ImportReport, progress: Progress) -> None:
    """A product is committed once its features are cached, so a search never waits for them."""
    stage = "Indexing products"
    for start in range(0, len(entries), PRODUCTS_A_COMMIT):
        batch = entries[start : start + PRODUCTS_A_COMMIT]
        known = report.catalogue.products if Catalogue.exists(report.folder) else ()
        changes = [
            change for entry in batch if (change := _change(entry, entry.id in known, report))
        ]
        regions = [Region.of(photo) for change in changes for photo in change.photos]
        for done, _ in enumerate(PRODUCT.cached(regions, progress), 1):
            progress(stage, start + done * len(batch) // len(regions), len(entries))
        if changes:
            Catalogue.create(report.folder).apply(changes)
        report.products += len(changes)
        report.photos += len(regions)


def _change(entry: Entry, known: bool, report: ImportReport) -> Change | None:
    photos: dict[str, Photo] = {}
    failed = False
    for path in entry.photos:
        try:
            photo = read_photo(path).for_storage()
            photos[photo.digest] = photo
        except RackmatchError as error:
            report.skipped.append(Skipped(entry.place, str(error)))
            failed = True
    if not photos and not known:
        if not failed:
            report.skipped.append(Skipped(entry.place, f'The product "{entry.id}" has no photo.'))
        return None
    return Change(entry.id, list(photos.values()), entry.name, entry.fields, keep_photos=failed)


def _add_queries(rows: list[QueryRow], name: str, report: ImportReport, progress: Progress) -> None:
    catalogue = report.catalogue
    for row in tracked(rows, len(rows), "Saving queries", progress):
        try:
            catalogue.add_query(name, row.path, catalogue.products[row.product].id, row.box)
            report.queries += 1
        except RackmatchError as error:
            report.skipped.append(Skipped(row.place, str(error)))

"""Product tables: an id, photos, a name, and any other columns as fields."""

from pathlib import Path

from core.catalogue import tables
from core.catalogue.entries import Entry
from core.catalogue.folders import read_folder
from core.catalogue.records import Skipped
from core.errors import RackmatchError

ID = ("id", "product", "productid", "sku")
PHOTO = ("photo", "photos", "image", "images", "file", "filename", "path")
NAME = ("name", "title", "productname")


def read_product_table(path: Path, images: Path | None) -> tuple[list[Entry], list[Skipped]]:
    """Rows that share an id are one product. With no photo column, photos are named by id."""
    table = tables.read_table(path, {*ID, *PHOTO, *NAME})
    id_column, photo, name = table.column(*ID), table.column(*PHOTO), table.column(*NAME)
    if id_column is None:
        raise RackmatchError(
            f'{path.name} has no "id" column. Its columns: {", ".join(table.columns)}.'
        )
    images = images or path.parent
    by_id = {} if photo else {entry.id: entry.photos for entry in read_folder(images, "stem")}
    entries: dict[str, Entry] = {}
    skipped = []
    for row in table.rows:
        if not (product_id := row[id_column]):
            skipped.append(Skipped(row.place, "The row has no product id."))
            continue
        entry = entries.setdefault(
            product_id, Entry(product_id, row.place, by_id.get(product_id, []))
        )
        entry.name = entry.name or row[name]
        if row[photo]:
            entry.photos.append(images / row[photo].replace("\\", "/"))
        for column in table.columns:
            if column not in (id_column, photo, name):
                entry.fields[column] = entry.fields.get(column) or row[column]
    return list(entries.values()), skipped

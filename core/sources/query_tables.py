"""Query photos named by a table, a folder or a path."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from core.errors import RackmatchError
from core.photos import BoxLike, Photo, read_photo
from core.photos.box import EDGES, Box
from core.sources import tables
from core.sources.entries import PhotoRef, QueryRow
from core.sources.finder import PhotoFinder
from core.sources.folders import photo_files

PHOTO = ("photo", "image", "query", "file", "filename", "path")
PRODUCT = ("product", "productid", "id", "sku")


def read_query_table(
    path: Path, *, labelled: bool = False, finder: PhotoFinder | None = None
) -> list[QueryRow]:
    """Reads `photo`, `product` and the box's edges. Photo paths are relative to the table.

    A row that cannot be read keeps its place in the list, and raises when asked for its `path`.
    """
    table = tables.read_table(path, {*PHOTO, *PRODUCT, *EDGES})
    photo, product = table.column(*PHOTO), table.column(*PRODUCT)
    edges = {edge: table.column(edge) for edge in EDGES}
    needed = {"photo": photo} | ({"product": product} if labelled else {})
    needed |= edges if any(edges.values()) else {}
    if missing := [name for name, column in needed.items() if column is None]:
        raise RackmatchError(
            f'{path.name} has no "{missing[0]}" column. Its columns: {", ".join(table.columns)}.'
        )
    if not table.rows:
        raise RackmatchError(f"{path.name} has a header but no rows.")
    finder = finder or PhotoFinder(path.parent, advice="Paths start from the table's folder.")
    return [
        QueryRow(
            row.place,
            PhotoRef(row[photo], fault=row.fault) if row.fault else finder.find(row[photo]),
            row[product],
            tuple(_with_decimal_point(row[column]) for column in edges.values()),
        )
        for row in table.rows
    ]


def read_queries(source: Path) -> list[QueryRow]:
    """A table's rows, a folder's photos, or the one photo."""
    if source.suffix.lower() in tables.SUFFIXES:
        return read_query_table(source)
    paths = photo_files(source) if source.is_dir() else [source]
    if not paths:
        raise RackmatchError(f'The folder "{source}" holds no photos.')
    return [QueryRow("", PhotoRef(str(path), path)) for path in paths]


def _with_decimal_point(number: str) -> str:
    """1,234 stays as it is, and is refused: it could be either of two numbers."""
    return re.sub(r"^(-?\d+),(?!\d{3}$)(\d+)$", r"\1.\2", number)


def checked_queries(
    sources: Iterable[Path], box: BoxLike | None = None, *, boxed: bool = True
) -> Iterator[tuple[str, tuple[Photo, Box | None] | str]]:
    """Each query's name, with its photo and box or the reason why they cannot be used.

    `box` serves the queries that have none of their own. Unless `boxed`, no box is looked at.
    """
    for row in [row for source in sources for row in read_queries(source)]:
        try:
            photo = read_photo(row.path)
            photo.check()
            region = photo.region(row.box or box) if boxed and (row.box or box) else None
        except RackmatchError as error:
            yield row.name, ": ".join(filter(None, [row.place, str(error)]))
        else:
            yield row.name, (photo, region)

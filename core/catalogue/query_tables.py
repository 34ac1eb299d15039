"""Query photos named by a table, a folder or a path."""

from dataclasses import dataclass
from pathlib import Path

from core.catalogue import tables
from core.catalogue.folders import photo_files
from core.errors import RackmatchError
from core.photos.box import Box

PHOTO = ("photo", "image", "query", "file", "filename", "path")
PRODUCT = ("product", "productid", "id", "sku")
EDGES = ("left", "top", "right", "bottom")


@dataclass(frozen=True)
class QueryRow:
    """`name` is the photo as the user wrote it; `place` says where, for messages."""

    place: str
    name: str
    path: Path
    product: str = ""
    edges: tuple[str, ...] = ()

    @property
    def box(self) -> Box | None:
        return Box.parse(self.edges) if any(self.edges) else None


def read_query_table(path: Path, *, labelled: bool = False) -> list[QueryRow]:
    """Reads `photo`, `product` and the box's edges. Photo paths are relative to the table."""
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
    return [
        QueryRow(
            row.place,
            row[photo],
            path.parent / row[photo].replace("\\", "/"),
            row[product],
            tuple(row[column] for column in edges.values()),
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
    return [QueryRow("", str(path), path) for path in paths]

"""Tells what a folder or file is, and reads it as products and queries."""

from dataclasses import dataclass, field
from pathlib import Path

from core.catalogue import tables
from core.catalogue.entries import Entry
from core.catalogue.folders import read_folder
from core.catalogue.product_tables import read_product_table
from core.catalogue.query_tables import QueryRow, read_query_table
from core.catalogue.records import Skipped
from core.errors import RackmatchError


@dataclass
class Source:
    entries: list[Entry]
    skipped: list[Skipped] = field(default_factory=list)
    queries: list[QueryRow] = field(default_factory=list)


def read_source(path: Path, images: Path | None = None, ids: str | None = None) -> Source:
    if not path.exists():
        raise RackmatchError(f'Nothing at "{path}". Name a folder of photos or a product table.')
    if path.is_file():
        if path.suffix.lower() in tables.SUFFIXES:
            return Source(*read_product_table(path, images))
        return Source([Entry(path.stem, path.name, [path])])
    if (path / "products.csv").is_file():
        source = Source(*read_product_table(path / "products.csv", images))
    else:
        source = Source(
            read_folder(path / "catalogue" if (path / "catalogue").is_dir() else path, ids)
        )
    if (path / "queries.csv").is_file():
        source.queries = read_query_table(path / "queries.csv", labelled=True)
    return source

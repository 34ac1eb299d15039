"""A whole catalogue as one zip: a JSON manifest, and the photos under their content hashes."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from core.catalogue import database
from core.catalogue.records import LabelledQuery, Product
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.jobs import Progress, silent, tracked
from core.photos.box import Box
from core.sources import limits
from core.sources.entries import Contents, Entry, PhotoRef, QueryRow
from core.sources.finder import PhotoFinder

T = TypeVar("T")

MANIFEST = "rackmatch.json"
# These describe one copy on one computer. A zip must not be able to publish a query set.
LOCAL_SETTINGS = frozenset({"name", "public_query_sets", "revision", "source", "synthetic"})


def write_export(catalogue: Catalogue, file: BinaryIO, progress: Progress = silent) -> None:
    products = [_product(product, archived=False) for product in catalogue.products]
    products += [_product(product, archived=True) for product in catalogue.archived]
    queries = {name: [*map(_query, catalogue.queries(name))] for name in catalogue.query_sets()}
    manifest = {
        "format": database.FORMAT,
        "products": products,
        "query_sets": queries,
        "settings": _portable(catalogue.settings("")),
    }
    digests = {photo for product in products for photo in product["photos"]}
    digests.update(query["photo"] for each in queries.values() for query in each)
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1), zipfile.ZIP_DEFLATED)
        for digest in tracked(sorted(digests), len(digests), "Exporting photos", progress):
            archive.write(catalogue.photo_path(digest), _file_name(digest))


def read_export(folder: Path) -> Contents:
    limits.check((folder / MANIFEST).stat().st_size, limits.TABLE_BYTES, MANIFEST, "bytes")
    finder = PhotoFinder(folder, [folder], advice="Export the catalogue again.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        database.check_format(manifest["format"], "The export")
        return Contents(
            [_entry(product, finder) for product in manifest["products"]],
            query_sets={
                name: [_query_row(query, name, finder) for query in queries]
                for name, queries in manifest["query_sets"].items()
            },
            settings=_portable(manifest["settings"]),
            verbatim=True,
        )
    except RackmatchError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise RackmatchError(
            f"{MANIFEST} is damaged ({error!r}). Export the catalogue again."
        ) from None


def _product(product: Product, *, archived: bool) -> dict[str, Any]:
    return vars(product) | {"archived": archived}


def _query(query: LabelledQuery) -> dict[str, Any]:
    return {
        key: [*value] if isinstance(value, Box) else value for key, value in vars(query).items()
    }


def _entry(product: Mapping[str, Any], finder: PhotoFinder) -> Entry:
    return Entry(
        _checked(product["id"], str),
        f'{MANIFEST}, product "{product["id"]}"',
        tuple(finder.find(_file_name(digest)) for digest in product["photos"]),
        _checked(product["name"], str),
        {name: _checked(value, str) for name, value in product["fields"].items()},
        archived=_checked(product["archived"], bool),
    )


def _query_row(query: Mapping[str, Any], query_set: str, finder: PhotoFinder) -> QueryRow:
    found = finder.find(_file_name(query["photo"]))
    return QueryRow(
        f'{MANIFEST}, query set "{query_set}"',
        PhotoRef(_checked(query["name"], str), found.path, fault=found.fault),
        _checked(query["product"], str),
        tuple(map(str, query["box"] or ())),
        Box.parse(query["adjusted_box"]) if query["adjusted_box"] else None,
        tuple(_checked(tag, str) for tag in query["tags"]),
    )


def _checked(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r} is not a {kind.__name__}")
    return value


def _portable(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in LOCAL_SETTINGS}


def _file_name(digest: str) -> str:
    return f"photos/{digest}.jpg"

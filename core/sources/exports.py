"""A whole catalogue as one zip: a JSON manifest, the photos by content hash, and its models."""

import filecmp
import json
import re
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from safetensors import SafetensorError, safe_open

from core import validation
from core.catalogue import TRAINED, Catalogue, Skipped, database, migrations
from core.catalogue.field_names import FieldNames
from core.catalogue.records import CONFIRMED
from core.catalogue.stored import StoredProduct
from core.errors import RackmatchError
from core.files import replacing
from core.jobs import Progress, silent, tracked
from core.photos import Box
from core.sources import limits
from core.sources.entries import Contents, Entry, PhotoRef, QueryRow
from core.sources.finder import PhotoFinder

MANIFEST = "rackmatch.json"
KEEPS_ITS_OWN = "The catalogue has its own, and keeps it."
MODEL_NAME = re.compile(r"[a-z0-9][\w.-]{0,100}\.(safetensors|json)", re.ASCII)
# These describe one copy on one computer. A zip must not be able to publish a query set.
LOCAL_SETTINGS = frozenset({"name", "public_query_sets", "revision", "source", "synthetic"})


@dataclass(frozen=True)
class _ProductOfFormat1:
    id: str
    name: str
    photos: tuple[str, ...]
    archived: bool
    fields: dict[str, str]


@dataclass(frozen=True)
class _ExportedQuery:
    name: str
    photo: str
    product: str
    box: list[float] | None
    adjusted_box: list[float] | None
    tags: tuple[str, ...]


@dataclass(frozen=True)
class _Manifest:
    products: list[StoredProduct]
    query_sets: dict[str, list[_ExportedQuery]]
    settings: dict[str, Any]


@dataclass(frozen=True)
class _ManifestOfFormat1:
    products: list[_ProductOfFormat1]
    query_sets: dict[str, list[_ExportedQuery]]
    settings: dict[str, Any]

    def upgraded(self) -> _Manifest:
        products = [
            StoredProduct(
                p.id, p.name, p.photos, p.fields, status="gone" if p.archived else "on sale"
            )
            for p in self.products
        ]
        confirmed = self.settings.get(CONFIRMED, [])
        new = migrations.upgraded(products, confirmed, FieldNames().spell)
        return _Manifest(list(new), self.query_sets, self.settings)


def write_export(catalogue: Catalogue, file: BinaryIO, progress: Progress = silent) -> None:
    with catalogue.reading() as db:
        products = [product for _, product in StoredProduct.select(db)]
    queries = {name: catalogue.queries(name) for name in catalogue.query_sets()}
    manifest = {
        "format": database.FORMAT,
        "products": products,
        "query_sets": queries,
        "settings": _portable(catalogue.settings("")),
    }
    digests = {photo for product in products for photo in product.photos}
    digests.update(query.photo for each in queries.values() for query in each)
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        text = json.dumps(manifest, indent=1, default=_as_json)
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED)
        for digest in tracked(sorted(digests), len(digests), "Exporting photos", progress):
            archive.write(catalogue.photo_path(digest), _file_name(digest))
        for path in _models(catalogue.folder):
            archive.write(path, f"{TRAINED}/{path.name}")


def read_export(folder: Path) -> Contents:
    limits.check((folder / MANIFEST).stat().st_size, limits.TABLE_BYTES, MANIFEST, "bytes")
    finder = PhotoFinder(folder, [folder], advice="Export the catalogue again.")
    try:
        parsed = json.loads((folder / MANIFEST).read_bytes())
        database.check_format(parsed["format"], "The export")
        if parsed["format"] == 1:
            manifest = validation.manifest(_ManifestOfFormat1, parsed).upgraded()
        else:
            manifest = validation.manifest(_Manifest, parsed)
    except RackmatchError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise RackmatchError(
            f"{MANIFEST} is damaged ({error}). Export the catalogue again."
        ) from None
    return Contents(
        [_entry(product, finder) for product in manifest.products],
        query_sets={
            name: [_query_row(query, name, finder) for query in queries]
            for name, queries in manifest.query_sets.items()
        },
        settings=_portable(manifest.settings),
        verbatim=True,
        models=_models(folder),
    )


def restore_models(models: Iterable[Path], catalogue: Catalogue) -> list[Skipped]:
    """Copies an export's models, but over none of the catalogue's own. Returns those left out."""
    skipped = []
    for path in models:
        target, source = catalogue.folder / TRAINED / path.name, f"{TRAINED}/{path.name}"
        if target.exists():
            if not filecmp.cmp(path, target, shallow=False):
                skipped.append(Skipped(source, KEEPS_ITS_OWN))
        elif not _is_readable(path):
            skipped.append(Skipped(source, "It is damaged. Train it again."))
        else:
            with path.open("rb") as original, replacing(target) as copy:
                shutil.copyfileobj(original, copy)
    return skipped


def restore_settings(settings: Mapping[str, Any], catalogue: Catalogue) -> list[Skipped]:
    """Lists of decisions, such as confirmed labels, add up. Any other setting of its own stays."""
    skipped = []
    for key, theirs in settings.items():
        if (ours := catalogue.setting(key)) in (None, ""):
            catalogue.save_setting(key, theirs)
        elif isinstance(ours, list) and isinstance(theirs, list):
            both = {json.dumps(each): each for each in [*ours, *theirs]}
            catalogue.save_setting(key, list(both.values()))
        elif ours != theirs:
            skipped.append(Skipped(f'the setting "{key}"', KEEPS_ITS_OWN))
    return skipped


def _models(folder: Path) -> list[Path]:
    """Plain files only: a link could lead to anything on the computer."""
    paths = [] if (folder / TRAINED).is_symlink() else sorted((folder / TRAINED).glob("*"))
    return [p for p in paths if MODEL_NAME.fullmatch(p.name) and p.is_file() and not p.is_symlink()]


def _is_readable(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            limits.check(path.stat().st_size, limits.TABLE_BYTES, path.name, "bytes")
            json.loads(path.read_bytes())
        else:
            safe_open(path, "numpy")
    except (SafetensorError, ValueError, RecursionError):
        return False
    return True


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, Box) else vars(value)


def _entry(product: StoredProduct, finder: PhotoFinder) -> Entry:
    photos = tuple(finder.find(_file_name(digest)) for digest in product.photos)
    place = f'{MANIFEST}, product "{product.id}"'
    return Entry(
        product.id,
        place,
        photos,
        product.name,
        product.fields,
        product.variants,
        product.status,
        standalone=product.standalone,
        marks=product.marks,
        withdrawn=product.withdrawn,
    )


def _query_row(query: _ExportedQuery, query_set: str, finder: PhotoFinder) -> QueryRow:
    found = finder.find(_file_name(query.photo))
    return QueryRow(
        f'{MANIFEST}, query set "{query_set}"',
        PhotoRef(query.name, found.path, fault=found.fault),
        query.product,
        tuple(map(str, query.box or ())),
        Box.parse(query.adjusted_box) if query.adjusted_box else None,
        query.tags,
    )


def _portable(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in LOCAL_SETTINGS}


def _file_name(digest: str) -> str:
    return f"photos/{digest}.jpg"

"""Bringing a source's products and queries into a catalogue, and indexing them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from core.catalogue import Catalogue, Change, Listing, Product, Skipped, places
from core.detection.for_sale import CataloguePhoto, PhotoFeatures, Run, describe_photos
from core.errors import RackmatchError
from core.features import Region, cluster
from core.index.index import MAX_PHOTOS_TO_REFIT
from core.index.pending import Pending
from core.jobs import Progress, silent, tracked
from core.searching.engine import Engine
from core.sources import addresses, archives, changes, exports
from core.sources.changes import Accepted, Plan
from core.sources.columns import ColumnMap
from core.sources.destinations import Chosen, Destination, NamedAfter
from core.sources.entries import Contents, QueryRow
from core.sources.scratch import Scratch
from core.sources.source import Source, unwrapped
from core.sources.staging import Staged, stage

PathLike = str | os.PathLike[str]
Sync = bool | Callable[[Plan], bool]
"""Whether to archive what the source lacks. A function sees the plan, and may call it all off."""


@dataclass(frozen=True)
class ImportReport:
    """What the source held. `catalogue` is where it went."""

    folder: Path
    products: int
    photos: int
    queries: int
    archived: tuple[str, ...]
    skipped: list[Skipped]

    @property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.folder)

    @property
    def summary(self) -> str:
        queries = f", {_counted(self.queries, 'query', 'queries')}" * bool(self.queries)
        archived = f" Archived {len(self.archived):,}." * bool(self.archived)
        skipped = f" Skipped {len(self.skipped):,}." * bool(self.skipped)
        products = _counted(self.products, "product", "products")
        photos = _counted(self.photos, "photo", "photos")
        return f"Imported {products}, {photos}{queries}.{archived}{skipped}"

    def as_json(self) -> dict[str, Any]:
        return {
            "products": self.products,
            "photos": self.photos,
            "queries": self.queries,
            "archived": list(self.archived),
            "skipped": [vars(skipped) for skipped in self.skipped],
        }


def import_products(
    source: PathLike,
    catalogue: Catalogue | PathLike | None = None,
    *,
    images: PathLike | None = None,
    ids: str | None = None,
    mapping: ColumnMap | None = None,
    sync: Sync = False,
    remember: bool = False,
    ray: str | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Adds or updates the products of a folder, zip or table. A bad row or photo is only reported.

    The catalogue is made if it is new. With none given, it is the one in RACKMATCH_CATALOGUE or one
    named after the source, and becomes the default; a given one does so only with `remember`. With
    `ray`, the address of a Ray cluster, the features are extracted there.
    """
    path = Path(source).expanduser().resolve()
    named = catalogue.folder if isinstance(catalogue, Catalogue) else catalogue
    named = named or places.configured()
    destination = Chosen(Path(named).expanduser().resolve()) if named else NamedAfter(path)
    joined = nullcontext() if ray is None else cluster.connected(ray)
    with joined as workers, Scratch() as scratch:
        photos = Path(images).expanduser().resolve() if images else None
        contents = _opened(path, photos, scratch, progress).read(ids, mapping)
        features_of = workers.features if workers else None
        report = import_contents(
            contents, destination, addresses.anywhere, sync, progress, features_of
        )
    if remember or catalogue is None:
        places.remember(report.catalogue)
    return report


def import_contents(
    contents: Contents,
    destination: Destination,
    allows: addresses.AddressRule,
    sync: Sync,
    progress: Progress,
    features_of: Run | None = None,
) -> ImportReport:
    """The products are written last, all at once. Their cached features let a new run resume."""
    plan = changes.plan(contents, destination.existing())
    missing = _confirmed(plan, sync)
    rows = [row for rows in contents.query_sets.values() for row in rows]
    photos = chain((p for entry in plan.entries for p in entry.photos), (r.photo for r in rows))
    with Scratch() as scratch:
        staged = stage(dict.fromkeys(photos), scratch, allows, progress)
        accepted, rejected = changes.accept(plan, staged, verbatim=contents.verbatim)
        skipped = [*contents.skipped, *rejected]
        if not accepted and (plan.entries or not (rows and plan.known)):
            raise _nothing_usable(skipped, has_queries=bool(rows))
        pending = _extract(accepted, destination, features_of, progress)
        catalogue = _commit(destination, accepted, missing, progress)
        unsaved = _save_queries(catalogue, contents, staged, progress)
    skipped += exports.restore_models(contents.models, catalogue)
    for key, value in contents.settings.items():
        catalogue.save_setting(key, value)
    Engine.of(catalogue).index.update(progress)
    if pending:
        pending.discard()
    return ImportReport(
        catalogue.folder,
        products=len(accepted),
        photos=sum(len(each.photos) for each in accepted),
        queries=len(rows) - len(unsaved),
        archived=tuple(product.id for product in missing),
        skipped=skipped + unsaved,
    )


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _opened(path: Path, images: Path | None, scratch: Path, progress: Progress) -> Source:
    if path.suffix.lower() != ".zip" or not path.is_file():
        return Source(path, images)
    folder = scratch / places.file_name(path.stem)
    folder.mkdir()
    archives.unpack(path, folder, progress)
    return Source(unwrapped(folder), images, roots=[folder, images or folder])


def _confirmed(plan: Plan, sync: Sync) -> Sequence[Product]:
    if sync and not plan.entries:
        raise RackmatchError("The source lists no products, so there is nothing to sync with.")
    if callable(sync) and not sync(plan):
        raise RackmatchError("The sync was not confirmed, and nothing was changed.")
    return plan.missing if sync else ()


def _nothing_usable(skipped: Sequence[Skipped], *, has_queries: bool) -> RackmatchError:
    if has_queries and not skipped:
        return RackmatchError(
            "The source holds only queries. Import it into the catalogue that has their products."
        )
    reasons = "".join(f"\n  {each.source}: {each.reason}" for each in skipped[:5])
    more = f"\n  and {len(skipped) - 5:,} more" * (len(skipped) > 5)
    return RackmatchError(f"The source holds no product with a usable photo.{reasons}{more}")


def _extract(
    accepted: Iterable[Accepted],
    destination: Destination,
    features_of: Run | None,
    progress: Progress,
) -> Pending | None:
    """Makes the features before the products appear, so that a search never waits for them.

    A few wait in the cache, and many as pending rows of the index.
    """

    def extract(photos: Sequence[CataloguePhoto]) -> Iterator[PhotoFeatures]:
        return describe_photos(photos, "Indexing products", progress, features_of)

    catalogue = destination.existing()
    listings = (catalogue.products, catalogue.archived) if catalogue else ()
    regions = {
        photo.key: photo
        for each in accepted
        if not each.entry.archived
        for photo in _catalogue_photos(each, listings)
    }
    if len(regions) <= MAX_PHOTOS_TO_REFIT:
        for _ in extract(list(regions.values())):
            pass
        return None
    pca = None
    if catalogue:
        index = Engine.of(catalogue).index
        if pca := index.settled_pca():
            regions = {key: regions[key] for key in index.lacking(np.array([*regions])).tolist()}
    pending = Pending(destination.folder())
    pending.fill(regions, pca, extract)
    return pending


def _catalogue_photos(accepted: Accepted, listings: Sequence[Listing]) -> list[CataloguePhoto]:
    entry = accepted.entry
    old = next(
        (each[entry.id] for each in listings if entry.id in each), Product(entry.id, entry.id, ())
    )
    said = replace(old, name=entry.name or old.name, fields={**old.fields, **entry.fields}).kinds
    return [CataloguePhoto(Region(photo.digest, photo.read), said) for photo in accepted.photos]


def _commit(
    destination: Destination,
    accepted: Sequence[Accepted],
    missing: Sequence[Product],
    progress: Progress,
) -> Catalogue:
    updates = map(Accepted.change, tracked(accepted, len(accepted), "Saving products", progress))
    with destination.opened() as catalogue:
        catalogue.apply(chain(updates, (Change(product.id, archived=True) for product in missing)))
    return catalogue


def _save_queries(
    catalogue: Catalogue, contents: Contents, staged: Staged, progress: Progress
) -> list[Skipped]:
    """Returns those that could not be saved."""
    unsaved = []
    for name, rows in contents.query_sets.items():
        for row in tracked(rows, len(rows), "Saving queries", progress):
            try:
                _save_query(catalogue, name, row, staged, verbatim=contents.verbatim)
            except RackmatchError as error:
                unsaved.append(Skipped(row.place, str(error)))
    return unsaved


def _save_query(
    catalogue: Catalogue, query_set: str, row: QueryRow, staged: Staged, *, verbatim: bool
) -> None:
    if isinstance(photo := staged[row.photo], str):
        raise RackmatchError(photo)
    if not (verbatim or row.product in catalogue.products or row.product in catalogue.archived):
        raise RackmatchError(f'The catalogue has no product "{row.product}".')
    query = catalogue.add_query(query_set, photo.read(row.name), row.product, row.box)
    if verbatim:
        catalogue.save_notes(
            query_set, replace(query, adjusted_box=row.adjusted_box, tags=row.tags)
        )

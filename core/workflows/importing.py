"""Bringing a source's products and queries into a catalogue, and indexing them."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from core.catalogue import Catalogue, Change, Product, Skipped, places
from core.catalogue.field_names import FieldNames
from core.catalogue.store import Outcome, outcomes
from core.collector import collector_paused
from core.detection.for_sale import CataloguePhoto, PhotoFeatures, Run, describe_photos
from core.errors import RackmatchError
from core.features import Region, cluster
from core.index.index import MAX_PHOTOS_TO_REFIT
from core.index.pending import Pending
from core.jobs import Progress, silent, tracked
from core.searching.engine import Engine
from core.sources import addresses, archives, changes, exports, recall
from core.sources.changes import Accepted, Plan
from core.sources.columns import ColumnMap
from core.sources.destinations import Chosen, Destination, NamedAfter
from core.sources.entries import Contents, QueryRow
from core.sources.remote import RemoteFeed
from core.sources.scratch import Scratch
from core.sources.source import Source, unwrapped
from core.sources.staging import Staged, stage
from core.workflows.galleries import place_galleries
from core.workflows.import_report import ImportReport

PathLike = str | os.PathLike[str]
Sync = bool | Callable[[Plan], bool]
"""Whether to archive what the source lacks. A function sees the plan, and may call it all off."""

BATCH_SIZE = 5000


@dataclass(frozen=True)
class ImportOptions:
    """As in `import_products`."""

    sync: Sync = False
    max_archive: int | None = None
    prefer_source: bool = False
    refresh_photos: bool = False


def import_products(
    source: PathLike,
    catalogue: Catalogue | PathLike | None = None,
    *,
    images: PathLike | None = None,
    ids: str | None = None,
    mapping: ColumnMap | None = None,
    sync: Sync = False,
    max_archive: int | None = None,
    prefer_source: bool = False,
    refresh_photos: bool = False,
    remember: bool = False,
    ray: str | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Adds or updates the products of a folder, zip, table or URL. A bad row is only reported.

    The catalogue is made if it is new. With none given, it is the one in RACKMATCH_CATALOGUE or one
    named after the source, and becomes the default; a given one does so only with `remember`.

    A sync archives at most `max_archive` products, by default a third. With `prefer_source`, a
    value that the source has changed replaces a person's. With `refresh_photos`, known photos are
    fetched again. With `ray`, the address of a Ray cluster, the features are extracted there.
    """
    if max_archive is not None and not sync:
        raise RackmatchError("--max-archive limits a sync. Pass --sync too, or leave it out.")
    is_url = isinstance(source, str) and addresses.is_url(source)
    origin = RemoteFeed(str(source)) if is_url else Path(source).expanduser().resolve()
    named = catalogue.folder if isinstance(catalogue, Catalogue) else catalogue
    named = named or places.configured()
    destination = Chosen(Path(named).expanduser().resolve()) if named else _named_after(origin)
    options = ImportOptions(sync, max_archive, prefer_source, refresh_photos)
    joined = nullcontext() if ray is None else cluster.connected(ray)
    with joined as workers, Scratch() as scratch:
        photos = Path(images).expanduser().resolve() if images else None
        opened, allows = _opened(origin, photos, scratch, progress)
        features_of = workers.features if workers else None
        contents = opened.read(ids, mapping)
        report = import_contents(contents, destination, allows, options, progress, features_of)
    if remember or catalogue is None:
        places.remember(report.catalogue)
    return report


def import_contents(
    contents: Contents,
    destination: Destination,
    allows: addresses.AddressRule,
    options: ImportOptions,
    progress: Progress,
    features_of: Run | None = None,
) -> ImportReport:
    """The products are written last, all at once. Their cached features let a new run resume."""
    existing = destination.existing()
    plan = changes.plan(contents, existing)
    missing = _confirmed(plan, options)
    rows = [row for rows in contents.query_sets.values() for row in rows]
    with Scratch() as scratch:
        known = (
            {} if existing is None or options.refresh_photos else recall.recalled(plan, existing)
        )
        known = {p: known[p] for p in known.keys() - {row.photo for row in rows}}
        due, photos = recall.due(known), chain(plan.photos, (row.photo for row in rows))
        wanted = dict.fromkeys(photo for photo in photos if photo not in known or photo in due)
        staged: Staged = {**known, **stage(wanted, scratch, allows, progress, due)}
        accepted, rejected = changes.accept(plan, staged, verbatim=contents.verbatim)
        skipped = [*contents.skipped, *rejected]
        if not accepted and (plan.entries or not (rows and plan.known)):
            raise _nothing_usable(skipped, has_queries=bool(rows))
        accepted = place_galleries(accepted, existing)
        news = _news(accepted, existing, options.prefer_source, progress)
        pending = _extract(news, staged, destination, features_of, progress)
        catalogue = _commit(destination, news, missing, progress)
        catalogue.save_photo_sources(recall.to_remember(staged), only=bool(options.sync and staged))
        unsaved = _save_queries(catalogue, contents, staged, progress)
    skipped += exports.restore_models(contents.models, catalogue)
    skipped += exports.restore_settings(contents.settings, catalogue)
    Engine.of(catalogue).update(progress)
    if pending:
        pending.discard()
    return ImportReport(
        catalogue.folder,
        products=len(accepted),
        photos=sum(len(each.photos) for each in accepted),
        queries=len(rows) - len(unsaved),
        archived=tuple(product.id for product in missing),
        skipped=skipped + unsaved,
        changed=sum(each.new != each.old for each in news),
        hidden=sum(each.entry.selling == "hidden" for each in accepted),
        clashes=[clash for each in news for clash in each.clashes],
    )


def _named_after(origin: Path | RemoteFeed) -> Destination:
    if isinstance(origin, RemoteFeed):
        return NamedAfter(origin.name, origin.identity)
    return NamedAfter(origin.name if origin.is_dir() else origin.stem, str(origin))


def _opened(
    origin: Path | RemoteFeed, images: Path | None, scratch: Path, progress: Progress
) -> tuple[Source, addresses.AddressRule]:
    """With the rule on where its photos may be fetched from."""
    allows: addresses.AddressRule = addresses.anywhere
    if isinstance(origin, RemoteFeed):
        progress("Downloading the feed", 0, 0)
        path, allows = origin.fetch(scratch)
        source = Source(path, images, [images or scratch], origin.base)
    else:
        path, source = origin, Source(origin, images)
    if path.suffix.lower() == ".zip" and path.is_file():
        folder = scratch / places.file_name(path.stem)
        folder.mkdir()
        archives.unpack(path, folder, progress)
        source = Source(unwrapped(folder), images, roots=[folder, images or folder])
    return source, allows


def _confirmed(plan: Plan, options: ImportOptions) -> Sequence[Product]:
    if not options.sync:
        return ()
    plan.check_sync(options.max_archive)
    if callable(options.sync) and not options.sync(plan):
        raise RackmatchError("The sync was not confirmed, and nothing was changed.")
    return plan.missing


@collector_paused()
def _news(
    accepted: Sequence[Accepted], catalogue: Catalogue | None, overrule: bool, progress: Progress
) -> list[Outcome]:
    """What the entries would make of their products, but for those that bring nothing."""
    starts, news = range(0, len(accepted), BATCH_SIZE), []
    for start in tracked(starts, len(starts), "Comparing", progress if starts[1:] else silent):
        batch = (each.change(overrule=overrule) for each in accepted[start : start + BATCH_SIZE])
        with nullcontext() if catalogue is None else catalogue.reading() as db:
            for each in outcomes(db, batch, FieldNames(db)):
                has_files = not all(isinstance(photo, str) for photo in each.change.photos)
                if each.new != each.old or each.clashes or has_files:
                    news.append(each)
    return news


def _nothing_usable(skipped: Sequence[Skipped], *, has_queries: bool) -> RackmatchError:
    if has_queries and not skipped:
        return RackmatchError(
            "The source holds only queries. Import it into the catalogue that has their products."
        )
    reasons = "".join(f"\n  {each.source}: {each.reason}" for each in skipped[:5])
    more = f"\n  and {len(skipped) - 5:,} more" * (len(skipped) > 5)
    return RackmatchError(f"The source holds no product with a usable photo.{reasons}{more}")


def _extract(
    news: Iterable[Outcome],
    staged: Staged,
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
    files = {each.digest: each for each in staged.values() if not isinstance(each, str)}
    regions = {
        photo.key: photo
        for each in news
        for digest, kinds in _to_index(each)
        if digest in files and (photo := CataloguePhoto(Region(digest, files[digest].read), kinds))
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


def _to_index(outcome: Outcome) -> list[tuple[str, int]]:
    """The photos that the change puts on sale, or whose product it makes another kind."""
    old, new, now = outcome.old, outcome.new, time.time()
    if new.archived or not outcome.change.photos:
        return []
    kinds = new.at(now).kinds
    indexed = old.photos if old and not old.archived and old.at(now).kinds == kinds else ()
    return [(digest, kinds) for digest in new.photos if digest not in indexed]


def _commit(
    destination: Destination,
    news: Sequence[Outcome],
    missing: Sequence[Product],
    progress: Progress,
) -> Catalogue:
    updates = (each.change for each in tracked(news, len(news), "Saving products", progress))
    with destination.opened() as catalogue:
        catalogue.apply(chain(updates, (Change(product.id, selling="gone") for product in missing)))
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

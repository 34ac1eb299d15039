"""The main job: from a photo to the ranked products."""

import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from core.catalogue.listing import Listing, Where
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.features.extraction import Region
from core.jobs import Progress, silent
from core.photos.photo import BoxLike, PhotoLike, read_photo
from core.retrieval.fitted import fitted
from core.retrieval.method import Method
from core.retrieval.registry import DEFAULT_METHOD, make_method
from core.retrieval.results import Hit, Results
from core.sources.query_tables import read_queries
from core.threads import single_blas_thread


def search(
    catalogue: Catalogue,
    photo: PhotoLike,
    box: BoxLike | None = None,
    *,
    method: str = DEFAULT_METHOD,
    top: int = 10,
    where: Where | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> Results:
    """Ranks the products that pass `where` by their likeness to the garment in `box`.

    `box` is (left, top, right, bottom) in pixels of the upright photo. Nothing of the photo is
    written to disk.
    """
    if top < 1:
        raise RackmatchError(f"Cannot show the top {top} results. Ask for 1 or more.")
    photo = read_photo(photo)
    box = None if box is None else photo.region(box)
    unfitted = make_method(method, settings)
    region = Region.of(photo, box if unfitted.uses_box else None)
    while True:
        products = catalogue.products
        try:
            allowed = products.matching(where) if products else np.zeros(0, bool)
            ready = fitted(unfitted, catalogue, products, progress)
            ready.query_extractor.load(progress)
            return _rank(ready, products, region, allowed, top)
        except RackmatchError:
            # A product that was removed under the search takes its photos with it.
            if catalogue.products is products:
                raise


def search_files(
    catalogue: Catalogue,
    sources: Iterable[Path],
    box: BoxLike | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Iterator[tuple[str, Results | str]]:
    """Each query's name and results, in order; for a bad photo or box, the reason instead.

    A source is a photo, a folder or a table. `box` serves the queries that have none of their own.
    """
    for row in [row for source in sources for row in read_queries(source)]:
        try:
            photo = read_photo(row.path)
            photo.check()
            region = (row.box or box) and photo.region(row.box or box)
        except RackmatchError as error:
            yield row.name, ": ".join(filter(None, [row.place, str(error)]))
        else:
            yield row.name, search(catalogue, photo, region or None, progress=progress, **options)


def get_ready(catalogue: Catalogue, method: Method, progress: Progress = silent) -> None:
    """Does ahead what the first search would have to."""
    fitted(method, catalogue, progress=progress).query_extractor.load(progress)


@single_blas_thread()
def _rank(
    method: Method, products: Listing, region: Region, allowed: np.ndarray, top: int
) -> Results:
    if not allowed.any():
        return Results((), region.box, 0.0, 0.0, {})
    start = time.perf_counter()
    (features,) = method.query_extractor.extract([region])
    extracted = time.perf_counter()
    scoring = method.score_top(features, allowed, top)
    best, listed = scoring.leaders(allowed, top), products.products
    hits = tuple(Hit(listed[i].id, float(scoring.scores[i]), listed[i], i) for i in best.tolist())
    ranked = time.perf_counter()
    return Results(hits, region.box, extracted - start, ranked - extracted, scoring.evidence)

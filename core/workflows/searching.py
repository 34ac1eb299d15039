"""The main job: from a photo, or from words, to the ranked products."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from core.cache import Arrays
from core.catalogue.listing import Listing, Where
from core.catalogue.store import Catalogue
from core.detection.vocabulary import APPAREL, Vocabulary
from core.errors import RackmatchError
from core.features import words
from core.features.extraction import Region
from core.jobs import Progress, silent
from core.photos.photo import BoxLike, PhotoLike, read_photo
from core.retrieval import framing
from core.retrieval.fitted import fitted
from core.retrieval.method import Method
from core.retrieval.pooled import Pooled
from core.retrieval.registry import DEFAULT_METHOD, make_method
from core.retrieval.results import Hit, Results
from core.sources.query_tables import checked_queries
from core.threads import single_blas_thread


def search(
    catalogue: Catalogue,
    photo: PhotoLike | None = None,
    box: BoxLike | None = None,
    *,
    text: str | None = None,
    method: str = DEFAULT_METHOD,
    top: int = 10,
    where: Where | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> Results:
    """Ranks the products that pass `where` by their likeness to the garment, the words, or both.

    `box` is (left, top, right, bottom) in pixels of the upright photo; without one, the garment is
    found. Nothing of the photo or the words is written to disk.
    """
    if top < 1:
        raise RackmatchError(f"Cannot show the top {top} results. Ask for 1 or more.")
    unfitted, text = make_method(method, settings), words.checked(text or "")
    if text and not isinstance(unfitted, Pooled):
        raise RackmatchError(f"{unfitted.title} cannot search by words. Use match or pooled.")
    if photo is not None:
        photo = read_photo(photo)
        box = None if box is None else photo.region(box)
        region = Region.of(photo, box if unfitted.uses_box else None)
    elif text and box is None:
        unfitted, region = Pooled(), None
    else:
        raise RackmatchError("Give a photo to search with, or words and no box.")
    while True:
        products = catalogue.products
        try:
            allowed = products.matching(where) if products else np.zeros(0, bool)
            ready = fitted(unfitted, catalogue, products, progress)
            if region:
                ready.query_extractor.load(progress)
            asked = {"words": words.embed_one(text, progress)} if text else {}
            return _rank(ready, products, region, asked, allowed, top)
        except RackmatchError:
            # A product that was removed under the search takes its photos with it.
            if catalogue.products is products:
                raise


def search_outfit(catalogue: Catalogue, photo: PhotoLike, **options: Any) -> list[Results]:
    """One search for each garment found in the photo. Each names its own in `garments`."""
    photo = read_photo(photo)
    first = search(catalogue, photo, **options)
    if len(first.garments) < 2:
        return [first]
    return [
        replace(
            first if garment.box == first.box else search(catalogue, photo, garment.box, **options),
            garments=(garment,),
        )
        for garment in first.garments
    ]


def search_files(
    catalogue: Catalogue,
    sources: Iterable[Path],
    box: BoxLike | None = None,
    progress: Progress = silent,
    *,
    outfit: bool = False,
    **options: Any,
) -> Iterator[tuple[str, Results | str]]:
    """Each query's name and results, in order; for a bad photo or box, the reason instead.

    A source is a photo, a folder or a table. `box` serves the queries that have none of their own.
    With `outfit`, a query without a box gives results for each of its garments.
    """
    for name, query in checked_queries(sources, box):
        if isinstance(query, str):
            yield name, query
            continue
        photo, region = query
        if outfit and not region:
            found = search_outfit(catalogue, photo, progress=progress, **options)
        else:
            found = [search(catalogue, photo, region, progress=progress, **options)]
        yield from ((name, results) for results in found)


def finder_words(catalogue: Catalogue, typed: str | None = None) -> str:
    """What the finder looks for in this catalogue, once set to `typed`. Empty means apparel."""
    if typed is not None:
        vocabulary = Vocabulary.parse(typed.strip() or APPAREL)
        vocabulary.prepare()
        catalogue.save_setting(framing.WORDS_SETTING, typed.strip() and str(vocabulary))
    return str(framing.vocabulary_of(catalogue))


def get_ready(catalogue: Catalogue, method: Method, progress: Progress = silent) -> None:
    """Does ahead what the first search would have to."""
    fitted(method, catalogue, progress=progress).query_extractor.load(progress)


def get_ready_for_words(catalogue: Catalogue, progress: Progress = silent) -> None:
    """Does ahead what the first search by words, or with the finder's own, would have to."""
    words.embed_one("a dress", progress)
    framing.vocabulary_of(catalogue).prepare()


@single_blas_thread()
def _rank(
    method: Method,
    products: Listing,
    region: Region | None,
    asked: Arrays,
    allowed: np.ndarray,
    top: int,
) -> Results:
    if not allowed.any():
        return Results((), region.box if region else None, 0.0, 0.0, {}, confidence=0)
    start, read = time.perf_counter(), framing.Reader()
    if region:
        found = framing.answer(method, region, allowed, read, top, asked)
    else:
        found = framing.Answer(method.score_top(asked, allowed, top))
    scoring, listed = found.scoring, products.products
    best = scoring.leaders(allowed, top).tolist()
    hits = tuple(Hit(listed[i].id, float(scoring.scores[i]), listed[i], i) for i in best)
    ranking = time.perf_counter() - start - read.seconds
    return Results(
        hits, found.box, read.seconds, ranking, scoring.evidence, found.garments, scoring.confidence
    )

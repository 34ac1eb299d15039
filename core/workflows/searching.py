"""The main job: from a photo, or from words, to the ranked products."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.catalogue import Catalogue, Listing
from core.detection import choice
from core.detection.garment import Garment
from core.detection.vocabulary import APPAREL, FinderVocabulary
from core.errors import RackmatchError
from core.explain.why import Why, explain_hit
from core.features import QUERY, AppearanceFeatures, Region, words
from core.filters import Where, conditions
from core.jobs import Progress, silent
from core.kinds import kinds_in
from core.methods.method import Method
from core.methods.pooled import Pooled
from core.methods.registry import DEFAULT_METHOD, make_method
from core.methods.results import Hit, Results, check_page
from core.photos import Box, BoxLike, PhotoLike, read_photo
from core.searching.engine import WORDS_SETTING, Engine
from core.searching.pipeline import Pipeline
from core.threads import single_blas_thread


@dataclass(frozen=True)
class _Request:
    text: str | None
    method: str
    top: int
    offset: int
    where: Where | None
    facets: Sequence[str]
    settings: Mapping[str, Any] | None
    progress: Progress


def search(
    catalogue: Catalogue,
    photo: PhotoLike | None = None,
    box: BoxLike | Garment | None = None,
    *,
    text: str | None = None,
    method: str = DEFAULT_METHOD,
    top: int = 10,
    offset: int = 0,
    where: Where | None = None,
    facets: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> Results:
    """Ranks the products that pass `where` by their likeness to the garment, the words, or both.

    `box` is (left, top, right, bottom) in pixels of the upright photo, or one of its `garments`.
    Without one, the garment is found. The first `offset` hits are left out, and the values of the
    fields in `facets` are counted. Nothing of the photo or the words is written to disk.
    """
    request = _Request(text, method, top, offset, where, facets, settings, progress)
    return _searched(catalogue, photo, box, request, outfit=False)[0]


def search_outfit(
    catalogue: Catalogue,
    photo: PhotoLike,
    box: BoxLike | None = None,
    *,
    text: str | None = None,
    method: str = DEFAULT_METHOD,
    top: int = 10,
    offset: int = 0,
    where: Where | None = None,
    facets: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> list[Results]:
    """One search for each garment found in the photo. Each names its own in `garments`.

    With a `box`, there is only the search for that.
    """
    request = _Request(text, method, top, offset, where, facets, settings, progress)
    return _searched(catalogue, photo, box, request, outfit=True)


def detect(photo: PhotoLike, *, progress: Progress = silent) -> list[Garment]:
    """What is worn in the photo, the most prominent first. Nothing of it is written to disk."""
    photo = read_photo(photo)
    QUERY.load(progress)

    def describe(box: Box | None) -> AppearanceFeatures:
        return QUERY.extract([Region.of(photo, box)])[0]

    with single_blas_thread():
        return choice.detect(describe(None), FinderVocabulary.parse(APPAREL), describe)


def _searched(
    catalogue: Catalogue,
    photo: PhotoLike | None,
    box: BoxLike | Garment | None,
    request: _Request,
    *,
    outfit: bool,
) -> list[Results]:
    check_page(request.top, request.offset)
    unfitted, text = (
        make_method(request.method, request.settings),
        words.checked(request.text or ""),
    )
    if text and not isinstance(unfitted, Pooled):
        raise RackmatchError(f"{unfitted.title} cannot search by words. Use match or pooled.")
    # A noun elsewhere, as in "without the belt", is not what is asked for.
    kinds = kinds_in(text) if text.casefold().startswith("as a") else 0
    garment, box = (box, box.box) if isinstance(box, Garment) else (None, box)
    if photo is not None:
        photo = read_photo(photo)
        box = None if box is None else photo.region(box)
        region = Region.of(photo, box if unfitted.uses_box else None)
    elif text and box is None:
        unfitted, region = Pooled(), None
    else:
        raise RackmatchError("Give a photo to search with, or words and no box.")
    engine, where, progress = Engine.of(catalogue), conditions(request.where), request.progress

    def run(products: Listing) -> list[Results]:
        allowed = products.matching(where) if products else np.zeros(0, bool)
        ready = engine.fitted(unfitted, products, progress)
        top = min(request.offset + request.top, len(products))
        pipeline = Pipeline(engine, ready, allowed, top, None, kinds, garment, listing=products)
        if region is None:
            return [pipeline.by_words(text, progress)]
        pipeline.words = words.embed_one(text, progress) if text else None
        ready.query_extractor.load(progress)
        return pipeline.outfit(region) if outfit else [pipeline.results(region)]

    while True:
        products = catalogue.products
        try:
            searches = run(products)
        except RackmatchError:
            # A product that was removed under the search takes its photos with it.
            if catalogue.products is products:
                raise
        else:
            facets = products.facets(request.facets, where, searches[0].fitting)
            return [each.page(request.offset, facets) for each in searches]


def why(catalogue: Catalogue, results: Results, hit: Hit) -> Why | None:
    """None unless `match` compared this product's patches with a photo's."""
    return explain_hit(catalogue, results, hit)


def finder_words(catalogue: Catalogue, typed: str | None = None) -> str:
    """What the finder looks for in this catalogue, once set to `typed`. Empty means apparel."""
    if typed is not None:
        vocabulary = FinderVocabulary.parse(typed.strip() or APPAREL)
        vocabulary.prepare()
        catalogue.save_setting(WORDS_SETTING, typed.strip() and str(vocabulary))
    return str(Engine.of(catalogue).vocabulary)


def get_ready(catalogue: Catalogue, method: Method, progress: Progress = silent) -> None:
    """Does ahead what the first search would have to."""
    Engine.of(catalogue).fitted(method, progress=progress).query_extractor.load(progress)

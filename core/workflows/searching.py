"""The main job: from a photo, or from words, to the ranked products."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from core.catalogue import Catalogue
from core.detection.vocabulary import APPAREL, FinderVocabulary
from core.errors import RackmatchError
from core.explain.why import Why, explain_hit
from core.features import Region, words
from core.filters import Where
from core.jobs import Progress, silent
from core.methods.method import Method
from core.methods.pooled import Pooled
from core.methods.registry import DEFAULT_METHOD, make_method
from core.methods.results import Hit, Results, check_top
from core.photos import BoxLike, PhotoLike, read_photo
from core.searching.engine import WORDS_SETTING, Engine
from core.searching.pipeline import Pipeline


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
    check_top(top)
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
    engine = Engine.of(catalogue)
    while True:
        products = catalogue.products
        try:
            allowed = products.matching(where) if products else np.zeros(0, bool)
            ready = engine.fitted(unfitted, products, progress)
            if region:
                ready.query_extractor.load(progress)
            vector = words.embed_one(text, progress) if text else None
            return Pipeline(engine, ready, allowed, top, vector).results(region)
        except RackmatchError:
            # A product that was removed under the search takes its photos with it.
            if catalogue.products is products:
                raise


def search_outfit(
    catalogue: Catalogue, photo: PhotoLike, box: BoxLike | None = None, **options: Any
) -> list[Results]:
    """One search for each garment found in the photo. Each names its own in `garments`.

    With a `box`, there is only the search for that.
    """
    photo = read_photo(photo)
    first = search(catalogue, photo, box, **options)
    if len(first.garments) < 2:
        return [first]
    return [
        replace(
            first if garment.box == first.box else search(catalogue, photo, garment.box, **options),
            garments=(garment,),
        )
        for garment in first.garments
    ]


def why(catalogue: Catalogue, results: Results, hit: Hit) -> Why | None:
    """None unless `match` compared this product's patches with a photo's."""
    engine = Engine.of(catalogue)
    return explain_hit(engine.index, engine.vocabulary, results, hit)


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

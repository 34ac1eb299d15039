"""Going over a catalogue: its doubtful and missing labels, and its near-duplicate listings."""

import numpy as np

from core import cache
from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.features import PRODUCT
from core.jobs import Progress, silent
from core.labelling import duplicates, review
from core.labelling.duplicates import ClosePairs, Duplicate
from core.labelling.labellers import Labeller
from core.labelling.review import Suggestion
from core.searching.engine import Engine
from core.vectors import unit


def suggest(
    catalogue: Catalogue, labeller: Labeller, field: str | None = None, progress: Progress = silent
) -> list[Suggestion]:
    """Likely mistakes and missing labels, in one field or field by field. Nothing is changed."""
    known = review.field_heads(labeller.heads)
    if field is not None and field not in known:
        raise RackmatchError(f'The model has no field "{field}". Its fields: {", ".join(known)}.')
    if not (products := catalogue.products):
        return []
    predictions = labeller.predict_products(products, progress)
    return [
        suggestion
        for name in ([field] if field else known)
        for suggestion in review.suggestions(catalogue, products, labeller.heads, predictions, name)
    ]


def near_duplicates(catalogue: Catalogue, progress: Progress = silent) -> list[Duplicate]:
    """Each product with its nearest, where the two are close. The closest come first."""
    if not (products := catalogue.products):
        return []

    def compare() -> ClosePairs:
        vectors = Engine.of(catalogue).main_photos(products, progress).pooled(np.s_[:])
        return duplicates.close_pairs(unit(vectors), progress=progress)

    key = f"duplicates/{PRODUCT.identity}/{duplicates.MIN_COSINE}/{products.identity}"
    close, listed = cache.cached(key, ClosePairs, compare), products.products
    found = zip(close.pairs.tolist(), close.cosines.tolist(), strict=True)
    pairs = (Duplicate(listed[a], listed[b], cosine) for (a, b), cosine in found)
    return duplicates.still_open(catalogue, pairs)

"""Going over a catalogue: its doubtful and missing labels, and its near-duplicate listings."""

from core import cache
from core.cache import Arrays
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.features.appearance import PRODUCT
from core.jobs import Progress, silent
from core.labelling import duplicates, review
from core.labelling.duplicates import Duplicate
from core.labelling.labellers import Labeller, Pretrained
from core.labelling.review import Suggestion
from core.labelling.tags import Vocabulary


def suggest(
    catalogue: Catalogue, labeller: Labeller, field: str | None = None, progress: Progress = silent
) -> list[Suggestion]:
    """Likely mistakes and missing labels, in one field or field by field. Nothing is changed."""
    known = review.field_heads(labeller.heads)
    if field is not None and field not in known:
        raise RackmatchError(f'The model has no field "{field}". Its fields: {", ".join(known)}.')
    if not (products := catalogue.products):
        return []
    reading = labeller.read_products(catalogue, products, progress)
    return [
        suggestion
        for name in ([field] if field else known)
        for suggestion in review.suggestions(catalogue, products, labeller.heads, reading, name)
    ]


def near_duplicates(catalogue: Catalogue, progress: Progress = silent) -> list[Duplicate]:
    """Each product with its nearest, where the two are close. The closest come first."""
    if not (products := catalogue.products):
        return []

    def compare() -> Arrays:
        reading = Pretrained(Vocabulary()).read_products(catalogue, products, progress)
        pairs, cosines = duplicates.close_pairs(reading.embeddings, progress=progress)
        return {"pairs": pairs, "cosines": cosines}

    key = f"duplicates/{PRODUCT.identity}/{duplicates.LEAST_COSINE}/{products.identity}"
    close, listed = cache.cached(key, compare), products.products
    found = zip(close["pairs"].tolist(), close["cosines"].tolist(), strict=True)
    pairs = (Duplicate(listed[a], listed[b], cosine) for (a, b), cosine in found)
    return duplicates.still_open(catalogue, pairs)

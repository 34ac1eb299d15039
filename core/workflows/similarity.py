"""Finding the products that are most like a product or a photo."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.filters import Where
from core.jobs import Progress, silent
from core.labelling import model as models
from core.labelling.heads import label_fields, label_of
from core.labelling.labellers import labeller_of
from core.labelling.recipes import DEFAULT_MODEL, PRETRAINED
from core.labelling.results import Similar
from core.methods.results import check_page, top_hits
from core.photos import PhotoLike, read_photo


def similar(
    catalogue: Catalogue,
    photo: PhotoLike | None = None,
    *,
    product: str | None = None,
    model: str | None = None,
    top: int = 10,
    offset: int = 0,
    where: Where | None = None,
    facets: Sequence[str] = (),
    progress: Progress = silent,
) -> Similar:
    """Ranks the products that pass `where` by cosine to a photo, or to one of the products.

    The default model is the heads once they are trained, and SigLIP alone until then. Stored labels
    play no part in the ranking. Nothing of the photo is written to disk.
    """
    if (photo is None) == (product is None):
        raise RackmatchError("Similar products need either a photo or a product, and not both.")
    check_page(top, offset)
    if model is None:
        model = DEFAULT_MODEL if DEFAULT_MODEL in models.trained(catalogue) else PRETRAINED
    products, embedder = catalogue.products, labeller_of(catalogue, model)
    own = None if product is None else products[str(product)]
    outside = None if photo is None else read_photo(photo)
    if not products:
        return Similar((), embedder.name, {})
    allowed = products.matching(where)
    neighbours = embedder.neighbours(products, progress)
    if own is not None:
        (query,) = neighbours.pooled(place := np.array([products.positions[own.id]]))
        allowed[place] = False
        fields = [h.fields for h in embedder.heads] or [(f,) for f in label_fields(products)]
        labels = {each: label_of(own, each) for each in fields}
    elif outside is not None:
        embedder.load(progress)
        predicted = embedder.predict_photo(outside)
        query, chosen = predicted.embeddings[0], predicted.classes[0]
        labels = {h.fields: h.classes[i] for h, i in zip(embedder.heads, chosen, strict=True)}
    top = min(offset + top, len(products))
    hits = top_hits(products, np.minimum(neighbours.scores(query, allowed, top), 1), allowed, top)
    found = Similar(hits, embedder.name, labels, total=int(np.count_nonzero(allowed)))
    return found.page(offset, products.facets(facets, where, allowed))


def side_by_side(
    catalogue: Catalogue, photo: PhotoLike | None, progress: Progress, **options: Any
) -> list[Similar]:
    """Under every trained model and SigLIP alone, all held to the first one's labels."""
    found = [
        similar(catalogue, photo, model=model, progress=progress, **options)
        for model in [*models.trained(catalogue), PRETRAINED]
    ]
    return [replace(each, labels=found[0].labels) for each in found]

"""Finding the products that are most like a product or a photo."""

from dataclasses import replace

import numpy as np

from core.catalogue.listing import Where
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.jobs import Progress, silent
from core.labelling import model as models
from core.labelling.heads import label_fields, label_of
from core.labelling.labellers import Labeller, Pretrained, Trained
from core.labelling.neighbours import nearest
from core.labelling.recipes import DEFAULT_MODEL, PRETRAINED
from core.labelling.results import Neighbour, Similar
from core.labelling.tags import Vocabulary
from core.photos.photo import PhotoLike, read_photo


def embedder_for(catalogue: Catalogue, model: str | None = None) -> Labeller:
    """By default the heads once they are trained, and SigLIP alone until then."""
    if model is None:
        model = DEFAULT_MODEL if DEFAULT_MODEL in models.trained(catalogue) else PRETRAINED
    if model == PRETRAINED:
        return Pretrained(Vocabulary())
    return Trained(models.load(catalogue, model))


def similar(
    catalogue: Catalogue,
    photo: PhotoLike | None = None,
    *,
    product: str | None = None,
    model: str | None = None,
    top: int = 10,
    where: Where | None = None,
    progress: Progress = silent,
) -> Similar:
    """Ranks the products that pass `where` by cosine to a photo, or to one of the products.

    Stored labels play no part in the ranking. Nothing of the photo is written to disk.
    """
    if (photo is None) == (product is None):
        raise RackmatchError("Similar products need either a photo or a product, and not both.")
    if top < 1:
        raise RackmatchError(f"Cannot show the top {top} results. Ask for 1 or more.")
    products, embedder = catalogue.products, embedder_for(catalogue, model)
    own = None if product is None else products[str(product)]
    outside = None if photo is None else read_photo(photo)
    if not products:
        return Similar(embedder.name, (), {})
    allowed = products.matching(where).copy()
    embeddings = embedder.read_products(catalogue, products, progress).embeddings
    if own is not None:
        query = embeddings[place := products.positions[own.id]]
        allowed[place] = False
        fields = [h.fields for h in embedder.heads] or [(f,) for f in label_fields(products)]
        labels = {each: label_of(own, each) for each in fields}
    elif outside is not None:
        embedder.load(progress)
        reading = embedder.read_photo(outside)
        query, chosen = reading.embeddings[0], reading.classes[0]
        labels = {h.fields: h.classes[i] for h, i in zip(embedder.heads, chosen, strict=True)}
    cosines = np.where(allowed, embeddings @ query, -np.inf)
    best = [
        (products.products[i], cosines[i]) for i in nearest(cosines, top).tolist() if allowed[i]
    ]
    neighbours = (Neighbour(each.id, min(float(cosine), 1.0), each) for each, cosine in best)
    return Similar(embedder.name, tuple(neighbours), labels)


def side_by_side(
    catalogue: Catalogue, photo: PhotoLike | None, product: str | None, top: int, progress: Progress
) -> list[Similar]:
    """Under every trained model and SigLIP alone, all held to the first one's labels."""
    found = [
        similar(catalogue, photo, product=product, model=model, top=top, progress=progress)
        for model in [*models.trained(catalogue), PRETRAINED]
    ]
    return [replace(each, labels=found[0].labels) for each in found]

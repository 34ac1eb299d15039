"""One interface over the trained models and over SigLIP alone, for labels and for embeddings."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from core import cache
from core.catalogue import Catalogue, Listing
from core.features import PRODUCT, layers
from core.index.view import ExactSearch, IndexView
from core.jobs import Progress, silent
from core.labelling import model as models
from core.labelling import tags
from core.labelling.heads import Head
from core.labelling.model import LabelModel
from core.labelling.predictor import Predictions, stored_inputs
from core.labelling.recipes import PRETRAINED
from core.labelling.results import Label, Labels
from core.photos import Photo
from core.searching.engine import Engine
from core.threads import single_blas_thread
from core.vectors import unit


@dataclass(frozen=True)
class Labeller(ABC):
    engine: Engine
    name: str
    heads: tuple[Head, ...]

    @abstractmethod
    def load(self, progress: Progress = silent) -> None:
        """Does ahead what the first photo would have to."""

    @abstractmethod
    def predict_photo(self, photo: Photo) -> Predictions:
        """Nothing of the photo is written to disk."""

    @abstractmethod
    def neighbours(self, products: Listing, progress: Progress) -> IndexView | ExactSearch:
        """The products' main photos, in this labeller's embedding."""

    @abstractmethod
    def _predict(self, products: Listing, progress: Progress) -> Predictions: ...

    def predict_products(self, products: Listing, progress: Progress = silent) -> Predictions:
        """Each product's main photo. It stays in memory until the photos change."""
        predict = partial(self._predict, products, progress)
        return self.engine.models.get((self.name, self.heads), (self, products.identity), predict)

    def label(self, photo: Photo) -> Labels:
        found = self.predict_photo(photo)
        chosen = zip(self.heads, found.classes[0], found.confidence[0].tolist(), strict=True)
        return Labels(self.name, {head.name: Label(head.titles[i], p) for head, i, p in chosen})


@dataclass(frozen=True)
class Trained(Labeller):
    model: LabelModel

    def load(self, progress: Progress = silent) -> None:
        if self.model.predictor.preprocessing is None:
            PRODUCT.load(progress)

    @single_blas_thread()
    def predict_photo(self, photo: Photo) -> Predictions:
        return self.model.predictor(self.model.predictor.inputs([photo]))

    def neighbours(self, products: Listing, progress: Progress) -> ExactSearch:
        return ExactSearch(self.predict_products(products, progress).embeddings)

    def _predict(self, products: Listing, progress: Progress) -> Predictions:
        """Training has run the photos that it knew. Only those added since are run now."""
        rows, predictor = self.model.rows, self.model.predictor
        digests = [product.photos[0] for product in products]
        added = sorted(set(digests) - rows.places.keys())
        parts = [Predictions(rows.predicted, rows.confidence, rows.embeddings)]
        if added:
            model = hashlib.sha256(predictor.weights.heads_kernel.tobytes()).hexdigest()
            inputs = stored_inputs(self.engine.catalogue, added, predictor.preprocessing, progress)
            for digest, row in zip(added, inputs, strict=True):
                key = f"labels/{model}/{digest}"
                parts.append(cache.cached(key, Predictions, partial(predictor, row[None])))
        places = rows.places | {digest: len(rows.digests) + i for i, digest in enumerate(added)}
        whole = Predictions.joined(parts) if added else parts[0]
        return whole.at([places[digest] for digest in digests])


@dataclass(frozen=True)
class Pretrained(Labeller):
    """SigLIP alone: its pooled vector is the embedding, and the nearest words are the labels."""

    def load(self, progress: Progress = silent) -> None:
        tags.vectors(self.heads, progress)
        PRODUCT.load(progress)

    def predict_photo(self, photo: Photo) -> Predictions:
        return tags.predict(self.heads, unit(layers.of_photos([photo])[:, : layers.POOLED]))

    def neighbours(self, products: Listing, progress: Progress) -> IndexView:
        return self.engine.main_photos(products, progress)

    def _predict(self, products: Listing, progress: Progress) -> Predictions:
        pooled = self.neighbours(products, progress).pooled(np.s_[:])
        return tags.predict(self.heads, pooled, progress)


def labeller_of(catalogue: Catalogue, name: str, tag_heads: tuple[Head, ...] = ()) -> Labeller:
    if name == PRETRAINED:
        return Pretrained(Engine.of(catalogue), name, tag_heads)
    model = models.load(catalogue, name)
    return Trained(Engine.of(catalogue), name, model.heads, model)

"""A trained network with its decoder: from photos to labels and embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.catalogue import Catalogue
from core.features import layers
from core.jobs import Progress, tracked
from core.labelling.agreement import Decoder
from core.labelling.preprocessing import Preprocessing
from core.networks.architectures import ARCHITECTURES, Parameters
from core.photos import Photo
from core.vectors import unit

# How much the predicted labels count in the default embedding, against 1 for the look.
LABEL_WEIGHT = 1.5


@dataclass(frozen=True)
class Predictions:
    """For n photos: (n, heads) classes and confidences, and unit embeddings."""

    classes: np.ndarray
    confidence: np.ndarray
    embeddings: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def at(self, rows: Sequence[int]) -> "Predictions":
        embeddings = self.embeddings[rows].astype(np.float32, copy=False)
        return Predictions(self.classes[rows], self.confidence[rows], embeddings)


@dataclass(frozen=True)
class Predictor:
    """`centre` is the mean of the training photos' embeddings."""

    name: str
    preprocessing: Preprocessing | None
    weights: Parameters
    centre: np.ndarray
    decoder: Decoder

    def inputs(self, photos: Sequence[Photo]) -> np.ndarray:
        if self.preprocessing is None:
            return layers.of_photos(photos)
        return np.stack([self.preprocessing.pixels(photo) for photo in photos])

    def __call__(self, inputs: np.ndarray) -> Predictions:
        hidden = ARCHITECTURES[self.name].activations(self.weights, inputs)[-1]
        return self.read(hidden, inputs)

    def read(self, hidden: np.ndarray, inputs: np.ndarray) -> Predictions:
        """The same, where the last layer's output is known."""
        decision = self.decoder(self.weights.logits(hidden))
        if self.preprocessing is not None:
            return Predictions(decision.classes, decision.confidence, unit(hidden - self.centre))
        # A field of many classes says more about a product than a field of few.
        shares = unit(np.log(self.decoder.sizes)) * LABEL_WEIGHT
        labels = [unit(p) * share for p, share in zip(decision.probabilities, shares, strict=True)]
        look = unit(inputs[:, : layers.POOLED] - self.centre)
        return Predictions(decision.classes, decision.confidence, unit(np.hstack([look, *labels])))


def stored_inputs(
    catalogue: Catalogue,
    digests: Sequence[str],
    preprocessing: Preprocessing | None,
    progress: Progress,
) -> Iterator[np.ndarray]:
    """A network's input for each of these sorted hashes."""
    if preprocessing is None:
        return layers.of_stored(catalogue, digests, progress)
    pixels = (preprocessing.pixels(catalogue.photo(digest)) for digest in digests)
    return tracked(pixels, len(digests), "Preparing photos", progress)

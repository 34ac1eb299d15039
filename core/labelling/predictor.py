"""A trained network with its decoder: from photos to labels and embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.catalogue.store import Catalogue
from core.features import layers
from core.jobs import Progress, tracked
from core.labelling.agreement import Decision, Decoder
from core.labelling.preprocessing import Preprocessing
from core.networks import stacks
from core.photos.photo import Photo
from core.vectors import unit

# How much the predicted labels count in the default embedding, against 1 for the look.
LABEL_WEIGHT = 1.5


@dataclass(frozen=True)
class Predictor:
    """`weights` also holds `centre`, the mean of the training photos' embeddings."""

    name: str
    preprocessing: Preprocessing | None
    weights: Arrays
    decoder: Decoder

    def inputs(self, photos: Sequence[Photo]) -> np.ndarray:
        if self.preprocessing is None:
            return layers.of_photos(photos)
        return np.stack([self.preprocessing.pixels(photo) for photo in photos])

    def __call__(self, inputs: np.ndarray) -> tuple[Decision, np.ndarray]:
        """The labels, and unit embeddings."""
        hidden = stacks.activations(stacks.STACKS[self.name], self.weights, inputs)[-1]
        return self.read(hidden, inputs)

    def read(self, hidden: np.ndarray, inputs: np.ndarray) -> tuple[Decision, np.ndarray]:
        """The same, where the last layer's output is known."""
        decision = self.decoder(stacks.logits(self.weights, hidden))
        if self.preprocessing is not None:
            return decision, unit(hidden - self.weights["centre"])
        # A field of many classes says more about a product than a field of few.
        shares = unit(np.log(self.decoder.sizes)) * LABEL_WEIGHT
        labels = [unit(p) * share for p, share in zip(decision.probabilities, shares, strict=True)]
        look = unit(inputs[:, : layers.POOLED] - self.weights["centre"])
        return decision, unit(np.concatenate([look, *labels], axis=1))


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

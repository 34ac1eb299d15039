"""One interface over the trained models and over SigLIP alone, for labels and for embeddings."""

import hashlib
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import cache
from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.features import layers
from core.features.appearance import PRODUCT
from core.jobs import Progress, silent
from core.labelling.agreement import Decision
from core.labelling.heads import Head
from core.labelling.model import LabelModel
from core.labelling.predictor import stored_inputs
from core.labelling.recipes import PRETRAINED
from core.labelling.tags import Vocabulary
from core.photos.photo import Photo
from core.threads import single_blas_thread
from core.vectors import unit

READINGS_KEPT = 6


@dataclass(frozen=True)
class Reading:
    """A labeller's view of n photos: (n, heads) classes and confidences, and unit embeddings."""

    classes: np.ndarray
    confidence: np.ndarray
    embeddings: np.ndarray

    @classmethod
    def of(cls, decision: Decision, embeddings: np.ndarray) -> "Reading":
        return cls(decision.classes, decision.confidence, embeddings)

    @classmethod
    def joined(cls, readings: Sequence["Reading"]) -> "Reading":
        return cls(*map(np.concatenate, zip(*(vars(r).values() for r in readings), strict=True)))

    def at(self, rows: Sequence[int]) -> "Reading":
        embeddings = self.embeddings[rows].astype(np.float32, copy=False)
        return Reading(self.classes[rows], self.confidence[rows], embeddings)


class Labeller(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def heads(self) -> tuple[Head, ...]: ...

    @abstractmethod
    def load(self, progress: Progress = silent) -> None:
        """Does ahead what the first photo would have to."""

    @abstractmethod
    def read_photo(self, photo: Photo) -> Reading:
        """Nothing of the photo is written to disk."""

    @abstractmethod
    def _read_stored(self, catalogue: Catalogue, digests: list[str], progress: Progress) -> Reading:
        """Takes any hashes, in any order."""

    def read_products(
        self, catalogue: Catalogue, products: Listing, progress: Progress = silent
    ) -> Reading:
        """Each product's main photo. It stays in memory until the photos change."""
        key = (self, catalogue.folder, products.identity)
        if (reading := _readings.get(key)) is None:
            reading = self._read_stored(catalogue, [p.photos[0] for p in products], progress)
        with _lock:
            _readings[key] = reading
            _readings.move_to_end(key)
            if len(_readings) > READINGS_KEPT:
                _readings.popitem(last=False)
        return reading


_readings: OrderedDict[Hashable, Reading] = OrderedDict()
_lock = threading.Lock()


@dataclass(frozen=True)
class Trained(Labeller):
    model: LabelModel

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def heads(self) -> tuple[Head, ...]:
        return self.model.heads

    def load(self, progress: Progress = silent) -> None:
        if self.model.predictor.preprocessing is None:
            PRODUCT.load(progress)

    @single_blas_thread()
    def read_photo(self, photo: Photo) -> Reading:
        return Reading.of(*self.model.predictor(self.model.predictor.inputs([photo])))

    def _read_stored(self, catalogue: Catalogue, digests: list[str], progress: Progress) -> Reading:
        """Training has read the photos that it knew. Only those added since are run."""
        rows, predictor = self.model.rows, self.model.predictor
        added = sorted(set(digests) - rows.places.keys())
        readings = [Reading(rows.predicted, rows.confidence, rows.embeddings)]
        inputs = stored_inputs(catalogue, added, predictor.preprocessing, progress) if added else ()
        for digest, row in zip(added, inputs, strict=True):
            arrays = cache.cached(
                f"labels/{self._identity}/{digest}",
                lambda: vars(Reading.of(*predictor(row[None]))),  # noqa: B023 (called at once)
            )
            readings.append(Reading(**arrays))
        places = rows.places | {digest: len(rows.digests) + i for i, digest in enumerate(added)}
        whole = Reading.joined(readings) if added else readings[0]
        return whole.at([places[digest] for digest in digests])

    @cached_property
    def _identity(self) -> str:
        return hashlib.sha256(self.model.predictor.weights["heads_kernel"].tobytes()).hexdigest()


@dataclass(frozen=True)
class Pretrained(Labeller):
    """SigLIP alone: its pooled vector is the embedding, and the nearest words are the labels."""

    vocabulary: Vocabulary

    @property
    def name(self) -> str:
        return PRETRAINED

    @property
    def heads(self) -> tuple[Head, ...]:
        return self.vocabulary.heads

    def load(self, progress: Progress = silent) -> None:
        self.vocabulary.vectors(progress)
        PRODUCT.load(progress)

    def read_photo(self, photo: Photo) -> Reading:
        return self._read(layers.of_photos([photo])[:, : layers.POOLED])

    def _read_stored(self, catalogue: Catalogue, digests: list[str], progress: Progress) -> Reading:
        self.vocabulary.vectors(progress)
        distinct = sorted(set(digests))
        pooled = np.empty((len(distinct), layers.POOLED), np.float32)
        for i, vector in enumerate(layers.of_stored(catalogue, distinct, progress)):
            pooled[i] = vector[: layers.POOLED]
        places = {digest: i for i, digest in enumerate(distinct)}
        return self._read(pooled[[places[digest] for digest in digests]])

    def _read(self, pooled: np.ndarray) -> Reading:
        pooled = unit(pooled)
        return Reading(*self.vocabulary.best(pooled), pooled)

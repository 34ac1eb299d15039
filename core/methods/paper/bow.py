"""BOW, Stérin's baseline from before neural features."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from core.features import Extractor
from core.features.keypoints import OrbKeypoints
from core.jobs import Progress
from core.methods.learned import Fit, LearnedMethod
from core.methods.method import Query, Scoring
from core.vectors import max_by_owner, unit

TRAINING_SAMPLE = 20_000


@dataclass(frozen=True)
class VisualWords:
    """(words, bits) centres, their (words,) idf, and each photo's unit tf-idf histogram."""

    words: np.ndarray
    idf: np.ndarray
    histograms: np.ndarray


@dataclass
class BagOfWords(LearnedMethod[np.ndarray, VisualWords]):
    name = family = "bow"
    title = "BOW"
    summary = "Compares counts of ORB keypoints, clustered into visual words. Ignores the box."
    model_type = VisualWords
    uses_box = False
    learning_seconds_per_photo = 0.03

    words: Annotated[int, Interval(ge=1, le=20_000)] = 1024
    threshold: Annotated[int, Interval(ge=1, le=100)] = 20

    @property
    def query_extractor(self) -> Extractor[np.ndarray]:
        return OrbKeypoints(threshold=self.threshold)

    def _learn(self, photos: list[np.ndarray], progress: Progress) -> Fit[VisualWords]:
        from sklearn.cluster import KMeans

        # One blank descriptor gives a catalogue with no keypoints at all its one word.
        blank = np.zeros((1, photos[0].shape[1]), np.uint8)
        distinct = np.unique(np.vstack([blank, *photos]), axis=0)
        sample = _bits(np.random.default_rng(0).permutation(distinct)[:TRAINING_SAMPLE])
        kmeans = KMeans(
            min(self.words, len(sample)), init="random", n_init=1, max_iter=10, random_state=0
        )
        words = kmeans.fit(sample).cluster_centers_
        counts = np.array([_word_counts(photo, words) for photo in photos], np.float32)
        idf = np.log((1 + len(counts)) / (0.5 + np.count_nonzero(counts, axis=0)))
        return Fit(VisualWords(words, idf, unit(np.sqrt(counts) * idf)))

    def score(self, query: Query[np.ndarray]) -> Scoring:
        histogram = unit(np.sqrt(_word_counts(query.features, self.model_.words)) * self.model_.idf)
        return Scoring(max_by_owner(self.model_.histograms @ histogram, self.products_.owners))


def _bits(descriptors: np.ndarray) -> np.ndarray:
    return np.unpackbits(descriptors, axis=1).astype(np.float32)


def _word_counts(descriptors: np.ndarray, words: np.ndarray) -> np.ndarray:
    closeness = _bits(descriptors) @ words.T - (words**2).sum(axis=1) / 2
    return np.bincount(closeness.argmax(axis=1), minlength=len(words))

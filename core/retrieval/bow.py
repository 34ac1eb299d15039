"""BOW, the first paper's baseline from before neural features."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.features.extraction import Extractor
from core.features.keypoints import OrbKeypoints
from core.jobs import Progress
from core.retrieval.learned import LearnedMethod
from core.retrieval.method import Allowed, Scoring
from core.retrieval.settings import setting
from core.vectors import max_by_owner, unit

TRAINING_SAMPLE = 20_000


@dataclass
class BagOfWords(LearnedMethod):
    name = family = "bow"
    title = "BOW"
    summary = "Compares counts of ORB keypoints, clustered into visual words. Ignores the box."
    uses_box = False
    learning_seconds_a_photo = 0.03

    words: int = setting(1024, 1, 20_000)
    threshold: int = setting(20, 1, 100)

    @property
    def query_extractor(self) -> Extractor:
        return OrbKeypoints(threshold=self.threshold)

    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        from sklearn.cluster import KMeans

        # One blank descriptor gives a catalogue with no keypoints at all its one word.
        blank = np.zeros((1, photos[0]["descriptors"].shape[1]), np.uint8)
        distinct = np.unique(np.vstack([blank, *(p["descriptors"] for p in photos)]), axis=0)
        sample = _bits(np.random.default_rng(0).permutation(distinct)[:TRAINING_SAMPLE])
        kmeans = KMeans(
            min(self.words, len(sample)), init="random", n_init=1, max_iter=10, random_state=0
        )
        words = kmeans.fit(sample).cluster_centers_
        counts = np.array([_word_counts(photo, words) for photo in photos], np.float32)
        rarity = np.log((1 + len(counts)) / (0.5 + np.count_nonzero(counts, axis=0)))
        return {"words": words, "rarity": rarity, "histograms": unit(np.sqrt(counts) * rarity)}

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        histogram = unit(np.sqrt(_word_counts(query, self.model_["words"])) * self.model_["rarity"])
        return Scoring(max_by_owner(self.model_["histograms"] @ histogram, self.products_.owners))


def _bits(descriptors: np.ndarray) -> np.ndarray:
    return np.unpackbits(descriptors, axis=1).astype(np.float32)


def _word_counts(photo: Arrays, words: np.ndarray) -> np.ndarray:
    closeness = _bits(photo["descriptors"]) @ words.T - (words**2).sum(axis=1) / 2
    return np.bincount(closeness.argmax(axis=1), minlength=len(words))

"""Keypoint density-based region proposal (Turner and others, 2016), which the first paper tried."""

import math
from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.features.extraction import Extractor
from core.features.keypoints import SiftPlaces
from core.features.together import Together
from core.jobs import Progress
from core.retrieval.knnmaj import NearestWindowVote
from core.retrieval.method import Allowed, Scoring
from core.retrieval.settings import setting

ONE_ROW_A_WINDOW = {"windows", "patches", "boxes"}


@dataclass
class KeypointDensityVote(NearestWindowVote):
    name = family = "kdrp"
    title = "KDRP"
    summary = "kNNMaj on a sample of the windows, which favours those rich in SIFT keypoints."

    keep: float = setting(0.75, 0.05, 1)

    @property
    def query_extractor(self) -> Extractor:
        return Together((self._windows(of_product=False), SiftPlaces()))

    @property
    def catalogue_extractor(self) -> Extractor:
        return Together((self._windows(of_product=True), SiftPlaces()))

    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        return super()._learn([self._sampled(photo) for photo in photos], progress)

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        return super().score(self._sampled(query), allowed)

    def _sampled(self, photo: Arrays) -> Arrays:
        drawn = draw_windows(photo["boxes"], photo["keypoints"], self.keep)
        return {name: photo[name][drawn] for name in ONE_ROW_A_WINDOW & photo.keys()}


def draw_windows(boxes: np.ndarray, keypoints: np.ndarray, share: float) -> np.ndarray:
    """That share of the (n, 4) boxes, each as likely as its percentile in keypoint density."""
    starts, ends = boxes[:, None, :2], boxes[:, None, 2:]
    counts = ((starts <= keypoints) & (keypoints < ends)).all(axis=2).sum(axis=1)
    densities = counts / np.maximum((ends - starts).prod(axis=2).ravel(), 1)
    ranks = np.searchsorted(np.sort(densities), densities) + 1
    rng = np.random.default_rng(len(keypoints))
    count = math.ceil(share * len(boxes))
    return np.sort(rng.choice(len(boxes), count, replace=False, p=ranks / ranks.sum()))

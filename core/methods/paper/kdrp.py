"""Keypoint density-based region proposal (Turner and others, 2016), which Stérin tried."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Interval

from core.features import Extractor
from core.features.keypoints import SiftPlaces
from core.features.union import FeatureUnion
from core.features.windowed import WindowFeatures
from core.methods.paper.knnmaj import NearestWindowVote


@dataclass
class KeypointDensityVote(NearestWindowVote):
    name = family = "kdrp"
    title = "KDRP"
    summary = "kNNMaj on a sample of the windows, which favours those rich in SIFT keypoints."

    keep: Annotated[float, Interval(ge=0.05, le=1)] = 0.75

    def _extractor(self, *, of_product: bool) -> Extractor:
        return FeatureUnion(super()._extractor(of_product=of_product), SiftPlaces())

    def _windows_of(self, features: tuple[Any, np.ndarray]) -> WindowFeatures:
        windows, keypoints = super()._windows_of(features[0]), features[1]
        return windows.at(draw_windows(windows.boxes, keypoints, self.keep))


def draw_windows(boxes: np.ndarray, keypoints: np.ndarray, share: float) -> np.ndarray:
    """That share of the (n, 4) boxes, each as likely as its percentile in keypoint density."""
    starts, ends = boxes[:, None, :2], boxes[:, None, 2:]
    counts = ((starts <= keypoints) & (keypoints < ends)).all(axis=2).sum(axis=1)
    densities = counts / np.maximum((ends - starts).prod(axis=2).ravel(), 1)
    ranks = np.searchsorted(np.sort(densities), densities) + 1
    rng = np.random.default_rng(len(keypoints))
    count = math.ceil(share * len(boxes))
    return np.sort(rng.choice(len(boxes), count, replace=False, p=ranks / ranks.sum()))

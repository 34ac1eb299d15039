"""Metrics of retrieval and of classification, as pure functions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Z_95 = 1.959964


def rank_of(true: int, scores: ArrayLike) -> int:
    """The number of products that score at least as high as the true one: a tie is no hit."""
    scores = np.asarray(scores)
    return int(np.count_nonzero(~(scores < scores[true])))


def top_k_accuracy(ranks: ArrayLike, k: int) -> float:
    """The share of queries with rank ≤ k."""
    return float(np.mean(np.asarray(ranks) <= k))


def wilson_interval(share: float, n: int) -> tuple[float, float]:
    """95% interval: (p + z²/2n ± z √(p(1 - p)/n + z²/4n²)) / (1 + z²/n)."""
    centre = share + Z_95**2 / (2 * n)
    spread = Z_95 * math.sqrt(share * (1 - share) / n + Z_95**2 / (4 * n**2))
    scale = 1 + Z_95**2 / n
    return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)


@dataclass(frozen=True)
class ClassScores:
    """Each class against all the others, as (classes,) arrays. A ratio of 0 / 0 counts as 0."""

    support: np.ndarray
    accuracy: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    specificity: np.ndarray
    f1: np.ndarray


def confusion_matrix(true: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts, with a row for each true class and a column for each predicted one."""
    return np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(confusion: np.ndarray) -> ClassScores:
    tp = np.diag(confusion)
    fp, fn = confusion.sum(axis=0) - tp, confusion.sum(axis=1) - tp
    tn = confusion.sum() - tp - fp - fn
    return ClassScores(
        support=tp + fn,
        accuracy=_ratio(tp + tn, tp + tn + fp + fn),
        precision=_ratio(tp, tp + fp),
        recall=_ratio(tp, tp + fn),
        specificity=_ratio(tn, tn + fp),
        f1=_ratio(2 * tp, 2 * tp + fp + fn),
    )


def hand_till_auc(true: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """For each class i, the mean over the others j of (A(i|j) + A(j|i)) / 2.

    A(i|j) is the chance that a sample of i gets a higher probability of i than a sample of j, with
    a tie as a half. Hand and Till's M is the mean of the result. Absent classes are NaN.
    """
    present, labels, counts = np.unique(true, return_inverse=True, return_counts=True)
    result = np.full(probabilities.shape[1], np.nan)
    if len(present) > 1:
        pairs = np.empty((len(present), len(present)))
        for i, scores in enumerate(probabilities.T[present]):
            own = np.sort(scores[labels == i])
            below = np.searchsorted(own, scores, "left") + np.searchsorted(own, scores, "right")
            pairs[i] = np.bincount(labels, 1 - below / (2 * len(own))) / counts
        np.fill_diagonal(pairs, 0)
        result[present] = (pairs + pairs.T).sum(axis=1) / (2 * (len(present) - 1))
    return result


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 15) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their counts."""
    places = np.minimum(confidence * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(places, confidence - right)).sum() / len(right))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.maximum(whole, 1)

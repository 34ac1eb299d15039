"""MemVec."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from core.jobs import Progress
from core.methods.method import Query, Scoring
from core.methods.paper.windowed import CatalogueWindows, OnWindows
from core.vectors import unit


@dataclass
class MemoryVectors(OnWindows[np.ndarray]):
    name = family = "memvec"
    title = "MemVec"
    summary = "Sums up each set of windows in one memory vector, and takes the nearest."
    model_type = np.ndarray
    paper = {**OnWindows.paper, "memory": "sum"}  # noqa: RUF012

    memory: Literal["pinv", "sum"] = "pinv"
    ridge: Annotated[float, Interval(ge=0, le=100)] = 1.0

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> np.ndarray:
        sets = np.split(windows.features, np.flatnonzero(np.diff(windows.owners)) + 1)
        return np.array([self._memory(features, np.ones(len(features))) for features in sets])

    def score(self, query: Query) -> Scoring:
        windows = self._central(query)
        memory = self._memory(windows.features, windows.weights)
        return Scoring(1 - np.linalg.norm(self.model_ - memory, axis=1) / 2)

    def _memory(self, features: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """At unit length, since sets differ in their number of windows."""
        if self.memory == "sum":
            return unit(weights @ features)
        return unit(pseudo_inverse_memory(features, weights, self.ridge))


def pseudo_inverse_memory(features: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    """The shortest vector whose dot product with each row is its weight; `ridge` relaxes that."""
    gram = features.astype(np.float64) @ features.T
    gram += ridge * gram.diagonal().mean() * np.eye(len(gram))
    return weights @ np.linalg.pinv(gram, hermitian=True) @ features

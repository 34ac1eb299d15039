"""MemVec."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.jobs import Progress
from core.retrieval.method import Allowed, Scoring
from core.retrieval.settings import setting
from core.retrieval.windowed import CatalogueWindows, WindowMethod
from core.vectors import unit


@dataclass
class MemoryVectors(WindowMethod):
    name = family = "memvec"
    title = "MemVec"
    summary = "Sums up each set of windows in one memory vector, and takes the nearest."
    paper = {**WindowMethod.paper, "memory": "sum"}  # noqa: RUF012

    memory: str = setting("pinv", "pinv", "sum")
    ridge: float = setting(1.0, 0, 100)

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> Arrays:
        sets = np.split(windows.features, np.flatnonzero(np.diff(windows.owners)) + 1)
        return {
            "memories": np.array(
                [self._memory(features, np.ones(len(features))) for features in sets]
            )
        }

    def _score_windows(self, query: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
        distances = np.linalg.norm(self.model_["memories"] - self._memory(query, weights), axis=1)
        return Scoring(1 - distances / 2)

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

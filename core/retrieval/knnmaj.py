"""kNNMaj."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.jobs import Progress
from core.retrieval.method import Allowed, Scoring
from core.retrieval.windowed import CatalogueWindows, WindowMethod, majority
from core.vectors import max_by_owner


@dataclass
class NearestWindowVote(WindowMethod):
    name = family = "knnmaj"
    title = "kNNMaj"
    summary = "Each query window votes for the product of its nearest catalogue window."

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> Arrays:
        return vars(windows) | {"half_norms": (windows.features**2).sum(axis=1) / 2}

    def _score_windows(self, query: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
        # For one query window, this rises as the Euclidean distance falls.
        closeness = self.model_["features"] @ query.T - self.model_["half_norms"][:, None]
        return majority(max_by_owner(closeness, self.model_["owners"]).T, weights, allowed)

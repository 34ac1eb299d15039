"""kNNMaj."""

from dataclasses import dataclass

import numpy as np

from core.jobs import Progress
from core.methods.paper.windowed import CatalogueWindows, WindowVote
from core.vectors import max_by_owner


@dataclass(frozen=True)
class ExactIndex:
    features: np.ndarray
    owners: np.ndarray
    half_norms: np.ndarray


@dataclass
class NearestWindowVote(WindowVote[ExactIndex]):
    name = family = "knnmaj"
    title = "kNNMaj"
    summary = "Each query window votes for the product of its nearest catalogue window."
    model_type = ExactIndex

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> ExactIndex:
        return ExactIndex(windows.features, windows.owners, (windows.features**2).sum(axis=1) / 2)

    def _affinities(self, features: np.ndarray) -> np.ndarray:
        # For one query window, this rises as the Euclidean distance falls.
        closeness = self.model_.features @ features.T - self.model_.half_norms[:, None]
        return max_by_owner(closeness, self.model_.owners).T

"""RFMaj and RFAvg: a random forest learns which product each catalogue window is from."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.jobs import Progress, tracked
from core.retrieval import trees
from core.retrieval.method import Allowed, Scoring
from core.retrieval.settings import setting
from core.retrieval.windowed import CatalogueWindows, WindowMethod, average, majority

MOST_TREES_AT_ONCE = 4


@dataclass
class _Forest(WindowMethod):
    family = "forest"
    learning_seconds_a_photo = 0.25
    paper = {**WindowMethod.paper, "trees": 30, "splits": "best"}  # noqa: RUF012

    trees: int = setting(200, 1, 2000)
    splits: str = setting("random", "random", "best")

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> Arrays:
        from sklearn.tree import DecisionTreeClassifier

        features, count = np.asfortranarray(windows.features), len(windows.features)

        def grow(seed: int) -> Arrays:
            tree = DecisionTreeClassifier(
                splitter=self.splits, max_features="sqrt", random_state=seed
            )
            # Random splits vary the trees enough; the best splits need a bootstrap sample.
            drawn = np.bincount(
                np.random.default_rng(seed).integers(count, size=count), minlength=count
            )
            weights = drawn if self.splits == "best" else None
            return trees.flatten(tree.fit(features, windows.owners, weights, check_input=False))

        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_TREES_AT_ONCE)) as pool:
            grown = pool.map(grow, range(self.trees))
            try:
                return trees.join(list(tracked(grown, self.trees, "Growing trees", progress)))
            finally:
                pool.shutdown(cancel_futures=True)

    def _probabilities(self, query: np.ndarray) -> np.ndarray:
        return trees.probabilities(self.model_, query, len(self.products_))


@dataclass
class ForestVote(_Forest):
    name = "rfmaj"
    title = "RFMaj"
    summary = "Each query window votes for the product that a random forest finds most probable."

    def _score_windows(self, query: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
        return majority(self._probabilities(query), weights, allowed)


@dataclass
class ForestAverage(_Forest):
    name = "rfavg"
    title = "RFAvg"
    summary = "Averages a random forest's probabilities over the query's windows."

    def _score_windows(self, query: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
        return average(self._probabilities(query), weights, allowed)

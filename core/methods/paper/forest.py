"""RFMaj and RFAvg: a random forest learns which product each catalogue window is from."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from core.jobs import Progress, tracked
from core.methods.paper.trees import Forest
from core.methods.paper.windowed import CatalogueWindows, WindowVote

MAX_TREES_AT_ONCE = 4


@dataclass
class _ForestMethod(WindowVote[Forest]):
    family = "forest"
    model_type = Forest
    learning_seconds_per_photo = 0.25
    paper = {**WindowVote.paper, "trees": 30, "splits": "best"}  # noqa: RUF012

    trees: Annotated[int, Interval(ge=1, le=2000)] = 200
    splits: Literal["random", "best"] = "random"

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> Forest:
        from sklearn.tree import DecisionTreeClassifier

        features, count = np.asfortranarray(windows.features), len(windows.features)

        def grow(seed: int) -> Forest:
            tree = DecisionTreeClassifier(
                splitter=self.splits, max_features="sqrt", random_state=seed
            )
            # Random splits vary the trees enough; the best splits need a bootstrap sample.
            drawn = np.bincount(
                np.random.default_rng(seed).integers(count, size=count), minlength=count
            )
            weights = drawn if self.splits == "best" else None
            return Forest.of_tree(tree.fit(features, windows.owners, weights, check_input=False))

        with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_TREES_AT_ONCE)) as pool:
            grown = pool.map(grow, range(self.trees))
            try:
                return Forest.joined(list(tracked(grown, self.trees, "Growing trees", progress)))
            finally:
                pool.shutdown(cancel_futures=True)

    def _affinities(self, features: np.ndarray) -> np.ndarray:
        return self.model_.probabilities(features, len(self.products_))


@dataclass
class ForestVote(_ForestMethod):
    name = "rfmaj"
    title = "RFMaj"
    summary = "Each query window votes for the product that a random forest finds most probable."


@dataclass
class ForestAverage(_ForestMethod):
    name = "rfavg"
    title = "RFAvg"
    summary = "Averages a random forest's probabilities over the query's windows."
    averages = True

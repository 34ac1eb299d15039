"""FCMaj and FCAvg: one network learns which product each catalogue window is from."""

from dataclasses import dataclass

import numpy as np

from core.cache import Arrays
from core.jobs import Progress
from core.networks import classifier
from core.retrieval.method import Allowed, Scoring
from core.retrieval.settings import setting
from core.retrieval.windowed import CatalogueWindows, WindowMethod, average, majority

LEAST_STEPS = 300


@dataclass
class _FullyConnected(WindowMethod):
    family = "fc"
    learning_seconds_a_photo = 0.1
    paper = {  # noqa: RUF012
        **WindowMethod.paper,
        "hidden": 1024,
        "epochs": 6,
        "learning_rate": 1e-4,
        "batch_size": 64,
        "dropout": 0.0,
    }

    dimensions: int = setting(512, 0, 768)
    focus: float = setting(0.16, 0, 10)
    hidden: int = setting(384, 1, 8192)
    epochs: int = setting(12, 1, 1000)
    learning_rate: float = setting(1e-3, 1e-6, 1)
    batch_size: int = setting(256, 1, 4096)
    dropout: float = setting(0.5, 0, 0.9)

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> Arrays:
        # A small catalogue has few batches an epoch, and would stop before it has learned.
        batches = -(-len(windows.features) // self.batch_size)
        epochs = max(self.epochs, LEAST_STEPS // batches)
        how = classifier.Training(
            self.hidden, epochs, self.learning_rate, self.batch_size, self.dropout
        )
        # Unit vectors are too small for the usual initial weights.
        gain = np.float32(np.sqrt(self.dimensions or 1))
        weights = classifier.train(
            windows.features * gain,
            windows.owners,
            how,
            on_epoch=lambda done: progress("Training the classifier (epochs)", done, epochs),
        )
        return weights | {"hidden_kernel": weights["hidden_kernel"] * gain}


@dataclass
class FullyConnectedVote(_FullyConnected):
    name = "fcmaj"
    title = "FCMaj"
    summary = "Each query window votes for the product that a small network finds most probable."

    def _score_windows(self, query: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
        return majority(classifier.probabilities(self.model_, query), weights, allowed)


@dataclass
class FullyConnectedAverage(_FullyConnected):
    name = "fcavg"
    title = "FCAvg"
    summary = "Averages a small network's probabilities over the query's windows."

    def _score_windows(self, query: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
        return average(classifier.probabilities(self.model_, query), weights, allowed)

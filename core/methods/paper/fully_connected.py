"""FCMaj and FCAvg: one network learns which product each catalogue window is from."""

import math
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Interval

from core.jobs import Progress
from core.methods.learned import Dimensions
from core.methods.paper.windowed import CatalogueWindows, WindowVote
from core.networks.architectures import Architecture, Layer, Parameters, Scaling
from core.training.config import STEPS, TrainConfig, TrainingSet
from core.training.run_folder import RunFolder
from core.vectors import softmax

MIN_STEPS = 300


@dataclass
class _FullyConnected(WindowVote[Parameters]):
    family = "fc"
    model_type = Parameters
    learning_seconds_per_photo = 0.1
    paper = {  # noqa: RUF012
        **WindowVote.paper,
        "hidden": 1024,
        "epochs": 6,
        "learning_rate": 1e-4,
        "batch_size": 64,
        "dropout": 0.0,
    }

    dimensions: Dimensions = 512
    focus: Annotated[float, Interval(ge=0, le=10)] = 0.16
    hidden: Annotated[int, Interval(ge=1, le=8192)] = 384
    epochs: Annotated[int, Interval(ge=1, le=1000)] = 12
    learning_rate: Annotated[float, Interval(ge=1e-6, le=1)] = 1e-3
    batch_size: Annotated[int, Interval(ge=1, le=4096)] = 256
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.5

    @property
    def _architecture(self) -> Architecture:
        return Architecture((Layer(self.hidden, normalised=False),), input_dropout=self.dropout)

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> Parameters:
        count, width = windows.features.shape
        config = TrainConfig(
            self._architecture,
            shape=(width,),
            dtype="float32",
            classes=(len(self.products_),),
            # A small catalogue has few batches an epoch, and would stop before it has learned.
            epochs=max(self.epochs, MIN_STEPS // math.ceil(count / self.batch_size)),
            batch_size=min(self.batch_size, count),
            learning_rate=self.learning_rate,
        )
        # Unit vectors are too small for the usual initial weights.
        gain = np.full(width, np.sqrt(self.dimensions or 1), np.float32)
        examples = TrainingSet(
            windows.owners[:, None], np.arange(count), np.arange(0), Scaling(gain, 0 * gain)
        )
        with tempfile.TemporaryDirectory() as scratch:
            run = RunFolder(Path(scratch))
            run.write_inputs(windows.features)
            stage = "Training the classifier"
            return run.train(config, examples, lambda n: progress(stage, n, STEPS)).parameters

    def _affinities(self, features: np.ndarray) -> np.ndarray:
        hidden = self._architecture.activations(self.model_, features)[-1]
        return softmax(self.model_.logits(hidden))


@dataclass
class FullyConnectedVote(_FullyConnected):
    name = "fcmaj"
    title = "FCMaj"
    summary = "Each query window votes for the product that a small network finds most probable."


@dataclass
class FullyConnectedAverage(_FullyConnected):
    name = "fcavg"
    title = "FCAvg"
    summary = "Averages a small network's probabilities over the query's windows."
    averages = True

"""What the trainer is given, and what it gives."""

from dataclasses import dataclass

import numpy as np

from core.networks.architectures import Architecture, Parameters, Scaling

STEPS = 1000
"""Progress is reported in thousandths of the run."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The run ends after `epochs`, or after `minutes` if that is set and comes first."""

    epochs: int
    batch_size: int
    learning_rate: float
    minutes: float = 0
    one_cycle: bool = False
    weight_decay: float = 0
    checkpoint_seconds: float = 30


@dataclass(frozen=True)
class TrainConfig(Schedule):
    """A classifier's. The defaults are plain Adam at a constant rate."""

    architecture: Architecture
    shape: tuple[int, ...]
    dtype: str
    classes: tuple[int, ...]
    smoothing: float = 0
    monitored: bool = False
    """Whether to record curves, and in the end each row's last hidden layer."""


@dataclass(frozen=True)
class TrainingSet:
    """(n, heads) `targets`, with -1 for none, and the rows to `fit` and to `tune` on."""

    targets: np.ndarray
    fit: np.ndarray
    tune: np.ndarray
    scaling: Scaling


@dataclass(frozen=True)
class TrainResult:
    parameters: Parameters
    hidden: np.ndarray

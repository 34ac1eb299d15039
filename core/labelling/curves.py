"""Loss and accuracy in the course of training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

PARTS = {"fit": "Training", "tune": "Tuning"}


@dataclass(frozen=True)
class Curves:
    """`loss` and `accuracy` are (points, parts, heads), and `reconstruction` (points, parts).

    What was not measured is NaN.
    """

    epochs: np.ndarray
    loss: np.ndarray
    accuracy: np.ndarray
    reconstruction: np.ndarray

    @classmethod
    def of(cls, points: Sequence[Mapping[str, Any]]) -> "Curves":
        """Takes the trainer's record, of at least one point."""
        unknown = [None] * len(points[0]["fit"]["loss"])

        def measured(name: str, default: object) -> np.ndarray:
            rows = [[point.get(part, {}).get(name, default) for part in PARTS] for point in points]
            return np.array(rows, np.float32)

        epochs = np.array([point["epoch"] for point in points], np.float32)
        by_head = measured("loss", unknown), measured("accuracy", unknown)
        return cls(epochs, *by_head, measured("reconstruction", None))

"""The folder through which a run of training talks to its child process."""

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from core import cache
from core.files import replacing, write_whole
from core.networks import child
from core.training.config import TrainConfig, TrainingSet, TrainResult

T = TypeVar("T")


class RunFolder:
    """Holds a run's inputs, checkpoint, curves and result."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.inputs = folder / "inputs"

    def write_inputs(self, rows: Iterable[np.ndarray]) -> None:
        with replacing(self.inputs) as file:
            for row in rows:
                file.write(row.tobytes())

    def read_inputs(self, config: TrainConfig, rows: np.ndarray) -> np.ndarray:
        """Only these rows are ever in memory. A memory map would keep every page that it met."""
        batch = np.empty((len(rows), *config.shape), config.dtype)
        size = math.prod(config.shape) * batch.itemsize
        with self.inputs.open("rb", buffering=0) as file:
            for row, target in zip(rows, batch, strict=True):
                file.seek(int(row) * size)
                file.readinto(target.data.cast("B"))
        return batch

    def save(self, name: str, value: object) -> None:
        write_whole(self.folder / name, cache.pack(value))

    def load(self, name: str, kind: type[T]) -> T:
        if (value := cache.unpack((self.folder / name).read_bytes(), kind)) is None:
            raise OSError(f'"{self.folder / name}" is damaged')
        return value

    def save_record(self, record: dict[str, Any]) -> None:
        write_whole(self.folder / "record.json", json.dumps(record).encode())

    def record(self) -> dict[str, Any]:
        """The curves and the time spent so far."""
        try:
            return json.loads((self.folder / "record.json").read_bytes())
        except (OSError, ValueError):
            return {"curve": []}

    def train(
        self, config: TrainConfig, examples: TrainingSet, on_step: Callable[[int], None]
    ) -> TrainResult:
        """Goes on from the checkpoint, if there is one."""
        self.save("examples", examples)
        child.run_module(
            "core.training.trainer",
            self.folder,
            json.dumps(asdict(config)),
            backend=child.training_backend(),
            failure="Could not train the network",
            on_step=on_step,
        )
        return self.load("result", TrainResult)

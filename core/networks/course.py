"""One run of training: its settings, and the folder through which it talks to its child process."""

import json
import math
import os
import platform
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from core import cache
from core.cache import Arrays
from core.files import replacing
from core.networks import child
from core.networks.quiet import import_jax, import_tensorflow

STEPS = 1000
"""Progress is reported in thousandths of the run."""


@dataclass(frozen=True)
class Course:
    """The run ends after `epochs`, or after `minutes` if that is set and comes first."""

    stack: str
    shape: tuple[int, ...]
    dtype: str
    classes: tuple[int, ...]
    epochs: int
    minutes: float = 0
    full_rank: bool = False
    batch_size: int = 128
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    smoothing: float = 0.05
    checkpoint_seconds: float = 30


class Workplace:
    """Holds a run's inputs, checkpoint, curves and result."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.inputs = folder / "inputs"

    def write_inputs(self, rows: Iterable[np.ndarray]) -> None:
        with replacing(self.inputs) as file:
            for row in rows:
                file.write(row.tobytes())

    def read_inputs(self, course: Course, rows: np.ndarray) -> np.ndarray:
        """Only these rows are ever in memory. A memory map would keep every page that it met."""
        batch = np.empty((len(rows), *course.shape), course.dtype)
        size = math.prod(course.shape) * batch.itemsize
        with self.inputs.open("rb", buffering=0) as file:
            for row, target in zip(rows, batch, strict=True):
                file.seek(int(row) * size)
                file.readinto(target.data.cast("B"))
        return batch

    def save(self, name: str, arrays: Arrays) -> None:
        with replacing(self.folder / name) as file:
            file.write(cache.pack(arrays))

    def load(self, name: str) -> Arrays | None:
        """None if it is missing or damaged."""
        path = self.folder / name
        return cache.unpack(path.read_bytes()) if path.exists() else None

    def save_record(self, record: dict[str, Any]) -> None:
        with replacing(self.folder / "record.json") as file:
            file.write(json.dumps(record).encode())

    def record(self) -> dict[str, Any]:
        """The curves and the time spent so far."""
        try:
            return json.loads((self.folder / "record.json").read_bytes())
        except (OSError, ValueError):
            return {"curve": []}

    def train(self, course: Course, on_step: Callable[[int], None]) -> Arrays:
        """Goes on from the checkpoint, if there is one. Gives the weights, and `hidden` by row."""
        child.run_module(
            "core.networks.trainer",
            self.folder,
            json.dumps(asdict(course)),
            backend=backend(),
            failure="Could not train the network",
            on_step=on_step,
        )
        return safetensors.numpy.load_file(self.folder / "result")


def backend() -> str:
    chosen = (os.environ.get(name) for name in ("RACKMATCH_RUNTIME", "KERAS_BACKEND"))
    return "jax" if "jax" in chosen else "tensorflow"


def import_keras() -> None:
    """In the child."""
    # TensorFlow leaves oneDNN off on many x86 processors, where it halves a convolution's time.
    if platform.machine().lower() in ("x86_64", "amd64"):
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    with child.without_modules("sklearn", "pandas", "matplotlib"):
        import_jax() if backend() == "jax" else import_tensorflow()
        import keras  # noqa: F401

"""Stepping a compiled model through its examples: the schedule, and checkpoints to resume from."""

import json
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np

from core.arrays import Arrays
from core.training.config import STEPS, Schedule
from core.training.run_folder import RunFolder

WARM_UP = 0.1
CURVE_SECONDS = 600

Batch = tuple[Any, Any]


class TrainingLoop(ABC):
    def __init__(self, run_folder: RunFolder, config: Schedule, model: Any, count: int) -> None:
        self.run_folder, self.config, self.model, self._count = run_folder, config, model, count
        self.steps_per_epoch = math.ceil(count / config.batch_size)
        model.optimizer.build(model.trainable_variables)
        self.record: dict[str, Any] = {"curve": [], "step": 0, "seconds": 0, "cpu_seconds": 0}
        self._resume()

    @abstractmethod
    def _batch(self, places: np.ndarray, step: int) -> Batch:
        """The inputs and the targets of those examples."""

    @abstractmethod
    def _measure(self) -> None:
        """Called after each epoch, and every ten minutes."""

    @property
    def done(self) -> float:
        by_time = self.record["seconds"] / (60 * self.config.minutes or math.inf)
        by_steps = self.record["step"] / (self.steps_per_epoch * self.config.epochs)
        return min(max(by_steps, by_time), 1)

    def train(self, report: Callable[[int], None]) -> None:
        record = self.record
        began, cpu_began = time.monotonic() - record["seconds"], time.process_time()
        cpu_began -= record["cpu_seconds"]
        saved = measured = record["seconds"]
        batches = self._batches(record["step"])
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(next, batches)
            while self.done < 1:
                batch, coming = coming.result(), pool.submit(next, batches)
                if self.config.one_cycle:
                    self.model.optimizer.learning_rate = self.config.learning_rate * one_cycle(
                        self.done
                    )
                self.model.train_on_batch(*batch)
                record["step"] += 1
                record["seconds"] = now = time.monotonic() - began
                record["cpu_seconds"] = time.process_time() - cpu_began
                epoch_ended = record["step"] % self.steps_per_epoch == 0
                is_due = self.done == 1 or epoch_ended or now - measured > CURVE_SECONDS
                if is_due:
                    self._measure()
                    measured = now
                if self.done == 1 or now - saved >= self.config.checkpoint_seconds:
                    self._checkpoint()
                    saved = now
                report(int(self.done * STEPS))

    def _batches(self, step: int) -> Iterator[Batch]:
        """Each batch follows from its step alone, so a resumed run sees the same ones."""
        while True:
            epoch, first = divmod(step, self.steps_per_epoch)
            order = np.random.default_rng(epoch).permutation(self._count)
            for places in np.resize(order, (self.steps_per_epoch, self.config.batch_size))[first:]:
                yield self._batch(places, step)
                step += 1

    @property
    def _state(self) -> list[Any]:
        return [*self.model.variables, *self.model.optimizer.variables]

    def _checkpoint(self) -> None:
        arrays = {str(i): np.asarray(variable.numpy()) for i, variable in enumerate(self._state)}
        self.run_folder.save("checkpoint", arrays | {"record": json.dumps(self.record)})

    def _resume(self) -> None:
        """A checkpoint that is damaged, or from another backend or device, is passed over."""
        arrays: Arrays = {}
        with suppress(OSError):
            arrays = self.run_folder.load("checkpoint", Arrays)
        record = arrays.pop("record", None)
        shapes = {str(i): tuple(variable.shape) for i, variable in enumerate(self._state)}
        if record is not None and shapes == {name: array.shape for name, array in arrays.items()}:
            for i, variable in enumerate(self._state):
                variable.assign(arrays[str(i)])
            self.record = json.loads(record.tobytes())


def one_cycle(done: float) -> float:
    """The share of the peak learning rate: straight up, then straight down to nothing."""
    return min(0.04 + done / WARM_UP, (1 - done) / (1 - WARM_UP), 1)

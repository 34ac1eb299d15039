"""The child process that trains a network on any Keras backend, streaming inputs from disk."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_softmax

from core import validation
from core.arrays import Arrays
from core.networks import child
from core.networks.pretrained import Tensor
from core.training.config import STEPS, TrainConfig, TrainingSet, TrainResult
from core.training.run_folder import RunFolder

WARM_UP = 0.1
MIRRORED = 0.2
SHIFT = 0.03
CURVE_SAMPLE = 1024
CURVE_SECONDS = 600
# An autoencoder's mean squared error is about a hundredth of a head's loss.
RECONSTRUCTION_WEIGHT = 100.0


class Trainer:
    def __init__(self, run_folder: RunFolder, config: TrainConfig) -> None:
        import keras

        from core.training.trainable import Trainable

        self.run_folder, self.config = run_folder, config
        self.examples = run_folder.load("examples", TrainingSet)
        self.spans = list(pairwise(np.cumsum([0, *config.classes]).tolist()))
        self.steps_per_epoch = math.ceil(len(self.examples.fit) / config.batch_size)
        on_gpu = any("gpu" in name.lower() for name in keras.distribution.list_devices())
        keras.config.set_dtype_policy("mixed_float16" if on_gpu else "float32")
        keras.utils.set_random_seed(0)
        self.network = Trainable(config, self.examples.scaling)
        self.model = self.network.model
        self.optimizer = keras.optimizers.AdamW(config.learning_rate, config.weight_decay)
        outputs = len(self.model.outputs)
        self.model.compile(
            self.optimizer,
            [self._cross_entropy, "mean_squared_error"][:outputs],
            loss_weights=[1.0, RECONSTRUCTION_WEIGHT][:outputs],
        )
        self.model.optimizer.build(self.model.trainable_variables)
        self.record: dict[str, Any] = {"curve": [], "step": 0, "seconds": 0, "cpu_seconds": 0}
        self._resume()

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
                    self.optimizer.learning_rate = self.config.learning_rate * one_cycle(self.done)
                self.model.train_on_batch(*batch)
                record["step"] += 1
                record["seconds"] = now = time.monotonic() - began
                record["cpu_seconds"] = time.process_time() - cpu_began
                epoch_ended = record["step"] % self.steps_per_epoch == 0
                is_due = self.done == 1 or epoch_ended or now - measured > CURVE_SECONDS
                if is_due and self.config.monitored:
                    self._measure()
                    measured = now
                if self.done == 1 or now - saved >= self.config.checkpoint_seconds:
                    self._checkpoint()
                    saved = now
                report(int(self.done * STEPS))

    def finish(self, report: Callable[[int], None]) -> None:
        rows = np.arange(len(self.examples.targets) if self.config.monitored else 0)
        hidden = [np.zeros((0, self.config.architecture.layers[-1].width), np.float16)]
        for inputs in self._in_batches(rows):
            hidden.append(self.network.encoder.predict_on_batch(inputs).astype(np.float16))
            report(STEPS)
        self.run_folder.save("result", TrainResult(self.network.merged(), np.concatenate(hidden)))
        self.run_folder.save_record(self.record)

    def _cross_entropy(self, wanted: Tensor, logits: Tensor) -> Tensor:
        """A head whose label is empty has all-zero targets, and so adds nothing."""
        from keras import ops

        logs = ops.concatenate([ops.log_softmax(logits[:, a:b]) for a, b in self.spans], axis=1)
        return -ops.sum(wanted * logs, axis=1)

    def _batches(self, step: int) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
        """Each batch follows from its step alone, so a resumed run sees the same ones."""
        while True:
            epoch, first = divmod(step, self.steps_per_epoch)
            order = np.random.default_rng(epoch).permutation(self.examples.fit)
            for rows in np.resize(order, (self.steps_per_epoch, self.config.batch_size))[first:]:
                inputs = self.run_folder.read_inputs(self.config, rows)
                if inputs.ndim == 4:
                    inputs = _varied(inputs, np.random.default_rng([step, 1]))
                wanted = [self._smoothed(self.examples.targets[rows])]
                if self.config.architecture.reconstructs:
                    wanted.append(inputs / np.float32(255))
                yield inputs, wanted
                step += 1

    def _smoothed(self, targets: np.ndarray) -> np.ndarray:
        share = self.config.smoothing
        heads = [
            ((true[:, None] == np.arange(count)) * (1 - share) + share / count)
            * (true >= 0)[:, None]
            for true, count in zip(targets.T, self.config.classes, strict=True)
        ]
        return np.concatenate(heads, axis=1, dtype=np.float32)

    def _in_batches(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        for start in range(0, len(rows), size := self.config.batch_size):
            yield self.run_folder.read_inputs(self.config, rows[start : start + size])

    def _measure(self) -> None:
        point: dict[str, Any] = {"epoch": self.record["step"] / self.steps_per_epoch}
        for part in ("fit", "tune"):
            if len(rows := getattr(self.examples, part)):
                point[part] = self._scores(rows[:: math.ceil(len(rows) / CURVE_SAMPLE)])
        self.record["curve"].append(point)
        self.run_folder.save_record(self.record)

    def _scores(self, rows: np.ndarray) -> dict[str, Any]:
        """Each head's loss and accuracy, or None where none of the rows has its label."""
        import keras

        outputs, errors = [], []
        for inputs in self._in_batches(rows):
            logits, *rebuilt = keras.tree.flatten(self.model.predict_on_batch(inputs))
            outputs.append(logits)
            errors += [float(np.mean((photos - inputs / 255) ** 2)) for photos in rebuilt]
        scores: dict[str, Any] = {"loss": [], "accuracy": []}
        for (start, end), true in zip(self.spans, self.examples.targets[rows].T, strict=True):
            logs = log_softmax(np.concatenate(outputs)[true >= 0, start:end], axis=1)
            true = true[true >= 0]
            known = len(true) > 0
            scores["loss"].append(-float(logs[range(len(true)), true].mean()) if known else None)
            scores["accuracy"].append(float((logs.argmax(1) == true).mean()) if known else None)
        return scores | ({"reconstruction": float(np.mean(errors))} if errors else {})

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


def _varied(photos: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shifted a little, and some of them mirrored."""
    side = photos.shape[1]
    reach = round(side * SHIFT)
    padded = np.pad(photos, ((0, 0), (reach, reach), (reach, reach), (0, 0)), "edge")
    corners = rng.integers(2 * reach + 1, size=(len(photos), 2))
    ways = np.where(rng.random(len(photos)) < MIRRORED, -1, 1)
    return np.stack(
        [
            photo[top : top + side, left : left + side][:, ::way]
            for photo, (top, left), way in zip(padded, corners, ways, strict=True)
        ]
    )


def _main(folder: str, settings: str) -> None:
    child.import_keras()
    config = validation.manifest(TrainConfig, json.loads(settings))
    trainer = Trainer(RunFolder(Path(folder)), config)
    trainer.train(child.report_step)
    trainer.finish(child.report_step)


if __name__ == "__main__":
    _main(*sys.argv[1:])

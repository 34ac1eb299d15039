"""The child process that trains a network on any Keras backend, streaming inputs from disk."""

import json
import math
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_softmax

from core import validation
from core.networks import child
from core.networks.pretrained import Tensor
from core.training.config import STEPS, TrainConfig, TrainingSet, TrainResult
from core.training.loop import Batch, TrainingLoop
from core.training.run_folder import RunFolder

MIRRORED = 0.2
SHIFT = 0.03
CURVE_SAMPLE = 1024
# An autoencoder's mean squared error is about a hundredth of a head's loss.
RECONSTRUCTION_WEIGHT = 100.0


class Trainer(TrainingLoop):
    config: TrainConfig

    def __init__(self, run_folder: RunFolder, config: TrainConfig) -> None:
        import keras

        from core.training.trainable import Trainable

        self.examples = run_folder.load("examples", TrainingSet)
        self.spans = list(pairwise(np.cumsum([0, *config.classes]).tolist()))
        on_gpu = any("gpu" in name.lower() for name in keras.distribution.list_devices())
        keras.config.set_dtype_policy("mixed_float16" if on_gpu else "float32")
        keras.utils.set_random_seed(0)
        self.network = Trainable(config, self.examples.scaling)
        self.model = self.network.model
        outputs = len(self.model.outputs)
        self.model.compile(
            keras.optimizers.AdamW(config.learning_rate, config.weight_decay),
            [self._cross_entropy, "mean_squared_error"][:outputs],
            loss_weights=[1.0, RECONSTRUCTION_WEIGHT][:outputs],
        )
        super().__init__(run_folder, config, self.model, len(self.examples.fit))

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

    def _batch(self, places: np.ndarray, step: int) -> Batch:
        rows = self.examples.fit[places]
        inputs = self.run_folder.read_inputs(self.config, rows)
        if inputs.ndim == 4:
            inputs = _varied(inputs, np.random.default_rng([step, 1]))
        wanted = [self._smoothed(self.examples.targets[rows])]
        if self.config.architecture.reconstructs:
            wanted.append(inputs / np.float32(255))
        return inputs, wanted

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
        if not self.config.monitored:
            return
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

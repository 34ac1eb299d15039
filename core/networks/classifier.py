"""The first paper's classifier: one hidden ReLU layer and a softmax, trained in Keras."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from core.cache import Arrays
from core.networks import child
from core.networks.quiet import import_tensorflow
from core.vectors import softmax

WEIGHTS = ("hidden_kernel", "hidden_bias", "output_kernel", "output_bias")


@dataclass(frozen=True)
class Training:
    hidden: int
    epochs: int
    learning_rate: float
    batch_size: int
    dropout: float


def train(
    features: np.ndarray, labels: np.ndarray, how: Training, on_epoch: Callable[[int], None]
) -> Arrays:
    """Takes (n, dim) features and (n,) labels that count from 0."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "arrays"
        save_file({"features": np.ascontiguousarray(features), "labels": labels}, path)
        child.run_module(
            __name__,
            path,
            json.dumps(asdict(how)),
            backend="tensorflow",
            failure="Could not train the classifier",
            on_step=on_epoch,
        )
        return load_file(path)


def probabilities(weights: Arrays, features: np.ndarray) -> np.ndarray:
    """The trained network in NumPy, so that a request need not import TensorFlow."""
    hidden = np.maximum(features @ weights["hidden_kernel"] + weights["hidden_bias"], 0)
    return softmax(hidden @ weights["output_kernel"] + weights["output_bias"])


def _train(path: Path, how: Training) -> None:
    with child.without_modules("sklearn", "pandas", "matplotlib"):
        import_tensorflow()
        import keras

    keras.utils.set_random_seed(0)
    arrays = load_file(path)
    features, labels = arrays["features"], arrays["labels"]
    model = keras.Sequential(
        [
            keras.Input(features.shape[1:]),
            keras.layers.Dropout(how.dropout),
            keras.layers.Dense(how.hidden, "relu"),
            keras.layers.Dense(int(labels.max()) + 1),
        ]
    )
    model.compile(
        keras.optimizers.Adam(how.learning_rate),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        steps_per_execution=32,
    )
    report = keras.callbacks.LambdaCallback(on_epoch_end=lambda i, _: child.report_step(i + 1))
    model.fit(features, labels, how.batch_size, how.epochs, verbose=0, callbacks=[report])
    weights = [np.asarray(weight) for weight in model.trainable_weights]
    save_file(dict(zip(WEIGHTS, weights, strict=True)), path)


if __name__ == "__main__":
    _train(Path(sys.argv[1]), Training(**json.loads(sys.argv[2])))

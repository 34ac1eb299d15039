"""ImageNet networks that serve only the transfer table, each run once in a child process."""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from core.arrays import flatten, restore
from core.errors import RackmatchError
from core.jobs import Progress
from core.networks import child
from core.networks.pretrained import NORM_PARTS, WeightLookup
from core.networks.weights import Weights

CLASSES = {"vgg16": "VGG16", "densenet121": "DenseNet121", "xception": "Xception"}
HUB = {
    "resnet50": Weights(
        "timm/resnet50.a1_in1k",
        revision="767268603ca0cb0bfe326fa87277f19c419566ef",
        sha256="773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
        megabytes=102,
    ),
    "vgg16": Weights(
        "timm/vgg16.tv_in1k",
        revision="b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
        sha256="57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
        megabytes=553,
    ),
    "densenet121": Weights(
        "timm/densenet121.tv_in1k",
        revision="f0d0f2698a02cb133b09d48396db6e1e46fe9f3b",
        sha256="c894c6d9caa317a8ca1942986dee7a16a86c77734a4d691d2abe05389cfef358",
        megabytes=32,
    ),
}
BATCH = 16


@dataclass(frozen=True)
class NetworkRun:
    """A network's (n, dim) outputs, its number of parameters, and its seconds for each photo."""

    outputs: np.ndarray
    parameters: int
    seconds: float


def in_folder(name: str, folder: Path | None) -> Path | None:
    """Keras's own file of weights without the top, under the name that Keras gives it."""
    return min(folder.glob(f"{name}*.h5"), default=None) if folder and name in CLASSES else None


def weights_of(name: str, folder: Path | None, progress: Progress) -> Path:
    if path := in_folder(name, folder):
        return path
    if name not in HUB:
        raise RackmatchError(f"No weights. Name a folder that has Keras's {name}…notop.h5.")
    return HUB[name].fetch(progress)


def features(
    name: str, weights: Path, photos: np.ndarray, on_step: Callable[[int], None]
) -> NetworkRun:
    """The outputs are the average pool."""
    with tempfile.TemporaryDirectory() as scratch:
        save_file(flatten(photos), path := Path(scratch) / "arrays")
        child.run_module(
            __name__,
            *(name, weights.resolve(), path),
            backend=child.training_backend(),
            failure=f'Could not run {name} with "{weights}"',
            on_step=on_step,
        )
        return restore(NetworkRun, load_file(path))


def build(name: str, weights: Path, side: int) -> tuple[Any, Callable[[np.ndarray], np.ndarray]]:
    """The Keras model, and what its float32 photos must go through first."""
    import keras

    from core.networks import resnet

    def application(weights: str | None) -> Any:
        maker = getattr(keras.applications, CLASSES[name])
        return maker(include_top=False, weights=weights, input_shape=(side, side, 3), pooling="avg")

    if weights.suffix == ".h5":
        family = getattr(keras.applications, name.removesuffix("121"))
        return application(str(weights)), family.preprocess_input
    with safe_open(weights, "numpy") as tensors:
        if name == "resnet50":
            model = resnet.build(tensors.get_tensor, side)
        else:
            _load_timm(model := application(None), tensors.get_tensor)
    # DenseNet's preprocessing is PyTorch's, which all of timm's weights here expect.
    return model, keras.applications.densenet.preprocess_input


def _load_timm(model: Any, published: WeightLookup) -> None:
    """VGG's layers are numbered there, each ReLU too, and DenseNet's have other names."""
    number = 0
    for layer in model.layers[1:]:
        name = f"features.{number if model.name == 'vgg16' else _densenet_name(layer.name)}"
        if hasattr(layer, "kernel"):
            kernel = published(f"{name}.weight").transpose(2, 3, 1, 0)
            layer.set_weights([kernel, published(f"{name}.bias")] if layer.use_bias else [kernel])
        elif layer.weights:
            layer.set_weights([published(f"{name}.{part}") for part in NORM_PARTS])
        number += 2 if layer.weights else 1


def _densenet_name(name: str) -> str:
    if match := re.fullmatch(r"conv(\d)_block(\d+)_(\d)_(bn|conv)", name):
        part = f"norm{int(match[3]) + 1}" if match[4] == "bn" else f"conv{match[3]}"
        return f"denseblock{int(match[1]) - 1}.denselayer{match[2]}.{part}"
    if match := re.fullmatch(r"pool(\d)_(bn|conv)", name):
        return f"transition{int(match[1]) - 1}.{match[2].replace('bn', 'norm')}"
    return {"conv1_conv": "conv0", "conv1_bn": "norm0", "bn": "norm5"}.get(name, name)


def _main(name: str, weights: str, path: str) -> None:
    child.import_keras()
    photos = restore(np.ndarray, load_file(path))
    model, normalised = build(name, Path(weights), photos.shape[1])
    outputs, times = [], []
    # Every batch is full, so that none is compiled anew. There are at least three, to time.
    for start in range(0, max(len(photos), 3 * BATCH), BATCH):
        batch = photos.take(range(start, start + BATCH), axis=0, mode="wrap").astype(np.float32)
        began = time.perf_counter()
        outputs.append(model.predict_on_batch(normalised(batch)))
        times.append((time.perf_counter() - began) / BATCH)
        child.report_step(min(start + BATCH, len(photos)))
    parameters = sum(np.prod(weight.shape) for weight in model.trainable_weights)
    run = NetworkRun(np.concatenate(outputs)[: len(photos)], parameters, float(np.median(times)))
    save_file(flatten(run), path)


if __name__ == "__main__":
    _main(*sys.argv[1:])

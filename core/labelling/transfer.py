"""Pretrained networks against those trained from nothing, on one seeded sample and split."""

import hashlib
import math
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from core import cache
from core.catalogue import Catalogue
from core.errors import RackmatchError, one_of
from core.features import PRODUCT, layers
from core.jobs import Progress, silent, tracked
from core.labelling.examples import Examples
from core.labelling.heads import heads_for
from core.labelling.predictor import stored_inputs
from core.labelling.preprocessing import Preprocessing, scaling
from core.labelling.recipes import RECIPES, recipe_for
from core.labelling.split import FIT, TEST, TUNE, Split
from core.labelling.training import trained_model
from core.networks import applications, runtime
from core.networks.applications import NetworkRun
from core.networks.specs import WEIGHTS, NetworkSpec
from core.photos import Photo

SAMPLE = 1500
SAMPLES = range(10, 5001)
EPOCHS = 10
TIMED_PHOTOS = 8
# In units of the features' number, as each feature has a variance of 1.
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1, 3)
NETWORKS = {
    "siglip": "SigLIP",
    "inception": "InceptionV3",
    "resnet50": "ResNet-50",
    "vgg16": "VGG16",
    "densenet121": "DenseNet-121",
    "xception": "Xception",
} | {name: recipe.title for name, recipe in RECIPES.items() if recipe.preprocessing}
SIDES = {"inception": 139, "resnet50": 96, "vgg16": 64, "densenet121": 96, "xception": 96}
MIN_SIDE = 75


@dataclass(frozen=True)
class TransferScore:
    """One network's accuracy by field, or else the `fault` that kept it from running."""

    network: str
    accuracy: dict[str, float | None]
    parameters: int = 0
    seconds_per_photo: float = 0
    fault: str = ""

    def as_json(self) -> dict[str, Any]:
        if self.fault:
            return {"network": self.network, "not_run": self.fault}
        sizes = {"parameters": self.parameters, "seconds_a_photo": self.seconds_per_photo}
        return {"network": self.network, "accuracy": self.accuracy, **sizes}

    def row(self) -> dict[str, str]:
        shares = {f: "–" if share is None else f"{share:.1%}" for f, share in self.accuracy.items()}
        start = "ImageNet" if self.network in SIDES else "Photos and text"
        start = f"Nothing, {EPOCHS} epochs" if self.network in RECIPES else start
        return {
            "Network": NETWORKS[self.network],
            **shares,
            "Parameters": "–" if self.fault else f"{self.parameters / 1e6:.1f} M",
            "A photo": "–" if self.fault else f"{self.seconds_per_photo * 1000:.1f} ms",
            "Starts from": f"Not run. {self.fault}" if self.fault else start,
        }


@dataclass(frozen=True)
class TransferComparison:
    """`side` overrides SIDES, and `weights` is a folder of Keras's own files."""

    catalogue: Catalogue
    fields: Sequence[str] = ()
    sample: int = SAMPLE
    side: int | None = None
    weights: Path | None = None

    @cached_property
    def examples(self) -> Examples:
        if self.sample not in SAMPLES:
            raise RackmatchError(f"A sample holds {SAMPLES[0]} to {SAMPLES[-1]:,} products.")
        if self.side and Preprocessing(self.side).side < MIN_SIDE:
            raise RackmatchError(f"InceptionV3 needs photos of {MIN_SIDE} pixels or more.")
        if self.weights and not self.weights.is_dir():
            raise RackmatchError(f'No folder of weights at "{self.weights}".')
        products = self.catalogue.products
        heads = heads_for(products, self.fields)
        drawn = np.random.default_rng(0).permutation(len(products))[: self.sample]
        return Examples.of([products.products[i] for i in drawn.tolist()], heads, Split())

    def known(self) -> list[TransferScore]:
        found = {name: cache.load(self._key(name), NetworkRun) for name in NETWORKS}
        return [self._entry(name, run) for name, run in found.items() if run]

    def run(
        self, networks: Sequence[str] = (), progress: Progress = silent
    ) -> Iterator[TransferScore]:
        """Finished networks are cached. One whose weights cannot be had is listed as not run."""
        chosen = [one_of(name, NETWORKS, "network") for name in networks or NETWORKS]
        blank = dict.fromkeys(head.name for head in self.examples.heads)
        for name in chosen:
            try:
                run = cache.cached(
                    self._key(name), NetworkRun, partial(self._measure, name, progress)
                )
                yield self._entry(name, run)
            except RackmatchError as error:
                yield TransferScore(name, blank, fault=str(error))

    def _key(self, name: str) -> str:
        examples, file = self.examples, applications.in_folder(name, self.weights)
        basis = repr(
            (examples.digests, examples.targets.tolist(), file and file.stat().st_mtime_ns)
        )
        source = RECIPES.get(name) or (self.side if name in SIDES else PRODUCT.identity)
        return f"transfer/{name}/{source}/{hashlib.sha256(basis.encode()).hexdigest()}"

    def _entry(self, name: str, run: NetworkRun) -> TransferScore:
        test, accuracy = self.examples.rows(TEST), {}
        truths, guesses = self.examples.targets[test].T, run.outputs[test].T
        for head, true, guess in zip(self.examples.heads, truths, guesses, strict=True):
            right = (true == guess)[true >= 0]
            accuracy[head.name] = float(right.mean()) if len(right) else None
        return TransferScore(name, accuracy, run.parameters, run.seconds)

    def _measure(self, name: str, progress: Progress) -> NetworkRun:
        """The outputs are the (n, heads) predicted classes."""
        if name in RECIPES:
            return self._from_nothing(name, progress)
        found = self._siglip(progress) if name == "siglip" else self._imagenet(name, progress)
        return replace(found, outputs=linear_probe(found.outputs, self.examples))

    def _from_nothing(self, name: str, progress: Progress) -> NetworkRun:
        recipe = recipe_for(name, epochs=EPOCHS)
        with trained_model(self.catalogue, self.examples, recipe, progress, "transfer") as model:
            predictor, weights = model.predictor, model.predictor.weights
            inputs = predictor.inputs(self._timed_photos())
            count = sum(array.size for array in [*weights.kernel, *weights.bias])
            return NetworkRun(
                model.rows.predicted, count, _seconds_per_photo(lambda: predictor(inputs))
            )

    def _siglip(self, progress: Progress) -> NetworkRun:
        vectors = layers.of_stored(self.catalogue, self.examples.digests, progress)
        photos = self._timed_photos()
        return NetworkRun(
            np.stack([vector[: layers.POOLED] for vector in vectors]),
            _published_parameters("siglip", "vision_model.", progress),
            _seconds_per_photo(lambda: layers.of_photos(photos)),
        )

    def _imagenet(self, name: str, progress: Progress) -> NetworkRun:
        steps, stage = Preprocessing(self.side or SIDES[name]), f"Running {NETWORKS[name]}"
        weights = name != "inception" and applications.weights_of(name, self.weights, progress)
        photos = np.stack([*stored_inputs(self.catalogue, self.examples.digests, steps, progress)])
        if weights:
            return applications.features(
                name, weights, photos, lambda n: progress(stage, n, len(photos))
            )
        network = runtime.load(NetworkSpec(name, steps.side, runtime.can_quantise()), progress)
        batches = np.array_split(photos, len(photos) // applications.BATCH + 1)
        pools = [network(batch)[-1] for batch in tracked(batches, len(batches), stage, progress)]
        timed = np.resize(photos, (TIMED_PHOTOS, *photos.shape[1:]))
        return NetworkRun(
            np.concatenate(pools),
            _published_parameters(name, ("Conv2d", "Mixed"), progress),
            _seconds_per_photo(lambda: network(timed)),
        )

    def _timed_photos(self) -> list[Photo]:
        return [*map(self.catalogue.photo, (self.examples.digests * TIMED_PHOTOS)[:TIMED_PHOTOS])]


def linear_probe(features: np.ndarray, examples: Examples) -> np.ndarray:
    """(n, heads) classes by ridge regression, with the penalty that suits the tuning part best."""
    from sklearn.linear_model import Ridge

    features = scaling(features[examples.rows(FIT)]).scaled(features)
    predicted = []
    for true in examples.targets.T:
        fit, tune = ((examples.parts == part) & (true >= 0) for part in (FIT, TUNE))
        classes = np.unique(true[fit])
        wanted = (true[fit, None] == classes).astype(np.float32)
        guesses = []
        for penalty in PENALTIES:
            scores = Ridge(penalty * features.shape[1]).fit(features[fit], wanted).predict(features)
            guesses.append(classes[scores.reshape(len(features), -1).argmax(axis=1)])
        predicted.append(guesses[np.argmax([(guess == true)[tune].sum() for guess in guesses])])
    return np.stack(predicted, axis=1)


def _seconds_per_photo(work: Callable[[], object]) -> float:
    """The faster of two runs, as the first may load a network."""
    return min(timeit.repeat(work, number=1, repeat=2)) / TIMED_PHOTOS


def _published_parameters(name: str, prefix: str | tuple[str, ...], progress: Progress) -> int:
    with safe_open(WEIGHTS[name].fetch(progress), "numpy") as tensors:
        keys = filter(lambda key: key.startswith(prefix) and "running" not in key, tensors.keys())
        return sum(math.prod(tensors.get_slice(key).get_shape()) for key in keys)

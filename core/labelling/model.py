"""A trained model, and its one file in the catalogue's `trained` folder."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from core import validation
from core.arrays import Arrays, flatten, restore
from core.catalogue import TRAINED, Catalogue
from core.errors import RackmatchError
from core.features import layers
from core.files import write_whole
from core.labelling.agreement import Decoder
from core.labelling.curves import Curves
from core.labelling.heads import Head
from core.labelling.predictor import Predictor
from core.labelling.preprocessing import Preprocessing
from core.labelling.recipes import RECIPES, recipe_for
from core.labelling.split import Split
from core.networks.architectures import Parameters
from core.searching.engine import Engine

VERSION = 1
TOPS = (5, 10, 20)


@dataclass(frozen=True)
class Rows:
    """What the model made of the catalogue as it was in training.

    `digests` is (n, 32) bytes. `targets`, `predicted` and `confidence` are (n, heads).
    """

    digests: np.ndarray
    parts: np.ndarray
    targets: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray
    embeddings: np.ndarray

    @cached_property
    def places(self) -> dict[str, int]:
        return {digest.tobytes().hex(): i for i, digest in enumerate(self.digests)}


@dataclass(frozen=True)
class Run:
    """`epochs` is how many were planned. The times are those of the training steps."""

    epochs: float
    seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class _About:
    version: int
    heads: tuple[Head, ...]
    split: str
    preprocessing: Preprocessing | None
    run: Run


@dataclass(frozen=True, eq=False)
class LabelModel:
    """`auc` is by class, the heads side by side; `agreement` is (TOPS, heads). Both may be NaN."""

    heads: tuple[Head, ...]
    split: Split
    predictor: Predictor
    rows: Rows
    curves: Curves
    run: Run
    auc: np.ndarray
    agreement: np.ndarray

    @property
    def name(self) -> str:
        return self.predictor.name

    def save(self, catalogue: Catalogue) -> None:
        predictor, decoder = self.predictor, self.predictor.decoder
        about = _About(VERSION, self.heads, str(self.split), predictor.preprocessing, self.run)
        groups = {
            "weights": predictor.weights,
            "weights.centre": predictor.centre,
            "decoder": {"allowed": decoder.allowed, "temperatures": decoder.temperatures},
            "rows": self.rows,
            "curves": self.curves,
            "scores": {"auc": self.auc, "agreement": self.agreement},
        }
        write_whole(
            path_of(catalogue, self.name),
            safetensors.numpy.save(flatten(groups), {"about": json.dumps(asdict(about))}),
        )


def path_of(catalogue: Catalogue, name: str) -> Path:
    return catalogue.folder / TRAINED / f"labels-{recipe_for(name).name}.safetensors"


def trained(catalogue: Catalogue) -> list[str]:
    return [name for name in RECIPES if path_of(catalogue, name).is_file()]


def load(catalogue: Catalogue, name: str) -> LabelModel:
    """The same object until its file changes."""
    if not (path := path_of(catalogue, name)).is_file():
        raise RackmatchError(
            f'The model "{name}" has not been trained on {catalogue.name}. Train it on the Labels '
            f"page, or with: rackmatch train --model {name}"
        )
    return Engine.of(catalogue).from_file(path, partial(_load, name))


def _load(name: str, path: Path) -> LabelModel:
    """The file may have come in a stranger's zip, so all of it is checked."""
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["about"])
            if about["version"] > VERSION:
                raise RackmatchError(f"it has version {about['version']}, from a later release")
            arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (it is no mapping)
        return _checked(_assembled(name, validation.manifest(_About, about), arrays))
    except (SafetensorError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise RackmatchError(
            f'Cannot read the model "{path}": {error}. '
            f"Train it again: rackmatch train --model {name}"
        ) from None


def _assembled(name: str, about: _About, arrays: Arrays) -> LabelModel:
    if bool(about.preprocessing) != bool(RECIPES[name].preprocessing):
        raise ValueError("it holds another model")
    sizes = tuple(len(head.classes) for head in about.heads)
    decoder = Decoder(sizes, arrays["decoder.allowed"], arrays["decoder.temperatures"])
    weights = restore(Parameters, arrays, "weights")
    return LabelModel(
        about.heads,
        Split.parse(about.split),
        Predictor(name, about.preprocessing, weights, arrays["weights.centre"], decoder),
        restore(Rows, arrays, "rows"),
        restore(Curves, arrays, "curves"),
        about.run,
        arrays["scores.auc"],
        arrays["scores.agreement"],
    )


def _checked(model: LabelModel) -> LabelModel:
    rows, curves, steps = model.rows, model.curves, model.predictor.preprocessing
    sizes, allowed = model.predictor.decoder.sizes, model.predictor.decoder.allowed
    blank = np.zeros((1, steps.side, steps.side, 3) if steps else (1, layers.WIDTH), np.uint8)
    embedding = model.predictor(blank).embeddings
    count, points, heads = len(rows.digests), len(curves.epochs), len(sizes)
    shapes = [
        ((count, 32), [rows.digests]),
        ((count,), [rows.parts]),
        ((count, embedding.shape[1]), [rows.embeddings]),
        ((count, heads), [rows.targets, rows.predicted, rows.confidence]),
        ((points, 2, heads), [curves.loss, curves.accuracy]),
        ((points, 2), [curves.reconstruction]),
        ((points,), [curves.epochs]),
        ((sum(sizes),), [model.auc]),
        ((len(TOPS), heads), [model.agreement]),
    ]
    numbers = [(rows.targets, -1), (rows.predicted, 0), (allowed, -1)]
    if not (
        count
        and points
        and all(array.shape == shape for shape, arrays in shapes for array in arrays)
        and all(a.dtype == np.int32 and ((least <= a) & (a < sizes)).all() for a, least in numbers)
        and all(len(values) == len(head.fields) for head in model.heads for values in head.classes)
        and np.isfinite(embedding).all()
        and ((rows.confidence >= 0) & (rows.confidence <= 1)).all()
    ):
        raise ValueError("its parts do not fit together")
    return model

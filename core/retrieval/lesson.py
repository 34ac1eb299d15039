"""What confirmed pairs teach: how a worn photo's vector differs from its own packshot's."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.files import replacing
from core.sources.exports import TRAINED
from core.vectors import unit

VERSION = 1
SIZE = 768
# Fitted on a tuning set, by cross-validation.
SHRINKAGE = 3.0
BLEND = {"constant": 0.3, "plain": 0.2, "learned": 0.65}

Key = tuple[str, str]
"""A pair: the worn photo's content hash, and the product's id."""


@dataclass(frozen=True)
class Lesson:
    """Takes the mean difference off a query, and plays down the directions in which pairs differ.

    It knows no product, so it serves new ones too. `strength` runs from 0 (no effect) to 1.
    """

    differences: np.ndarray
    centre: np.ndarray
    strength: float = 1.0

    def similarities(self, query: np.ndarray, products: np.ndarray) -> np.ndarray:
        """In place of the cosines between a (768,) query and (n, 768) catalogue vectors."""
        offset, axes, damping = self._model
        vectors = np.vstack([query - offset, products]) - self.centre
        whitened = unit(vectors - vectors @ axes * damping @ axes.T)
        plain, learned = products @ query, whitened[1:] @ whitened[0]
        return blended(plain, _as_cosines(plain, learned), self.strength)

    @cached_property
    def _model(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        count = len(self.differences)
        offset = self.differences.sum(axis=0) / (count + 1)
        _, spreads, axes = np.linalg.svd(self.differences - offset, full_matrices=False)
        floor = SHRINKAGE * (spreads**2).sum() / min(count, SIZE // 2) / 2 + 1e-9
        return offset, axes.T, 1 - np.sqrt(floor / (spreads**2 + floor))


def blended(plain: np.ndarray, learned: np.ndarray, strength: float) -> np.ndarray:
    return plain + strength * (learned - plain)


def _as_cosines(plain: np.ndarray, learned: np.ndarray) -> np.ndarray:
    return BLEND["constant"] + BLEND["plain"] * plain + BLEND["learned"] * learned


@dataclass(frozen=True)
class Step:
    """One act of learning. `strength` is 0 if its lesson was not applied."""

    saved: tuple[Key, ...]
    """The pairs that it added to the confirmed matches."""
    taught: tuple[Key, ...]
    """The pairs whose differences it added."""
    strength: float


@dataclass(frozen=True)
class Ledger:
    """Every step so far, with a row of `differences` for each taught pair and a centre a step."""

    steps: tuple[Step, ...] = ()
    differences: np.ndarray = field(default_factory=lambda: np.zeros((0, SIZE), np.float32))
    centres: np.ndarray = field(default_factory=lambda: np.zeros((0, SIZE), np.float32))

    @cached_property
    def taught(self) -> list[Key]:
        return [key for step in self.steps for key in step.taught]

    @cached_property
    def lesson(self) -> Lesson | None:
        """That of the last step that was applied."""
        if not self.steps:
            return None
        if not (strength := self.steps[-1].strength):
            applied = [i for i, step in enumerate(self.steps) if step.strength]
            return self.up_to(applied[-1] + 1).lesson if applied else None
        return Lesson(self.differences, self.centres[-1], strength)

    def up_to(self, count: int) -> "Ledger":
        rows = sum(len(step.taught) for step in self.steps[:count])
        return Ledger(self.steps[:count], self.differences[:rows], self.centres[:count])

    def after(self, step: Step, differences: np.ndarray, centre: np.ndarray) -> "Ledger":
        return replace(
            self,
            steps=(*self.steps, step),
            differences=np.vstack([self.differences, differences]),
            centres=np.vstack([self.centres, centre]),
        )

    def save(self, catalogue: Catalogue) -> None:
        notes = json.dumps({"version": VERSION, "steps": [*map(asdict, self.steps)]}).encode()
        arrays = {
            name: getattr(self, name).astype(np.float16) for name in ("differences", "centres")
        }
        with replacing(path_in(catalogue)) as file:
            file.write(safetensors.numpy.save(arrays | {"notes": np.frombuffer(notes, np.uint8)}))


def path_in(catalogue: Catalogue) -> Path:
    return catalogue.folder / TRAINED / "matching.safetensors"


def stamp(catalogue: Catalogue) -> tuple[int, ...]:
    """Changes whenever the ledger does. Empty while there is none."""
    if not (path := path_in(catalogue)).exists():
        return ()
    status = path.stat()
    return status.st_mtime_ns, status.st_size, status.st_ino


def ledger_of(catalogue: Catalogue) -> Ledger:
    return _read(path_in(catalogue), now) if (now := stamp(catalogue)) else Ledger()


@lru_cache(maxsize=4)
def _read(path: Path, stamp: tuple[int, ...]) -> Ledger:
    try:
        arrays = safetensors.numpy.load(path.read_bytes())
        notes = json.loads(arrays["notes"].tobytes())
        if notes["version"] > VERSION:
            raise RackmatchError(f'"{path}" is from a later release. Upgrade Rackmatch to use it.')
        steps = tuple(
            Step(_keys(step["saved"]), _keys(step["taught"]), float(step["strength"]))
            for step in notes["steps"]
        )
        rows = sum(len(step.taught) for step in steps)
        return Ledger(
            steps,
            np.asarray_chkfinite(arrays["differences"], np.float32).reshape(rows, SIZE),
            np.asarray_chkfinite(arrays["centres"], np.float32).reshape(len(steps), SIZE),
        )
    except RackmatchError:
        raise
    except (SafetensorError, ValueError, KeyError, TypeError):
        raise RackmatchError(
            f'"{path}" is damaged. Delete it, and run `rackmatch learn` to make it again.'
        ) from None


def _keys(pairs: list[list[str]]) -> tuple[Key, ...]:
    return tuple((str(photo), str(product)) for photo, product in pairs)

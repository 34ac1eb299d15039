"""Every step of learning from pairs, and its one file in the catalogue's `trained` folder."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from core import validation
from core.arrays import flatten
from core.catalogue import TRAINED
from core.errors import RackmatchError
from core.files import write_whole
from core.methods.adapter import QueryAdapter
from core.networks.backbone import BACKBONE

VERSION = 2
FILE = Path(TRAINED, "matching.safetensors")

Pair = tuple[str, str]
"""The worn photo's content hash, and the product's id."""


@dataclass(frozen=True)
class Step:
    """One call of `learn` or `confirm`. `strength` is 0 if what it learned was not applied."""

    saved: tuple[Pair, ...]
    """The pairs that it added to the confirmed matches."""
    taught: tuple[Pair, ...]
    """The pairs whose differences it added."""
    strength: float
    cue_weights: dict[str, float] | None = None
    """None for the backbone's own, as in every step of a version 1 file."""
    verdict_offset: float = 0


def _no_vectors() -> np.ndarray:
    return np.zeros((0, BACKBONE.width), np.float32)


@dataclass(frozen=True)
class History:
    """It has a row of `differences` for each of its `pairs`, and one of `centres` for each step."""

    steps: tuple[Step, ...] = ()
    differences: np.ndarray = field(default_factory=_no_vectors)
    centres: np.ndarray = field(default_factory=_no_vectors)

    @cached_property
    def pairs(self) -> list[Pair]:
        return [pair for step in self.steps for pair in step.taught]

    @cached_property
    def applied(self) -> Step:
        """The last step that was applied, or an empty one."""
        return next((step for step in self.steps[::-1] if step.strength), Step((), (), 0))

    @cached_property
    def adapter(self) -> QueryAdapter | None:
        """That of the last step that was applied."""
        if not (applied := [i for i, step in enumerate(self.steps) if step.strength]):
            return None
        then = self.up_to(applied[-1] + 1)
        return QueryAdapter(then.differences, then.centres[-1], then.steps[-1].strength)

    def up_to(self, count: int) -> "History":
        rows = sum(len(step.taught) for step in self.steps[:count])
        return History(self.steps[:count], self.differences[:rows], self.centres[:count])

    def after(self, step: Step, differences: np.ndarray, centre: np.ndarray) -> "History":
        differences = np.vstack([self.differences, differences])
        return History((*self.steps, step), differences, np.vstack([self.centres, centre]))

    def save(self, path: Path) -> None:
        notes = json.dumps({"version": VERSION, "steps": [*map(asdict, self.steps)]})
        arrays = {
            name: getattr(self, name).astype(np.float16) for name in ("differences", "centres")
        }
        write_whole(path, safetensors.numpy.save(flatten(arrays | {"notes": notes})))

    @classmethod
    def load(cls, path: Path) -> "History":
        """An empty one if there is no file."""
        if not path.exists():
            return cls()
        try:
            arrays = safetensors.numpy.load(path.read_bytes())
            notes = json.loads(arrays["notes"].tobytes())
            if notes["version"] > VERSION:
                raise RackmatchError(
                    f'"{path}" is from a later release. Upgrade Rackmatch to use it.'
                )
            steps = validation.manifest(tuple[Step, ...], notes["steps"])
            rows, width = sum(len(step.taught) for step in steps), BACKBONE.width
            return cls(
                steps,
                np.asarray_chkfinite(arrays["differences"], np.float32).reshape(rows, width),
                np.asarray_chkfinite(arrays["centres"], np.float32).reshape(len(steps), width),
            )
        except RackmatchError:
            raise
        except (SafetensorError, ValueError, KeyError, TypeError):
            raise RackmatchError(
                f'"{path}" is damaged. Delete it, and run `rackmatch learn` to make it again.'
            ) from None

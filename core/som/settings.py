"""A map's settings: the paper's presets, the valid ranges and the decay that they imply."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Interval

from core import validation
from core.errors import RackmatchError
from core.som.arrays import Floats
from core.som.lattice import Lattice

Start = Literal["uniform", "gaussian", "sample", "pca"]
Topology = Literal["planar", "toroidal"]
Training = Literal["online", "batch"]

PAPER_SOM: Mapping[str, Any] = MappingProxyType(
    {"rows": 8, "cols": 8, "learning_rate": 1.0, "time_scale": 200, "radius": 4}
)
PAPER_ESOM: Mapping[str, Any] = MappingProxyType(
    {"rows": 50, "cols": 50, "learning_rate": 1.0, "time_scale": 200, "radius": 24}
)

MAX_SIDE = 1_000
MAX_ITERATIONS = 5_000_000
# Above 2 an update overshoots its sample by more than it was short, so the weights diverge.
MAX_LEARNING_RATE = 2

Side = Annotated[int, Interval(ge=1, le=MAX_SIDE)]
Radius = Annotated[float, Interval(ge=1e-3, le=10**6)]


@dataclass(frozen=True)
class Decay:
    """The (n_iter,) learning rates and radii of a training run."""

    learning_rates: Floats
    radii: Floats


@dataclass(frozen=True)
class Settings:
    """The checked parameters of a `SelfOrganizingMap`, which describes them."""

    rows: Side
    cols: Side
    learning_rate: Annotated[float, Interval(ge=1e-6, le=MAX_LEARNING_RATE)]
    time_scale: Annotated[float, Interval(ge=1, le=10**9)]
    radius: Radius
    seed: Annotated[int, Interval(ge=0, le=2**64 - 1)]
    stop_radius: Radius
    start: Start
    topology: Topology
    training: Training
    epochs: Annotated[int, Interval(ge=2, le=10_000)]
    snapshots: bool

    def __post_init__(self) -> None:
        validation.check_settings(self)
        if self.lattice.n_cells == 1:
            raise RackmatchError("A 1×1 map has nothing to organize. Raise rows or cols.")
        if self.radius <= self.stop_radius:
            raise RackmatchError(
                f"The map would not train: radius {self.radius} is not above stop_radius "
                f"{self.stop_radius}, where training ends. Raise radius or lower stop_radius."
            )
        if self.n_iter > MAX_ITERATIONS:
            raise RackmatchError(
                f"time_scale {self.time_scale} gives {self.n_iter:,} iterations, over the limit of "
                f"{MAX_ITERATIONS:,}. Lower it, or use batch training."
            )

    @property
    def lattice(self) -> Lattice:
        return Lattice(int(self.rows), int(self.cols), self.topology == "toroidal")

    @property
    def n_iter(self) -> int:
        """The epochs of batch training, or the online steps with a radius of the stop or more."""
        if self.training == "batch":
            return int(self.epochs)
        return math.floor(self.time_scale * math.log(self.radius / self.stop_radius)) + 1

    def decay(self) -> Decay:
        if self.training == "batch":
            radii = np.geomspace(self.radius, self.stop_radius, self.n_iter)
            return Decay(np.ones(self.n_iter), radii)
        fade = np.exp(-np.arange(self.n_iter) / self.time_scale)
        return Decay(self.learning_rate * fade, self.radius * fade)

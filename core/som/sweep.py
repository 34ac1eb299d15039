"""Both errors of a map over a grid of two settings."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.errors import RackmatchError
from core.jobs import Progress, silent, tracked
from core.som.arrays import Floats
from core.som.budget import MAX_SECONDS, check_budget, estimated_seconds
from core.som.estimator import SelfOrganizingMap
from core.som.features import checked_features
from core.som.settings import Settings

MAX_RUNS = 2_500


@dataclass(frozen=True)
class Axis:
    """A parameter of `SelfOrganizingMap` and the values to try for it."""

    setting: str
    values: Sequence[Any]


@dataclass(frozen=True)
class Sweep:
    """The (len(down.values), len(across.values)) errors, NaN where a map cannot train."""

    down: Axis
    across: Axis
    quantization_errors: Floats
    topographic_errors: Floats


def sweep(
    som: SelfOrganizingMap,
    X: ArrayLike,
    down: Axis,
    across: Axis,
    progress: Progress = silent,
    max_seconds: float = MAX_SECONDS,
) -> Sweep:
    """Trains on (n_samples, dim) features with each pair of values and `som`'s other settings.

    `som` is left as it is. A sweep that is estimated to outlast `max_seconds` is refused.
    """
    base = som.get_params() | {"snapshots": False}
    _check_axes(down, across, [name for name in base if name != "snapshots"])
    samples = checked_features(SelfOrganizingMap(), X, fitting=True)
    runs = _plan(base, down, across, samples, max_seconds)
    quantization, topographic = np.full((2, len(down.values), len(across.values)), np.nan)
    for spot, settings in tracked(runs.items(), len(runs), "Training maps", progress):
        placement = SelfOrganizingMap(**asdict(settings)).fit(samples).place(samples)
        quantization[spot] = placement.quantization_error
        topographic[spot] = placement.topographic_error
    return Sweep(down, across, quantization, topographic)


def _check_axes(down: Axis, across: Axis, names: list[str]) -> None:
    if down.setting == across.setting or not {down.setting, across.setting} <= set(names):
        raise RackmatchError(
            f'Cannot sweep "{down.setting}" against "{across.setting}". Choose two different '
            f"settings from: {', '.join(names)}."
        )
    if not 1 <= (n_runs := len(down.values) * len(across.values)) <= MAX_RUNS:
        raise RackmatchError(
            f"The sweep has {n_runs:,} pairs of values. Give it from 1 to {MAX_RUNS:,}."
        )


def _plan(
    base: dict[str, Any], down: Axis, across: Axis, samples: Floats, max_seconds: float
) -> dict[tuple[int, ...], Settings]:
    """The settings at each spot of the grid where a map can train."""
    runs, refusals = {}, []
    for spot in np.ndindex(len(down.values), len(across.values)):
        pair = {down.setting: down.values[spot[0]], across.setting: across.values[spot[1]]}
        try:
            settings = Settings(**base | pair)
            check_budget(settings, samples)
            runs[spot] = settings
        except RackmatchError as refusal:
            refusals.append(refusal)
    if not runs:
        raise refusals[0]
    if (seconds := sum(estimated_seconds(run, samples) for run in runs.values())) > max_seconds:
        raise RackmatchError(
            f"The sweep would run for about {seconds:,.0f} seconds, over the limit of "
            f"{max_seconds:,.0f}. Try fewer values or a smaller map."
        )
    return runs

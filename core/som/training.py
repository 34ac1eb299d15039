"""One training run, from its start to its weights and snapshots."""

from dataclasses import dataclass

import numpy as np

from core.som.arrays import Floats
from core.som.batch import train_batch
from core.som.online import train_online
from core.som.placement import Placement, place
from core.som.settings import Settings
from core.som.spaces import FeatureSpace, SampleSpan, span_is_cheaper
from core.som.starts import starting_weights

MAX_SNAPSHOTS = 40


@dataclass(frozen=True)
class TrainingFrame:
    """The (rows, cols) U-matrix and the training samples' places after some iterations."""

    iteration: int
    u_matrix: Floats
    placement: Placement


def snapshot_iterations(settings: Settings) -> set[int]:
    """Evenly spaced iterations from the start to the end, or none if snapshots are off."""
    count = MAX_SNAPSHOTS if settings.snapshots else 0
    return {round(iteration) for iteration in np.linspace(0, settings.n_iter, count)}


def train(settings: Settings, samples: Floats) -> tuple[Floats, list[TrainingFrame]]:
    """Maps (n_samples, dim) samples to (n_cells, dim) weights and the snapshots asked for."""
    lattice, rng = settings.lattice, np.random.default_rng(settings.seed)
    start = starting_weights(settings, samples, rng)
    # Distances come from dot products, which lose their precision far from the origin.
    centre = samples.mean(axis=0)
    start -= centre
    in_span = span_is_cheaper(len(samples), len(centre), lattice.n_cells)
    space = (SampleSpan if in_span else FeatureSpace)(start, samples - centre, lattice)

    def snapshot(iteration: int, weights: Floats) -> TrainingFrame:
        u_matrix = lattice.u_matrix(space.squared_gaps(weights))
        return TrainingFrame(iteration, u_matrix, place(weights, space.samples, lattice))

    weights = space.start.copy()
    snapshots = [snapshot(0, weights)] if settings.snapshots else []
    rule = train_batch if settings.training == "batch" else train_online
    run = rule(
        weights, space.samples, lattice, settings.decay(), rng, snapshot_iterations(settings)
    )
    snapshots += [snapshot(*report) for report in run]
    weights = space.to_features(weights)
    weights += centre
    return weights, snapshots

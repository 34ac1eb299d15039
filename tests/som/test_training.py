import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.som.estimator import SelfOrganizingMap
from core.som.settings import PAPER_ESOM, PAPER_SOM

ROWS, COLS = 6, 7
SMALL = {"rows": ROWS, "cols": COLS, "radius": 3, "time_scale": 60, "seed": 5}
SHAPES = pytest.mark.parametrize("shape", [(12, 90), (150, 5)], ids=["few samples", "many"])
TOPOLOGIES = pytest.mark.parametrize("topology", ["planar", "toroidal"])
STARTS = pytest.mark.parametrize("start", ["uniform", "gaussian", "sample", "pca"])
TRAININGS = pytest.mark.parametrize("training", ["online", "batch"])


def distances(weights, sample):
    return np.linalg.norm(weights - sample, axis=-1)


def winner(weights, sample):
    return np.unravel_index(distances(weights, sample).argmin(), (ROWS, COLS))


def neighbourhood(centre, radius, topology):
    down, across = (abs(np.indices((ROWS, COLS))[axis] - centre[axis]) for axis in (0, 1))
    if topology == "toroidal":
        down, across = np.minimum(down, ROWS - down), np.minimum(across, COLS - across)
    return np.exp(-(down**2 + across**2) / (2 * radius**2))[..., None]


def plain_online(samples, learning_rate, topology):
    """The weights before each step of the rule, and after the last."""
    rng = np.random.default_rng(5)
    history = [rng.random((ROWS, COLS, samples.shape[1]))]
    for step, drawn in enumerate(rng.integers(len(samples), size=1000)):
        fade, weights, sample = math.exp(-step / 60), history[-1], samples[drawn]
        if 3 * fade < 0.5:
            break
        pull = learning_rate * fade * neighbourhood(winner(weights, sample), 3 * fade, topology)
        history.append(weights + pull * (sample - weights))
    return history


def plain_u_matrix(weights, topology):
    heights = np.zeros((ROWS, COLS))
    sides = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    for (row, col), (down, across) in itertools.product(np.ndindex(ROWS, COLS), sides):
        if topology == "toroidal" or (0 <= row + down < ROWS and 0 <= col + across < COLS):
            neighbour = weights[(row + down) % ROWS, (col + across) % COLS]
            heights[row, col] += math.dist(weights[row, col], neighbour)
    return heights


@pytest.mark.parametrize(("preset", "n_iter"), [(PAPER_SOM, 416), (PAPER_ESOM, 775)])
def test_the_presets_take_as_many_iterations_as_in_the_paper(preset, n_iter):
    som = SelfOrganizingMap(**preset).fit(np.eye(3))
    assert som.n_iter_ == n_iter
    assert som.weights_.shape == (preset["rows"], preset["cols"], 3)


@SHAPES
@TOPOLOGIES
@pytest.mark.parametrize("learning_rate", [0.02, 0.5, 1.0, 2.0])
def test_online_weights_equal_a_plain_loop(shape, topology, learning_rate):
    samples = np.random.default_rng(0).random(shape)
    som = SelfOrganizingMap(**SMALL, learning_rate=learning_rate, topology=topology).fit(samples)
    assert_allclose(som.weights_, plain_online(samples, learning_rate, topology)[-1], 0, 1e-9)


def test_repeated_samples_train_as_in_a_plain_loop():
    samples = np.random.default_rng(0).random((4, 90)).repeat(3, axis=0)
    som = SelfOrganizingMap(**SMALL).fit(samples)
    assert_allclose(som.weights_, plain_online(samples, 1, "planar")[-1], 0, 1e-9)


@SHAPES
@TOPOLOGIES
def test_a_batch_epoch_takes_the_neighbourhood_weighted_mean(shape, topology):
    samples = np.random.default_rng(0).random(shape)
    weights = np.random.default_rng(5).uniform(
        samples.min(axis=0), samples.max(axis=0), (ROWS, COLS, shape[1])
    )
    for radius in (4, 2, 1):
        pulls = np.array([neighbourhood(winner(weights, x), radius, topology) for x in samples])
        weights = (pulls * samples[:, None, None]).sum(axis=0) / pulls.sum(axis=0)
    som = SelfOrganizingMap(**SMALL, training="batch", epochs=3, topology=topology)
    assert_allclose(som.set_params(radius=4, stop_radius=1).fit(samples).weights_, weights, 0, 1e-9)


def test_batch_training_spreads_evenly_over_a_large_square():
    samples = np.random.default_rng(0).random((20_000, 2)) / 1000
    placement = SelfOrganizingMap(10, 10, radius=5, training="batch").fit(samples).place(samples)
    # The mean distance to the centre of a square is 0.3826 of its side.
    assert placement.quantization_error == pytest.approx(0.3826 / 10 / 1000, rel=0.05)
    assert placement.topographic_error < 0.01


@SHAPES
@TOPOLOGIES
def test_snapshots_show_the_plain_loop_at_their_iterations(shape, topology):
    samples = np.random.default_rng(0).random(shape)
    history = plain_online(samples, 0.5, topology)
    som = SelfOrganizingMap(**SMALL, learning_rate=0.5, topology=topology, snapshots=True)
    frames = som.fit(samples).snapshots_
    assert (len(frames), frames[0].iteration, frames[-1].iteration) == (40, 0, len(history) - 1)
    for frame in frames[::3]:
        weights = history[frame.iteration]
        nearest = [distances(weights, sample).min() for sample in samples]
        assert_allclose(frame.u_matrix, plain_u_matrix(weights, topology), 1e-7)
        assert_array_equal(frame.placement.winners, [winner(weights, x) for x in samples])
        assert frame.placement.quantization_error == pytest.approx(np.mean(nearest))


def test_a_replay_ends_on_the_fitted_winners_even_among_equal_cells(blobs):
    samples = blobs(3, 5, 100)[0].astype(np.float32)
    som = SelfOrganizingMap(20, 20, radius=10, training="batch", snapshots=True).fit(samples)
    assert_array_equal(som.snapshots_[-1].placement.winners, som.winners(samples))


@SHAPES
@TRAININGS
def test_snapshots_are_opt_in_and_leave_the_weights_alone(shape, training):
    samples = np.random.default_rng(0).random(shape, dtype=np.float32)
    plain = SelfOrganizingMap(**SMALL, training=training).fit(samples)
    recorded = SelfOrganizingMap(**SMALL, training=training, snapshots=True).fit(samples)
    assert plain.snapshots_ == []
    assert_array_equal(recorded.weights_, plain.weights_)


@STARTS
@TRAININGS
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_start_finds_the_blobs_in_the_precision_given(blobs, start, training, dtype):
    samples = blobs(3, 5, 100)[0].astype(dtype)
    som = SelfOrganizingMap(**SMALL, start=start, training=training).fit(samples)
    assert som.weights_.dtype == dtype
    # A sample lies about 0.05 * sqrt(100) from its blob's centre, and 4 from the others.
    assert som.quantization_error(samples) < 0.6


@STARTS
def test_the_seed_decides_the_map(blobs, start):
    samples, _ = blobs(3, 5, 10)
    first, again, other = (
        SelfOrganizingMap(**SMALL | {"seed": seed}, start=start).fit(samples).weights_
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


@STARTS
@TRAININGS
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (5, 30)])
def test_identical_samples_pull_a_cell_onto_them(start, training, shape):
    samples = np.full(shape, 3, np.float32)
    som = SelfOrganizingMap(**SMALL, start=start, training=training, snapshots=True).fit(samples)
    assert som.quantization_error(samples) == pytest.approx(0, abs=1e-4)


def test_the_pca_start_lays_the_longer_side_along_the_data():
    line = np.linspace(0, 1, 50)[:, None] * [3, 4]
    som = SelfOrganizingMap(1, 9, radius=2, start="pca", snapshots=True).fit(line)
    cells = som.snapshots_[0].placement.cells
    assert set(cells) == set(range(9))
    assert list(cells) in (sorted(cells), sorted(cells, reverse=True))


def test_float32_features_far_from_the_origin_keep_their_detail(blobs):
    samples = (blobs(3, 20, 25)[0] + 5000).astype(np.float32)
    assert SelfOrganizingMap(**PAPER_SOM).fit(samples).quantization_error(samples) < 0.3


def test_the_decay_curves_fall_by_e_in_one_time_scale():
    decay = SelfOrganizingMap(**PAPER_SOM).fit(np.eye(3)).decay_
    assert_allclose(decay.learning_rates[[0, 200]], [1, 1 / math.e])
    assert_allclose(decay.radii[[0, 200]], [4, 4 / math.e])

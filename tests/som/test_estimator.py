import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from core.errors import RackmatchError
from core.som.estimator import SelfOrganizingMap


def map_with(weights, topology="planar"):
    weights = np.array(weights, float)[..., None]
    som = SelfOrganizingMap(*weights.shape[:2], radius=1, time_scale=1, topology=topology)
    som.fit([[0.0]]).weights_ = weights
    return som


@parametrize_with_checks(
    [
        SelfOrganizingMap(4, 3, radius=2, time_scale=20),
        SelfOrganizingMap(4, 3, radius=2, training="batch", epochs=5, start="pca"),
    ]
)
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_samples_land_on_their_nearest_cells():
    som, samples = map_with([[0, 10, 20], [30, 40, 50]]), [[1], [48], [53], [22]]
    assert_array_equal(som.predict(samples), [0, 5, 5, 2])
    assert_array_equal(som.winners(samples), [[0, 0], [1, 2], [1, 2], [0, 2]])
    assert_array_equal(som.hit_counts(samples), [[1, 0, 1], [0, 0, 2]])
    assert som.quantization_error(samples) == pytest.approx((1 + 2 + 3 + 2) / 4)
    assert som.score(samples) == pytest.approx(-2)


@pytest.mark.parametrize(("topology", "error"), [("planar", 0.5), ("toroidal", 0)])
def test_topographic_error_counts_corners_and_joined_borders_as_touching(topology, error):
    som = map_with([[0, 50, 90, 1], [70, 200, 51, 300]], topology)
    assert som.topographic_error([[0.4], [50.4]]) == error


@pytest.mark.parametrize(("topology", "heights"), [("planar", [1, 3, 2]), ("toroidal", [4, 3, 5])])
def test_the_u_matrix_sums_the_distances_to_neighbours(topology, heights):
    assert_array_equal(map_with([[0, 1, 3]], topology).u_matrix(), [heights])


def test_an_unfitted_map_has_no_u_matrix():
    with pytest.raises(NotFittedError):
        SelfOrganizingMap().u_matrix()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rows": 0}, "rows=0"),
        ({"cols": 2.5}, "cols=2.5.*whole number"),
        ({"rows": 1, "cols": 1}, "Raise rows or cols"),
        ({"learning_rate": 0}, "learning_rate=0"),
        ({"learning_rate": 2.1}, "learning_rate=2.1.* to 2"),
        ({"time_scale": float("nan")}, "time_scale=nan"),
        ({"radius": float("inf")}, "radius=inf"),
        ({"radius": "4"}, "radius='4'"),
        ({"stop_radius": 0}, "stop_radius=0"),
        ({"radius": 0.5}, "would not train.*Raise radius"),
        ({"seed": -1}, "seed=-1"),
        ({"epochs": 0}, "epochs=0"),
        ({"start": "zeros"}, "uniform, gaussian, sample, pca"),
        ({"rows": 1000, "cols": 1000}, "GiB of memory.*Lower rows"),
        ({"time_scale": 1e8}, "iterations.*Lower it"),
        ({"rows": 200, "cols": 200, "time_scale": 1e6}, "minutes.*time_scale"),
        ({"rows": 300, "cols": 300, "training": "batch", "epochs": 10_000}, "minutes.*epochs"),
    ],
)
def test_unusable_settings_are_refused(settings, message):
    with pytest.raises(RackmatchError, match=message):
        SelfOrganizingMap(**settings).fit(np.zeros((400, 2048), np.float32))


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([], "at least one row"),
        (np.empty((0, 2)), "at least one row"),
        (np.empty((2, 0)), "at least one row"),
        ([[0, 1], [np.nan, 1]], "Row 1 .* NaN"),
        ([[0, -np.inf], [0, 1]], "Row 0 .* infinity"),
        (np.full((2, 2), 1e30, np.float32), "Scale them down"),
    ],
)
def test_unusable_features_are_refused(features, message):
    with pytest.raises(RackmatchError, match=message):
        SelfOrganizingMap().fit(features)


def test_features_of_another_length_cannot_be_placed():
    with pytest.raises(RackmatchError, match="expecting 1 features"):
        map_with([[0, 1]]).place([[0, 1]])

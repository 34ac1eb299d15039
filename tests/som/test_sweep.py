import numpy as np
import pytest

from core.errors import RackmatchError
from core.som.estimator import SelfOrganizingMap
from core.som.sweep import Axis, sweep

SAMPLES = np.random.default_rng(0).random((30, 4))
SEEDS = Axis("seed", [0, 1])


def small_map(**settings):
    return SelfOrganizingMap(**{"rows": 4, "cols": 5, "radius": 2, "time_scale": 20} | settings)


def test_each_spot_holds_the_errors_of_its_own_map():
    som = small_map(topology="toroidal")
    result = sweep(som, SAMPLES, Axis("radius", [1, 2, 3]), SEEDS)
    alone = small_map(topology="toroidal", radius=3, seed=1).fit(SAMPLES)
    assert result.quantization_errors.shape == result.topographic_errors.shape == (3, 2)
    assert result.quantization_errors[2, 1] == alone.quantization_error(SAMPLES)
    assert result.topographic_errors[2, 1] == alone.topographic_error(SAMPLES)
    assert vars(som) == vars(small_map(topology="toroidal"))


def test_pairs_that_cannot_train_are_left_blank_and_out_of_the_progress():
    reports = []
    radii = Axis("radius", [0.2, 2])
    result = sweep(small_map(), SAMPLES, radii, SEEDS, lambda *report: reports.append(report[1:]))
    assert np.isnan(result.quantization_errors).tolist() == [[True, True], [False, False]]
    assert reports == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        (Axis("sigma", [1]), "settings from: .*radius"),
        (SEEDS, "two different"),
        (Axis("radius", []), "0 pairs"),
        (Axis("radius", range(2000)), "4,000 pairs"),
        (Axis("radius", [0.1]), "would not train"),
        (Axis("time_scale", [3e6] * 20), "sweep would run for"),
    ],
)
def test_an_unusable_sweep_is_refused(axis, message):
    with pytest.raises(RackmatchError, match=message):
        sweep(small_map(), SAMPLES, axis, SEEDS)

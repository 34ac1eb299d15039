import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score

from core.errors import RackmatchError
from core.som.clusters import find_parts
from core.som.estimator import SelfOrganizingMap
from core.som.settings import PAPER_ESOM, PAPER_SOM


@pytest.mark.parametrize("preset", [PAPER_SOM, PAPER_ESOM], ids=["SOM", "ESOM"])
@pytest.mark.parametrize("topology", ["planar", "toroidal"])
@pytest.mark.parametrize("n_blobs", [2, 3, 6])
def test_separated_blobs_become_the_parts(blobs, preset, topology, n_blobs):
    samples, labels = blobs(n_blobs, 12, 200)
    parts = find_parts(SelfOrganizingMap(**preset, topology=topology).fit(samples), samples)
    assert parts.count == n_blobs
    assert adjusted_rand_score(labels, parts.of_samples) == 1


@pytest.mark.parametrize("n_parts", [1, 2, 5, 15])
def test_requested_parts_are_connected_occupied_and_numbered_by_size(blobs, n_parts):
    samples, _ = blobs(3, 24, 50)
    som = SelfOrganizingMap(**PAPER_SOM).fit(samples)
    parts = find_parts(som, samples, n_parts)
    sizes = np.bincount(parts.of_samples, minlength=n_parts).tolist()
    assert parts.count == n_parts
    assert sizes == sorted(sizes, reverse=True) and sizes[-1] > 0
    assert all(ndimage.label(parts.of_cells == part)[1] == 1 for part in range(n_parts))
    assert_array_equal(parts.of_samples, parts.of_cells[tuple(som.winners(samples).T)])


@pytest.mark.parametrize(
    ("topology", "expected"),
    [("planar", [1, 1, 0, 0, 0, 0, 0]), ("toroidal", [0, 0, 1, 1, 1, 0, 0])],
)
def test_a_part_crosses_the_border_only_on_a_torus(topology, expected):
    samples = np.array([[0.0], [1], [20], [20.5], [21], [3], [2.5]])
    if topology == "planar":
        samples[5:] += 15
    som = SelfOrganizingMap(1, 7, radius=1, topology=topology).fit(samples)
    som.weights_ = samples[None]
    assert_array_equal(find_parts(som, samples, 2).of_cells, [expected])


@pytest.mark.parametrize("n_parts", [None, 4])
def test_identical_samples_make_one_part(n_parts):
    samples = np.ones((5, 3))
    assert find_parts(SelfOrganizingMap(**PAPER_SOM).fit(samples), samples, n_parts).count == 1


@pytest.mark.parametrize("n_parts", [0, -1, 2.5])
def test_an_impossible_number_of_parts_is_refused(n_parts):
    with pytest.raises(RackmatchError, match="whole number from 1"):
        find_parts(SelfOrganizingMap(**PAPER_SOM).fit(np.eye(3)), np.eye(3), n_parts)

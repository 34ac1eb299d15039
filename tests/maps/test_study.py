import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from core import RackmatchError
from core.maps import exports, map_figures, pictures, training_figures
from core.maps.study import Study
from core.maps.tuning import DEFAULT

RED, BLUE = (200, 0, 0), (0, 0, 200)


def test_each_window_is_drawn_on_its_winning_cell(halves):
    study = Study([halves()], DEFAULT.changed({"rows": 4, "cols": 6}))
    board = pictures.mosaic(study)
    y, x = ((study.placement.winners + 0.5) * board.cell).astype(int).T
    assert_allclose(board.pixels[y, x], [RED] * 8 + [BLUE] * 8, atol=2)


def test_only_occupied_cells_take_clicks(halves):
    study = Study([halves()], DEFAULT.changed({"rows": 4, "cols": 6}))
    (points,) = map_figures.flat_map(study, pictures.mosaic(study)).data
    occupied = np.argwhere(study.placement.hit_counts).tolist()
    assert sorted(map(list, zip(points.y, points.x, strict=True))) == occupied


def test_parts_tint_the_halves_of_the_photo(halves):
    study = Study([halves()], DEFAULT.changed({"parts": 2}))
    (photo,) = pictures.parts_on_photos(study)
    top, bottom = study.parts.of_samples[[0, -1]]
    assert_array_equal(study.parts.of_samples, [top] * 8 + [bottom] * 8)
    # The first part is blue and the second orange.
    strongest = {0: 2, 1: 0}
    assert set(photo[:300, 5].argmax(axis=1)) == {strongest[top]}
    assert set(photo[340:, 5].argmax(axis=1)) == {strongest[bottom]}


def test_a_window_of_the_second_photo_is_shown_on_that_photo(halves):
    study = Study([halves(), halves(offset=1)], DEFAULT)
    first, second = pictures.windows_on_photos(study, [16])
    assert tuple(second[80, 80]) == RED
    assert tuple(first[80, 80]) == tuple(second[80, 400]) != RED


def test_the_replay_ends_on_the_map_that_is_shown(halves):
    study = Study([halves()], DEFAULT)
    frames = training_figures.replay(study).frames
    windows = frames[-1].data[1]
    assert (len(frames), frames[-1].name) == (40, "416")
    assert_array_equal(np.column_stack([windows.y, windows.x]), study.placement.winners)


def test_a_sweep_holds_the_error_of_the_run_with_those_settings(halves):
    study = Study([halves()], DEFAULT.changed({"time_scale": 25}))
    errors = training_figures.sweep_maps(study.sweep("radius", "seed"))["Quantization error"].data[
        0
    ]
    spot = errors.y.index(4), errors.x.index(0)
    assert errors.z[spot] == pytest.approx(study.placement.quantization_error)


def test_a_sweep_over_its_time_limit_is_refused(halves):
    with pytest.raises(RackmatchError, match="over the limit"):
        Study([halves()], DEFAULT).sweep("rows", "cols", max_seconds=0)


@pytest.mark.parametrize("shape", [(8, 8), (2, 64), (64, 2), (1, 3)])
def test_exports_hold_the_map_whatever_its_shape(halves, shape):
    tuning = DEFAULT.changed({"rows": shape[0], "cols": shape[1]})
    study = Study([halves(), halves()], tuning)
    files = {name: io.BytesIO(make()) for name, make in exports.files(study).items()}
    width, height = Image.open(files["u-matrix.png"]).size
    assert height * shape[1] == width * shape[0]
    arrays = np.load(files["arrays.npz"], allow_pickle=False)
    assert_array_equal(arrays["weights"], tuning.estimator().fit(arrays["features"]).weights_)
    assert arrays["boxes"][-1].tolist() == [120, 120, 160, 160]


def test_a_name_stays_text_in_the_report(halves):
    report = exports.files(Study([halves("<script>x()</script>")], DEFAULT))["report.html"]()
    assert b"<h1>&lt;script&gt;x()&lt;/script&gt;</h1>" in report
    assert b"<script>x()" not in report

import json

import numpy as np
import pytest

from core.maps import tuning


def test_a_photo_and_a_product_share_a_map_with_saved_settings(
    rackmatch, catalogue, worn, tmp_path
):
    tuning.save(catalogue, "wide", tuning.DEFAULT.changed({"cols": 12}))
    photo, out = worn["D001"][0], tmp_path / "plots"
    options = ["--product", "D001", "--preset", "wide", "--set", "rows=5", "--out", out, "--json"]
    run = rackmatch(
        "som", photo, "--box", "100,100,300,300", "--catalogue", catalogue.folder, *options
    )
    line, arrays = json.loads(run.stdout), np.load(out / "arrays.npz")
    assert line["iterations"] == 416
    assert sorted(line["files"]) == sorted(map(str, out.iterdir()))
    assert arrays["weights"].shape == (5, 12, 2048)
    assert arrays["boxes"][arrays["owners"] == 1][[0, -1]].tolist() == [
        [100, 100, 150, 150],
        [250, 250, 300, 300],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give a PHOTO"),
        (["missing.jpg"], "No photo at"),
        (["--product", "D999"], 'no product "D999"'),
        (["--product", "D001", "--preset", "nope"], 'called "nope"'),
        (["--product", "D001", "--set", "radius=0.2"], "would not train"),
        (["--product", "D001", "--set", "rows=1000", "--set", "cols=1000"], "GiB of memory"),
        (["--product", "D001", "--sweep", "rows", "hue"], 'Cannot sweep "hue"'),
    ],
)
def test_bad_input_is_explained(rackmatch, shared_catalogue, tmp_path, options, message):
    run = rackmatch(
        "som", *options, "--catalogue", shared_catalogue.folder, "--out", tmp_path / "out"
    )
    assert run.exit_code and message in run.stderr
    assert not (tmp_path / "out").exists()

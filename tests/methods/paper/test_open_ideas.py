import numpy as np
import pytest

from core import Box
from core.features.extraction import Region
from core.features.gram import root_of_gram
from core.features.keypoints import SiftPlaces
from core.index.projection import Projection
from core.methods.method import Query
from core.methods.paper.kdrp import draw_windows
from core.methods.paper.texture import _half_whitening
from core.methods.registry import make_method
from core.photos.photo import read_photo
from core.photos.windows import sliding_windows
from core.searching.engine import Engine


def test_the_gram_matrix_is_rooted_and_weighted():
    maps = np.array([[[3.0, 0], [0, 2], [50, 50]]])
    # The Gram matrix is diag(9, 16), whose root is diag(3, 4).
    assert root_of_gram(maps, np.array([[1, 4, 0]])) == pytest.approx([0.6, 0, 0.8])


def test_whitening_through_the_rows_equals_whitening_through_the_columns(monkeypatch):
    for module in ("index.projection", "methods.paper.texture"):
        monkeypatch.setattr(f"core.{module}.SHRINKAGE", 0)
    rows = np.random.default_rng(0).normal(size=(12, 30)).astype(np.float32)
    plain, ours = Projection.fit(rows, 5)(rows), _half_whitening(rows, 5)(rows)
    np.testing.assert_allclose(ours @ ours.T, plain @ plain.T, atol=1e-4)


def test_keypoints_are_placed_in_the_photo_and_draw_the_windows_to_them():
    pixels = np.full((800, 1000, 3), 200, np.uint8)
    blocks = np.random.default_rng(0).integers(256, size=(40, 15, 1))
    pixels[:, 700:] = blocks.repeat(20, 0).repeat(20, 1)
    box = Box(200, 100, 1000, 800)
    (found,) = SiftPlaces().extract([Region.of(read_photo(pixels), box)])
    assert np.median(found, axis=0) == pytest.approx((850, 450), abs=50)
    windows = sliding_windows(box, 0.25, 0.5)
    drawn = windows[draw_windows(windows, found, 0.25)]
    assert (len(drawn), len(windows)) == (18, 72)
    assert (drawn[:, 2] > 700).mean() > 0.85 > 0.6 > (windows[:, 2] > 700).mean()


def test_a_plain_photo_still_has_windows():
    windows = sliding_windows(Box(0, 0, 100, 100), 0.5, 1)
    assert len(set(draw_windows(windows, np.zeros((0, 2)), 0.5))) == 2


def test_pairing_like_parts_only_takes_matches_away(shared_catalogue, worn):
    best, same = (
        Engine.of(shared_catalogue).fitted(make_method("parts", {"pairing": how}))
        for how in ("best", "same")
    )
    path, box = worn["D003"]
    query = next(best.query_extractor.cached([Region.of(read_photo(path), box)]))
    free, paired = (method.score(Query(query, np.ones(6, bool))).scores for method in (best, same))
    assert paired.argmax() == 2
    assert paired[2] <= free[2] + 1e-6
    assert paired.sum() < free.sum()

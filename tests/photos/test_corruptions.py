import numpy as np
import pytest

from core import Box, RackmatchError
from core.photos.corruptions import KINDS, corrupt
from core.photos.photo import read_photo

BOX = Box(150, 200, 400, 500)


@pytest.fixture(scope="module")
def photo():
    pixels = np.full((800, 600, 3), 200, np.uint8)
    pixels[BOX.top : BOX.bottom, BOX.left : BOX.right] = (200, 0, 0)
    return read_photo(pixels)


@pytest.fixture(scope="module")
def scene():
    return read_photo(np.full((300, 400, 3), (0, 0, 255), np.uint8))


@pytest.mark.parametrize("kind", KINDS)
def test_the_box_follows_what_it_held_and_the_seed_decides_the_rest(kind, photo, scene):
    (copy, box), again, other = (corrupt(photo, BOX, kind, seed, scene) for seed in (0, 0, 1))
    assert (copy.data, box) == (again[0].data, again[1])
    assert copy.data != other[0].data
    pixels = copy.pixels().astype(int)
    ys, xs = np.nonzero(pixels[..., 0] > 2 * pixels[..., 1] + 30)
    assert [xs.min(), ys.min(), xs.max(), ys.max()] == pytest.approx(list(box), abs=5)


def test_the_copies_keep_to_their_stated_ranges(photo, scene):
    for seed in range(5):
        assert 240 <= corrupt(photo, None, "phone", seed)[0].size[0] <= 400
        assert 119 <= corrupt(photo, None, "light", seed)[0].pixels()[0, 0, 0] <= 221
    cluttered, box = corrupt(photo, photo.region(), "clutter", scene=scene)
    assert box.height == cluttered.size[1] // 3


@pytest.mark.parametrize("size", [(8, 8), (8, 3000), (3000, 8)])
@pytest.mark.parametrize("kind", ["phone", "clutter"])
def test_a_sliver_keeps_a_box_that_can_be_searched(size, kind):
    sliver = read_photo(np.zeros((*size, 3), np.uint8))
    copy, box = corrupt(sliver, Box(0, 0, 8, 8), kind)
    assert copy.region(box) == box


def test_an_unknown_kind_is_refused_with_the_kinds(photo):
    with pytest.raises(RackmatchError, match=r"fog.*tilt, blur"):
        corrupt(photo, None, "fog")

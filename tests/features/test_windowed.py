import numpy as np
import pytest

from core import Box
from core.features.colour_names import ColourName
from core.features.extraction import Region
from core.features.windowed import InceptionWindows
from core.photos.photo import read_photo


def patch_on_white(colour):
    pixels = np.full((200, 200, 3), 255, np.uint8)
    pixels[10:90, 110:190] = colour
    return read_photo(pixels)


def test_a_window_has_the_features_of_its_own_crop():
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    windows = InceptionWindows(shares=(0.5,), stride=1, side=139)
    (found,) = windows.extract([Region.of(read_photo(noise), Box(50, 20, 250, 220))])
    (alone,) = InceptionWindows((), side=139).extract(
        [Region.of(read_photo(noise[120:220, 50:150]))]
    )
    assert found.boxes[2].tolist() == [50, 120, 150, 220]
    np.testing.assert_array_equal(found.windows[2], alone.windows[0])
    assert not np.array_equal(found.windows[2], found.windows[1])


def test_blank_windows_are_left_out_and_distorted_copies_added():
    windows = InceptionWindows((0.5,), stride=1, side=139, skip_blank=True, distortions=1)
    (found,) = windows.extract([Region.of(patch_on_white((200, 0, 0)))])
    assert found.boxes.tolist() == [[100, 0, 200, 100]] * 2
    assert not np.array_equal(*found.windows)


def test_other_settings_or_boxes_never_share_cached_features():
    photo = patch_on_white((0, 0, 0))
    keys = {
        extractor.key(Region.of(photo, box))
        for extractor in (
            InceptionWindows(),
            InceptionWindows(stride=1),
            InceptionWindows(side=139),
        )
        for box in (None, Box(0, 0, 50, 50))
    }
    assert len(keys) == 6


@pytest.mark.parametrize(
    ("colour", "name"),
    [
        ((20, 20, 24), "black"),
        ((25, 35, 80), "blue"),
        ((240, 170, 190), "pink"),
        ((225, 205, 175), "beige"),
    ],
)
def test_the_main_colour_is_that_of_the_foreground(colour, name):
    (found,) = ColourName().extract([Region.of(patch_on_white(colour))])
    assert found == name

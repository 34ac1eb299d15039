import numpy as np
import pytest

from core.features.colour import colour_signature, compare_colours

RED, BLUE = (200, 20, 20), (20, 20, 200)


def signature(*colours, weights=None):
    return colour_signature(
        np.array([colours], np.uint8), np.array([weights or [1] * len(colours)])
    )


def test_half_the_pixels_in_common_give_the_root_of_a_half():
    assert signature(RED, BLUE) @ signature(RED) == pytest.approx(0.5**0.5, abs=1e-3)


def test_pixels_of_no_weight_do_not_count():
    assert signature(RED, BLUE, weights=[1, 0]) @ signature(RED) == pytest.approx(1)


def test_navy_is_nearer_a_lighter_navy_than_black():
    navy = signature((25, 28, 52))
    assert navy @ signature((35, 38, 65)) > 0.8 > 0.4 > navy @ signature((28, 28, 28))


def test_the_gaps_tell_a_shade_from_a_hue_in_the_light_that_fits_best():
    def of(*colours):
        return np.array([colour_signature(np.uint8([[c]]), np.ones((1, 1))) for c in colours])

    grey, dark, red, green = (150, 150, 150), (60, 60, 60), (200, 90, 90), (60, 140, 80)
    _, ((lightness, hue),) = compare_colours(of(grey), of(dark))
    assert (round(lightness), round(hue, 2)) == (4, 0)
    _, ((lightness, hue),) = compare_colours(of(red), of(green))
    assert hue > 5 * lightness
    similarity, gaps = compare_colours(of(red, grey), of(grey))
    np.testing.assert_allclose([*similarity, *gaps[0]], [1, 0, 0], atol=1e-3)

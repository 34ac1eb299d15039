import numpy as np
import pytest

from core.features.colour import colour_signature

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

import numpy as np
import pytest

from core.photos.light import balanced


def test_dim_tinted_light_is_undone_but_a_blue_sky_is_not_light():
    grey, white = (np.full((9, 9, 3), level, np.uint8) for level in (120, 240))
    light = np.array([0.7, 0.6, 0.55])
    lit = [(each * light).astype(np.uint8) for each in (grey, white)]
    assert balanced(*lit)[0, 0].tolist() == pytest.approx([120] * 3, abs=2)
    sky = np.full((9, 9, 3), (130, 180, 245), np.uint8)
    assert balanced(grey, sky)[0, 0].tolist() == [120] * 3

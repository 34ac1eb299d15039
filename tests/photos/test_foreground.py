import numpy as np

from core.photos.foreground import foreground


def test_an_off_white_garment_is_told_from_its_backdrop_with_its_inside():
    pixels = np.full((100, 100, 3), 246, np.uint8)
    pixels[20:80, 30:70] = 236
    pixels[40:60, 40:60] = 246
    mask = foreground(pixels)
    assert mask[21:79, 31:69].all()
    assert mask.sum() < 62 * 42


def test_a_photo_with_no_backdrop_or_no_subject_is_all_foreground():
    assert foreground(np.random.default_rng(0).integers(0, 256, (50, 50, 3), np.uint8)).all()
    assert foreground(np.full((50, 50, 3), 200, np.uint8)).all()

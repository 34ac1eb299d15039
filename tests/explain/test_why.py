import numpy as np
import pytest

from core import Box, search, why
from core.explain.why import draw_why
from core.photos.photo import read_photo


def test_a_shifted_packshots_regions_correspond_by_that_shift(shared_catalogue, shop):
    pixels = read_photo(next(shop.glob("catalogue/D001*"))).pixels()
    photo = read_photo(np.pad(pixels, ((300, 0), (200, 0), (0, 0)), "edge"))
    results = search(shared_catalogue, photo, Box(200, 300, *photo.size))
    reasons = why(shared_catalogue, results, results[0])
    shifts = [np.subtract([*query], [*own]) for query, own in reasons.regions]
    assert np.median(shifts, axis=0) == pytest.approx([200, 300] * 2, abs=45)
    assert sum(reasons.shares.values()) == pytest.approx(1)
    assert read_photo(draw_why(photo, results, reasons)).size[1] == 420
    plain = search(shared_catalogue, photo, method="pooled")
    assert why(shared_catalogue, plain, plain[0]) is None

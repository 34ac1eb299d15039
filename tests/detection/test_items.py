"""Items from maps that are drawn by hand, on a photo of 560×560: ten pixels a cell."""

from types import SimpleNamespace

import numpy as np
import pytest

from core import Box
from core.detection.garment import Mask
from core.detection.items import ClothesMap
from core.kinds import CLASSES


def items(*pieces):
    """Each piece is its classes' chances, its cells' box, and perhaps the box that they guess."""
    cells = np.zeros((56, 56, len(CLASSES) + 4), np.float32)
    cells[..., CLASSES.index("background")] = 20
    for chances, (left, top, right, bottom), *guess in pieces:
        chances = {chances: 1} if isinstance(chances, str) else chances
        y, x = np.mgrid[top:bottom, left:right] + 0.5
        edges = guess[0] if guess else (left, top, right, bottom)
        part = cells[top:bottom, left:right]
        part[..., :-4] = np.log([chances.get(name, 1e-9) for name in CLASSES])
        part[..., -4:] = np.log(np.abs(np.dstack([x, y, x, y]) - edges) / 56)
    found = ClothesMap(SimpleNamespace(clothes=cells, frame=Box(0, 0, 560, 560))).items
    return [(item.name, [round(edge / 10) for edge in item.box]) for item in found]


def test_an_open_coat_is_one_item_and_the_shirt_under_it_another():
    coat = (10, 10, 40, 40)
    halves = [("outerwear", box, coat) for box in ((10, 10, 21, 40), (29, 10, 40, 40))]
    assert items(*halves, ("top", (21, 10, 29, 35))) == [
        ("outerwear", [*coat]),
        ("top", [21, 10, 29, 35]),
    ]


def test_one_persons_shoes_are_a_pair_however_wide_the_stride():
    legs = [("trousers", (10, 5, 40, 40)), ("body", (10, 40, 40, 48))]
    found = items(*legs, ("shoes", (10, 48, 16, 53)), ("shoes", (34, 48, 40, 53)))
    assert found[1:] == [("shoes", [10, 48, 40, 53])]


def test_people_who_touch_keep_their_own_tops():
    found = items(("body", (5, 2, 50, 10)), ("top", (5, 10, 28, 40)), ("top", (28, 10, 50, 40)))
    assert found == [
        ("top", pytest.approx(box, abs=1)) for box in ([5, 10, 28, 40], [28, 10, 50, 40])
    ]


def test_a_garment_with_a_misnamed_part_is_listed_once():
    whole = (10, 10, 40, 50)
    upper = ({"top": 0.6, "dress": 0.4}, (10, 10, 40, 22), whole)
    assert items(upper, ("dress", (10, 22, 40, 50), whole)) == [("dress", [*whole])]
    assert len(items(("top", (10, 10, 40, 22)), ("skirt", (10, 22, 40, 50)))) == 2


def test_an_empty_map_has_no_items():
    assert items() == []


def test_a_mask_keeps_its_place_in_another_frame():
    mask = Mask(np.float32([[0, 0, 1, 1]] * 4), Box(100, 0, 500, 100))
    assert mask.over(Box(200, 0, 400, 100), 2)[0] == pytest.approx([0, 1])
    assert mask.area == 200 * 100

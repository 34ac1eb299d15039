"""The shipped parser, on generated photos that it was not trained on."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_sample_image

from core import Box, detect
from core.demo.canvas import Part
from core.demo.garments import design_range
from core.demo.photos import render_packshot, render_worn
from core.networks.backbone import BACKBONE

DESIGNS = design_range(24)


def of_category(category):
    return next(design for design in DESIGNS if design.cut.category == category)


@pytest.mark.parametrize(
    ("category", "expected"),
    [
        ("T-shirt", {"top": Part.GARMENT, "trousers": Part.TROUSERS}),
        ("dress", {"dress": Part.GARMENT}),
    ],
)
def test_each_item_is_listed_once_with_its_own_pixels(category, expected):
    worn = render_worn(of_category(category), 3, clutter=0)
    garments = detect(worn.pixels)
    assert [each.name for each in garments] == [*expected]
    for garment in garments:
        found = garment.mask.over(Box(0, 0, 480, 480), 480) > 0.5
        found = np.vstack([found, garment.mask.over(Box(0, 160, 480, 640), 480)[320:] > 0.5])
        true = worn.parts == expected[garment.name]
        assert (found & true).sum() / (found | true).sum() > 0.8


def test_a_flat_lay_has_an_item_for_each_garment():
    laid = np.hstack([render_packshot(of_category(each)) for each in ("dress", "T-shirt")])
    assert {(each.name, each.box.left > 384) for each in detect(laid)} == {
        ("dress", False),
        ("top", True),
    }


def test_a_photo_in_a_screenshot_is_found():
    worn, screen = (
        render_worn(of_category("T-shirt"), 4, clutter=0),
        np.full((1500, 700, 3), 255, np.uint8),
    )
    screen[40::60, 30:500] = 90
    screen[300:940, 100:580] = worn.pixels
    (top,) = [each for each in detect(screen) if each.name == "top"]
    assert top.box.iou(Box(*np.add(worn.box, (100, 300) * 2).tolist())) > 0.6


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_photo_has_no_garments(level):
    assert detect(np.full((200, 300, 3), level, np.uint8)) == []


@pytest.mark.parametrize("scene", ["china.jpg", "flower.jpg"])
def test_a_real_scene_has_no_garments(scene):
    assert detect(load_sample_image(scene)) == []


def test_someone_small_in_a_real_scene_is_found():
    worn, scene = render_worn(of_category("top"), 1), load_sample_image("china.jpg").copy()
    person = worn.pixels[::4, ::4]
    scene[220 : 220 + len(person), 450 : 450 + person.shape[1]] = person
    true = Box(*(np.array([*worn.box]) // 4 + (450, 220) * 2).tolist())
    assert detect(scene)[0].box.iou(true) > 0.5


def test_the_command_needs_no_catalogue(rackmatch, worn, home):
    path, box = worn["D002"]
    line = json.loads(rackmatch("detect", path, "--json").stdout)
    first = line["garments"][0]
    assert (line["photo"], [*first]) == (str(path), ["name", "box", "score"])
    assert Box(*first["box"]).iou(box) > 0.6
    assert first["name"] in rackmatch("detect", path).stdout
    assert not home.exists()


def test_the_head_is_small_enough_to_ship():
    assert BACKBONE.calibration.parser.stat().st_size < 5_000_000

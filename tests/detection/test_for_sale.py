"""Shops that show their products worn, and that sell more than one kind."""

import numpy as np
import pytest

from core import Box, Catalogue, RackmatchError, choose_item, indexed_items, search, search_outfit
from core.demo.canvas import Part
from core.demo.garments import design_range
from core.demo.photos import render_packshot, render_worn

TOPS = [each for each in design_range(24) if each.cut.category in ("T-shirt", "shirt")][:3]
WORN = [render_worn(design, seed, clutter=0) for seed, design in enumerate(TOPS)]


def box_of(worn, part):
    return Box.around(np.argwhere(worn.parts == part)[:, ::-1].tolist())


def dyed(worn, part, colour):
    pixels = worn.pixels.copy()
    shades = pixels[worn.parts == part].mean(axis=1, keepdims=True)
    pixels[worn.parts == part] = np.clip(colour + 0.5 * (shades - shades.mean()), 0, 255)
    return pixels


@pytest.fixture
def worn_shop(tmp_path):
    """Three tops, and the trousers that the first one was photographed with."""
    catalogue = Catalogue.create(tmp_path / "worn")
    for number, worn in enumerate(WORN):
        catalogue.add(f"P{number}", worn.pixels)
    catalogue.add("J", WORN[0].pixels, "Straight jeans")
    return catalogue


def test_a_packshot_finds_the_product_that_is_shown_worn(worn_shop):
    found = [search(worn_shop, render_packshot(design))[0].product for design in TOPS]
    assert found == ["P0", "P1", "P2"]


def test_one_photo_serves_two_products_and_each_item_finds_its_own(worn_shop):
    (jeans,) = indexed_items(worn_shop, "J")
    assert jeans.name == "trousers"
    assert jeans.box.iou(box_of(WORN[0], Part.TROUSERS)) > 0.6
    outfit = {each.garments[0].name: each for each in search_outfit(worn_shop, WORN[0].pixels)}
    assert {name: each[0].product for name, each in outfit.items()} == {
        "top": "P0",
        "trousers": "J",
    }
    assert [outfit["top"][-1].product, len(outfit["trousers"])] == ["J", 4]


def test_a_drawn_box_picks_the_item_inside_it(worn_shop):
    for part, product in {Part.GARMENT: "P0", Part.TROUSERS: "J"}.items():
        assert search(worn_shop, WORN[0].pixels, box_of(WORN[0], part))[0].product == product


def test_a_found_item_can_be_searched_by_itself(worn_shop):
    for each in search_outfit(worn_shop, WORN[0].pixels):
        assert search(worn_shop, WORN[0].pixels, each.garments[0]).hits == each.hits


def test_words_change_the_kind_only_when_they_ask_for_it(worn_shop):
    asked = WORN[0].pixels, box_of(WORN[0], Part.GARMENT)
    assert search(worn_shop, *asked, text="to go with my jeans")[-1].product == "J"
    assert search(worn_shop, *asked, text="as a pair of jeans")[0].product == "J"


def test_the_item_that_the_shop_stocks_leads_and_the_rest_are_listed(worn_shop):
    worn_shop.remove("P0")
    results = search(worn_shop, WORN[0].pixels)
    assert (results[0].product, [each.name for each in results.garments]) == (
        "J",
        ["trousers", "top"],
    )
    worn_shop.remove("J")
    assert search(worn_shop, WORN[0].pixels, box_of(WORN[0], Part.TROUSERS)).confidence == 0


def test_another_colour_is_no_match_but_other_trousers_change_nothing(worn_shop):
    worn_shop.remove("J")
    results = search(worn_shop, dyed(WORN[1], Part.GARMENT, (150, 40, 190)))
    assert (results[0].product, results.match, results.other_colour) == ("P1", False, True)
    assert "this style, in another colour" in results.verdict
    results = search(worn_shop, dyed(WORN[1], Part.TROUSERS, (150, 40, 190)))
    assert (results[0].product, results.match, results.other_colour) == ("P1", True, False)


def test_the_owner_corrects_the_choice_and_takes_that_back(worn_shop):
    def indexed():
        return [item.name for item in indexed_items(worn_shop, "P1")]

    assert indexed() == ["top"]
    choose_item(worn_shop, "P1", "trousers")
    assert indexed() == ["trousers"]
    assert search(worn_shop, WORN[1].pixels, box_of(WORN[1], Part.TROUSERS))[0].product == "P1"
    choose_item(worn_shop, "P1", None)
    assert (indexed(), worn_shop.products["P1"].fields) == (["top"], {})
    with pytest.raises(RackmatchError, match='No kind "sock"'):
        choose_item(worn_shop, "P1", "sock")

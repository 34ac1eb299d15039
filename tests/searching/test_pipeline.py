"""The verdict, poor photos and words."""

import json

import numpy as np
import pytest

from core import RackmatchError, search
from core.photos.corruptions import corrupt
from core.photos.photo import read_photo


def test_a_stocked_garment_is_a_match_and_an_unstocked_one_is_not(catalogue, worn):
    assert [search(catalogue, *asked).match for asked in worn.values()] == [True] * 6
    catalogue.remove("D001", "D002", "D003")
    for product in ("D001", "D002", "D003"):
        results = search(catalogue, *worn[product])
        assert (results.match, len(results)) == (False, 3)
        assert "similar items" in results.verdict


def test_a_landscape_is_no_match_even_for_a_lone_product(catalogue):
    rows, columns = np.mgrid[:300, :400]
    hills = (rows > 150 + 30 * np.sin(columns / 40))[..., None]
    landscape = np.where(hills, (60, 130, 50), (130, 180, 240)).astype(np.uint8)
    assert search(catalogue, landscape).confidence < 0.05
    assert search(catalogue, landscape).garments == ()
    catalogue.remove("D002", "D003", "D004", "D005", "D006")
    assert search(catalogue, landscape).confidence < 0.05


def test_only_match_judges(shared_catalogue, worn):
    assert search(shared_catalogue, *worn["D001"], method="pooled").as_json()["match"] is None


def test_a_phone_copy_still_finds_its_product(shared_catalogue, worn):
    for product, (path, box) in worn.items():
        assert (
            search(shared_catalogue, *corrupt(read_photo(path), box, "phone"))[0].product == product
        )


def test_words_find_each_product_by_its_name(shared_catalogue, rackmatch):
    for product in shared_catalogue.products:
        assert search(shared_catalogue, text=product.name)[0].product == product.id
    ran = rackmatch(
        "search", "--text", product.name, "--catalogue", shared_catalogue.folder, "--json"
    )
    line = json.loads(ran.stdout)
    assert (line["photo"], line["match"], line["results"][0]["product"]) == (None, None, product.id)


def test_more_words_than_the_model_reads_are_cut_short(shared_catalogue):
    assert search(shared_catalogue, text="floral tea dress" + " a" * 99)[0].product == "D001"


def test_words_steer_a_photo_to_another_colour(catalogue, shop, worn):
    pixels = read_photo(next(shop.glob("catalogue/D001*"))).pixels()
    shades = pixels.mean(axis=2, keepdims=True) / 255
    for name, colour in {"green": (0, 150, 30), "purple": (130, 0, 190)}.items():
        catalogue.add(name, (colour + shades**2 * np.subtract(255, colour)).astype(np.uint8))
    assert search(catalogue, *worn["D001"])[0].product == "D001"
    for name in ("green", "purple"):
        assert search(catalogue, *worn["D001"], text=f"in {name}")[0].product == name


@pytest.mark.parametrize(
    ("options", "message"),
    [({"text": " "}, "Give a photo"), ({"text": "red", "method": "bow"}, "cannot search by words")],
)
def test_words_that_cannot_be_used_are_refused(shared_catalogue, options, message):
    with pytest.raises(RackmatchError, match=message):
        search(shared_catalogue, **options)

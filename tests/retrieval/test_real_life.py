"""Confidence, words, reasons and light."""

import json

import numpy as np
import pytest

from core import Box, RackmatchError, search, why
from core.photos.light import balanced
from core.photos.photo import read_photo
from core.photos.snapshots import snapshot
from core.retrieval.why import draw_why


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
    catalogue.remove("D002", "D003", "D004", "D005", "D006")
    assert search(catalogue, landscape).confidence < 0.05


def test_only_match_judges(shared_catalogue, worn):
    assert search(shared_catalogue, *worn["D001"], method="pooled").as_json()["match"] is None


def test_a_phone_copy_still_finds_its_product(shared_catalogue, worn):
    for product, (path, box) in worn.items():
        assert (
            search(shared_catalogue, *snapshot(read_photo(path), box, "phone"))[0].product
            == product
        )


def test_dim_tinted_light_is_undone_but_a_blue_sky_is_not_light():
    grey, white = (np.full((9, 9, 3), level, np.uint8) for level in (120, 240))
    light = np.array([0.7, 0.6, 0.55])
    lit = [(each * light).astype(np.uint8) for each in (grey, white)]
    assert balanced(*lit)[0, 0].tolist() == pytest.approx([120] * 3, abs=2)
    sky = np.full((9, 9, 3), (130, 180, 245), np.uint8)
    assert balanced(grey, sky)[0, 0].tolist() == [120] * 3


def test_words_find_each_product_by_its_name(shared_catalogue, rackmatch):
    for product in shared_catalogue.products:
        assert search(shared_catalogue, text=product.name)[0].product == product.id
    ran = rackmatch(
        "search", "--text", product.name, "--catalogue", shared_catalogue.folder, "--json"
    )
    line = json.loads(ran.stdout)
    assert (line["photo"], line["match"], line["results"][0]["product"]) == (None, None, product.id)


def test_more_words_than_the_model_reads_are_cut_short(shared_catalogue):
    assert len(search(shared_catalogue, text="é 1" * 99)) == 6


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

import csv
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core.demo.cuts import CUTS
from core.demo.prints import PATTERNS, Print
from core.demo.shop import GarmentDesign, design_range, render_packshot, render_worn, write_shop


def rows(table: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))


def small_shop(folder: Path, seed: int) -> dict[str, bytes]:
    write_shop(folder, seed=seed, n_products=3, n_queries=2)
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


def test_the_seed_decides_every_byte(tmp_path):
    first = small_shop(tmp_path / "first", seed=1)
    assert small_shop(tmp_path / "again", seed=1) == first
    assert small_shop(tmp_path / "other", seed=2)["q001.jpg"] != first["q001.jpg"]


def test_tables_name_existing_photos_and_each_product_is_queried_once(tmp_path):
    write_shop(tmp_path, n_products=4)
    products, queries = rows(tmp_path / "products.csv"), rows(tmp_path / "queries.csv")
    assert sorted(query["product"] for query in queries) == [row["id"] for row in products]
    for table, size in ((products, (384, 512)), (queries, (480, 640))):
        for row in table:
            with Image.open(tmp_path / row["photo"]) as photo:
                assert photo.size == size


@pytest.mark.parametrize(("seed", "cut"), list(enumerate(CUTS)))
def test_the_box_fits_the_pixels_that_change_with_the_garments_colour(seed, cut):
    red, blue = (
        render_worn(GarmentDesign(CUTS[cut], Print("plain", colour)), seed, clutter=0)
        for colour in ("red", "cobalt")
    )
    y, x = np.nonzero(np.abs(red.pixels.astype(int) - blue.pixels).max(axis=2) > 40)
    left, top, right, bottom = red.box
    margins = x.min() - left, y.min() - top, right - x.max(), bottom - y.max()
    assert min(margins) >= 0
    assert np.mean(margins) < 35


@pytest.mark.parametrize("pattern", sorted(PATTERNS.keys() - {"plain"}))
def test_every_pattern_shows_on_a_packshot_with_a_clear_border(pattern):
    plain = GarmentDesign(CUTS["sweater"], Print("plain", "navy"))
    photo = render_packshot(replace(plain, print=Print(pattern, "navy")))
    assert (photo != render_packshot(plain)).any()
    assert min(photo[[0, -1]].min(), photo[:, [0, -1]].min()) > 240


@pytest.mark.parametrize("seed", range(3))
def test_names_are_unique_in_the_largest_shop(seed):
    assert len({garment.name for garment in design_range(216, seed)}) == 216


def test_every_garment_has_a_look_alike():
    def alike(a: GarmentDesign, b: GarmentDesign) -> bool:
        return a.print == b.print or (a.cut == b.cut and a.print.pattern == b.print.pattern)

    pairs = [pair for pair in combinations(design_range(108), 2) if alike(*pair)]
    assert len({garment for pair in pairs for garment in pair}) == 108


def test_a_small_shop_repeats_no_cut_colour_or_pattern():
    traits = [(g.cut, g.print.colour, g.print.pattern) for g in design_range(5)]
    assert [len(set(column)) for column in zip(*traits, strict=True)] == [5, 5, 5]


@pytest.mark.parametrize("n_products", [0, 217])
def test_an_impossible_size_is_refused(tmp_path, n_products):
    with pytest.raises(ValueError, match="1 to 216 products"):
        write_shop(tmp_path, n_products=n_products)

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from core import Catalogue, search
from core.features.appearance import Appearance
from core.index.index import Index
from core.index.view import product_kinds
from core.kinds import kinds_named, names_of


def ranking(catalogue, worn):
    return [(hit.product, round(hit.score, 4)) for hit in search(catalogue, *worn["D003"])]


def garble_a_row(path):
    with Path(f"{path}.rows").open("r+b") as rows:
        rows.seek(5000)
        rows.write(bytes(100))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_bytes(b"garbage" * 1000),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
        garble_a_row,
        lambda path: Path(f"{path}.rows").unlink(),
        lambda path: os.truncate(f"{path}.rows", 20_000),
    ],
)
def test_a_damaged_index_is_rebuilt_under_a_running_search(damage, catalogue, worn):
    before = ranking(catalogue, worn)
    damage(Index(catalogue).path)
    assert ranking(catalogue, worn) == before


def test_an_index_needs_neither_the_cache_nor_the_network(catalogue, tmp_path, monkeypatch):
    monkeypatch.setenv("RACKMATCH_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(Appearance, "extract", lambda *_: pytest.fail("extracted again"))
    catalogue.remove("D001")
    index = Index(catalogue)
    index.update()
    pooled = index.vectors(catalogue.products.row_keys).pooled
    np.testing.assert_allclose(np.linalg.norm(pooled, axis=1), [1] * 5, atol=1e-3)


def test_a_catalogue_grown_one_by_one_finds_each_product(shop, worn, tmp_path):
    catalogue = Catalogue.create(tmp_path / "grown")
    for count, product in enumerate(sorted(worn), 1):
        catalogue.add(product, shop / "catalogue" / f"{product}.jpg")
        results = search(catalogue, *worn[product])
        assert (results[0].product, len(results)) == (product, count)


def test_a_changed_photo_is_never_served_stale(catalogue, shop, worn):
    assert search(catalogue, *worn["D001"])[0].product == "D001"
    catalogue.add("D001", shop / "catalogue" / "D002.jpg")
    catalogue.add("D002", shop / "catalogue" / "D001.jpg")
    assert search(catalogue, *worn["D001"])[0].product == "D002"


def test_another_model_has_another_index(catalogue, monkeypatch):
    path = Index(catalogue).path
    monkeypatch.setattr("core.features.extraction.VERSION", -1)
    assert Index(catalogue).path != path


def test_a_products_photos_settle_its_kind_where_they_agree():
    photos = ["top trousers", "trousers shorts", "shoes", "bag", "top outerwear"]
    plausible = np.array([kinds_named(*each.split()) for each in photos], np.uint16)
    found = product_kinds(plausible, np.array([0, 0, 1, 1, 2]))
    expected = [["trousers", "shorts"], ["shoes", "bag"], ["top", "outerwear"]]
    assert [*map(names_of, found.tolist())] == expected

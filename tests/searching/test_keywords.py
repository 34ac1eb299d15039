import numpy as np
import pytest

from core import Catalogue, search
from core.catalogue import Change
from core.catalogue.variants import Variant
from core.index.keywords import FILE_NAME
from core.photos.photo import Photo, to_jpeg
from core.searching.engine import Engine
from core.vectors import top_k

PHOTO = Photo(to_jpeg(np.zeros((16, 16, 3), np.uint8)))
SHOP = {
    "A-1": ("Frill dress", {"brand": "Zéphyr", "tags": "sale, linen", "supplier": "Secreto"}),
    "A1": ("Blue shirt dress for men", {"description": "Woven from merino by hand"}),
    "3": ("Blue shirt", {"colour": "Navy Blue", "type": "T-shirts"}),
    "4": ("Oxford", {"colour": "Blue", "type": "Shirts"}),
    "5": ("赤いワンピース", {"type": "Scarves, Accessories", "video": "https://a.example/zebra"}),
    "6": ("Top tank", {"sku": "10-112"}),
    "7": ("Tank top", {"sku": "101-12"}),
}


@pytest.fixture
def worded(tmp_path):
    catalogue = Catalogue.create(tmp_path / "shop")
    catalogue.apply(Change(each, [PHOTO], name, fields) for each, (name, fields) in SHOP.items())
    rows = [
        Variant({"sku": f"OX-77-{size}", "barcode": f"0040063813339{i}"})
        for i, size in enumerate("SM")
    ]
    catalogue.apply([Change("4", fields={"mpn": "mpn9"}, variants=rows)])
    return catalogue


def fitting(catalogue, text):
    products = catalogue.products
    found = Engine.of(catalogue).keywords(products).scores(text)
    return [products.products[i].id for i in top_k(found.scores, 9, found.fit)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A-1", ["A-1", "A1"]),
        ("a1", ["A1", "A-1"]),
        ("ox-77-m", ["4"]),
        ("400638133391", ["4"]),
        ("OX-78-M", []),
        ("zephyr", ["A-1"]),
        ("linen dresses", ["A-1"]),
        ("merino", ["A1"]),
        ("blue shirt", ["3", "4", "A1"]),
        ("shirts in blue", ["4", "A1", "3"]),
        ("tshirt", ["3"]),
        ("ワンピース", ["5"]),
        ("Oxfrod", ["4"]),
        ("blue shirt dres", ["A1"]),
        ("101-12", ["7", "6"]),
        ("tank top", ["7", "6"]),
        ("MPN-9", ["4"]),
        ("scarf accessory", ["5"]),
        ("zebra", []),
        ("🥻", []),
        ("drill", []),
        ("secreto", []),
        ('" OR name:* NEAR(', []),
        ("!?", []),
    ],
)
def test_the_products_that_words_fit(worded, text, expected):
    assert fitting(worded, text) == expected


def test_the_words_follow_each_change_and_survive_damage(worded):
    assert fitting(worded, "oxford") == ["4"]
    worded.add("4", name="Poplin")
    worded.archive("A-1")
    assert [fitting(worded, text) for text in ("oxford", "poplin", "zephyr")] == [[], ["4"], []]
    path = worded.folder / "index" / FILE_NAME
    for damage, text in ((path.unlink, "merino"), (lambda: path.write_bytes(b"x" * 9000), "woven")):
        damage()
        assert fitting(worded, text) == ["A1"]


def test_words_and_photos_share_one_ranking(catalogue):
    for product in catalogue.products:
        catalogue.add(product.id, name="Item", fields=dict.fromkeys(product.fields, ""))
    by_photo = [hit.product for hit in search(catalogue, text="a floral dress")]
    assert (by_photo[0], len(by_photo)) == ("D001", 6)
    for product in ("D001", "D002"):
        catalogue.add(product, fields={"brand": "Quorvex"})
    assert {hit.product for hit in search(catalogue, text="quorvex")[:2]} == {"D001", "D002"}
    assert search(catalogue, text="quorvex striped")[0].product == "D002"
    assert [hit.product for hit in search(catalogue, text="d005")] == ["D005"]


def test_words_that_fit_nothing_give_nothing_and_say_so(shared_catalogue):
    nothing = search(shared_catalogue, text="lawnmower", facets=["colour"])
    assert (len(nothing), nothing.facets) == (0, {"colour": {}})
    assert nothing.verdict == "No product fits these words"
    assert "filters" in search(shared_catalogue, text="dress", where="price<0").verdict


def test_a_search_sees_new_words_and_prices_at_once(catalogue, worn):
    assert search(catalogue, text="shirt") and search(catalogue, *worn["D003"])
    catalogue.add("D003", fields={"description": "With pockets", "price": "1", "sku": "K-9"})
    assert [search(catalogue, text=text)[0].product for text in ("pockets", "k9")] == ["D003"] * 2
    assert search(catalogue, *worn["D003"])[0].details.fields["price"] == "1"

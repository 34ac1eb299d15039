"""Filters and facets, against plain loops over the values that the texts were written from."""

import operator
import random
from collections import Counter

import numpy as np
import pytest

from core import Catalogue, RackmatchError
from core.catalogue import Change, revisions
from core.catalogue.variants import Variant
from core.photos.photo import Photo, to_jpeg

PHOTO = Photo(to_jpeg(np.zeros((16, 16, 3), np.uint8)))
PLAIN = "plain"
SIZES, TAGS = ["s", "m", "l", "38"], ["sale", "new", "wholesale"]
STOCKS = {"0": 0, "-1": -1, "2": 2, "7": 7, "out of stock": 0, "in_stock": 99, "": 99}
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def drawn(rng, product_id):
    """A change, and what it means: for each variant, the values of each field."""
    tags, meant, rows = rng.sample(TAGS, rng.randint(0, 2)), [], []
    for _ in range(rng.randint(1, 3)):
        price, stock = rng.choice([9.5, 20, 50, 1200]), rng.choice(list(STOCKS))
        sizes = rng.sample(SIZES, rng.choice([0, 1, 1, 1, 2]))
        written = rng.choice([f"{price:,.2f} USD", f"€{price}", f"{price:.2f}".replace(".", ",")])
        cells = {"size": ", ".join(rng.choice([s, s.upper()]) for s in sizes), "stock": stock}
        rows.append(Variant({**cells, "price": written, "sku": f"{product_id}-{len(rows)}"}))
        meant.append({"size": sizes, "price": [price], "stock": [STOCKS[stock]], "tags": tags})
    fields = {"Tags": rng.choice([", ", ",", "; "]).join(tags)}
    if len(rows) == 1 and product_id.startswith(PLAIN):
        return Change(product_id, [PHOTO], fields=fields | rows[0].fields), meant
    return Change(product_id, [PHOTO], fields=fields, variants=rows), meant


def meets(variant, asked):
    for field in {field for field, _, _ in asked}:
        wanted = [value for name, sign, value in asked if (name, sign) == (field, "=")]
        bounds = [(OPERATORS[sign], n) for name, sign, n in asked if name == field and sign != "="]
        if wanted and not set(wanted) & set(variant[field] or [""]):
            return False
        numbers = [float(v) for v in variant[field] if not str(v).isalpha()]
        if bounds and not any(all(holds(v, n) for holds, n in bounds) for v in numbers):
            return False
    return True


def conditions(rng):
    choices = [("size", "=", size) for size in [*SIZES, ""]] + [("tags", "=", tag) for tag in TAGS]
    choices += [("price", sign, limit) for sign in OPERATORS for limit in (20, 50)]
    choices += [("stock", ">", 0), ("stock", ">=", 3), ("size", ">", 30), ("price", "=", 20)]
    return rng.sample(choices, rng.randint(0, 4))


@pytest.mark.parametrize(("seed", "large"), [(0, 5000), (1, 5), (2, 5)])
def test_filters_and_facets_equal_a_plain_reading(seed, large, tmp_path, monkeypatch):
    monkeypatch.setattr(revisions, "LARGE", large)
    rng, catalogue, meant = random.Random(seed), Catalogue.create(tmp_path / "shop"), {}
    for count in (60, 8, 8):
        for product_id in [f"{rng.choice([PLAIN, 0])}{rng.randrange(50)}" for _ in range(count)]:
            if product_id in meant:
                catalogue.remove(product_id)
            change, meant[product_id] = drawn(rng, product_id)
            catalogue.apply([change])
        products = catalogue.products
        for asked in (conditions(rng) for _ in range(120)):
            where = ["".join(map(str, condition)) for condition in asked]
            passing = [p.id for p in products if any(meets(v, asked) for v in meant[p.id])]
            assert [p.id for p in products.find("", where)] == passing, where
            for field, counts in products.facets(["size", "tags"], where).items():
                others = [condition for condition in asked if condition[0] != field]
                values = (
                    {value for v in meant[each] if meets(v, others) for value in v[field]}
                    for each in passing
                )
                expected = Counter(value for each in values for value in each)
                assert {value.lower(): n for value, n in counts.items()} == expected, where
                assert list(counts.values()) == sorted(expected.values(), reverse=True)


def test_conditions_hold_on_one_variant(tmp_path):
    catalogue = Catalogue.create(tmp_path / "shop")
    sizes = [("M", "0", "40"), ("L", "3", "40"), ("S", "3", "60")]
    rows = [Variant(dict(zip(("size", "stock", "price"), each, strict=True))) for each in sizes]
    catalogue.apply([Change("tee", [PHOTO], fields={"colour": "red"}, variants=rows)])
    products, offer = catalogue.products, ["stock>0", "price<50"]
    assert [size for size in "SML" if products.find("", [*offer, f"size={size}"])] == ["L"]
    assert products.facets("size", "stock>0") == {"size": {"L": 1, "S": 1}}
    with pytest.raises(RackmatchError, match='"colour" holds no numbers'):
        products.matching("colour>3")

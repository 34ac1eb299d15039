import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.catalogue import Product
from core.kinds import ANY_KIND, kinds_in, kinds_named, names_of, near


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Shirt Dress", "dress"),
        ("DRESS SHIRTS", "top"),
        ("Dress with belt", "dress"),
        ("Tee, short sleeve", "top"),
        ("Sneakers High Top", "shoes"),
        ("Jeans boot cut", "trousers"),
        ("Jeans - Short", "trousers"),
        ("Tee (Boot Camp)", "top"),
        ("Wool coat short", "outerwear"),
        ("Fitness Short", "shorts"),
        ("Dress shorts", "shorts"),
        ("Women's Clothing, Dresses", "dress"),
        ("Flip Flops", "shoes"),
        ("Capes", "outerwear"),
        ("Zip hoodie", "top outerwear"),
        ("Skirts & Shorts", "skirt shorts"),
        ("Apparel & Accessories > Clothing > Dresses", "dress"),
        ("Clothing, Shoes & Jewelry > Women", ""),
        ("Shoes & Accessories", ""),
        ("Pearl earrings", "other"),
        ("Laptop stand", ""),
        ("", ""),
    ],
)
def test_the_noun_that_names_the_product_gives_its_kinds(text, expected):
    assert names_of(kinds_in(text)) == expected.split()


@pytest.mark.parametrize(
    ("name", "fields", "expected"),
    [
        ("Zip hoodie", {"Product Type": "Jackets"}, "outerwear"),
        ("Ada", {"articleType": "Heels", "masterCategory": "Footwear"}, "shoes"),
        ("Wrap skirt", {"category": "Dresses"}, "dress skirt"),
        ("Wrap skirt", {"category": "Dresses", "item for sale": "Top"}, "top"),
        ("Ada", {"description": "Goes with jeans", "fit type": "boot"}, ""),
    ],
)
def test_a_products_type_and_name_narrow_each_other_and_its_owner_overrules_both(
    name, fields, expected
):
    assert names_of(Product("1", name, (), fields).kinds) == expected.split()


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from(["t shirt", "flip-flop", "Dress", "İ", ">", "&", " ", "-", "es"])))
def test_any_text_gives_a_set_of_kinds(parts):
    assert 0 <= kinds_in("".join(parts)) <= ANY_KIND


def test_nearness_does_not_chain():
    assert names_of(near(kinds_named("skirt"))) == ["dress", "trousers", "skirt", "shorts"]
    assert near(np.array([kinds_named("shoes"), 0])).tolist() == [kinds_named("shoes"), 0]

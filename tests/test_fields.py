import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import fields

seeded = settings(derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("price", "20.00 USD", [20]),
        ("price", "19,90 €", [19.9]),
        ("price", "1.299,00 kr", [1299]),
        ("price", "Rs.1,299", [1299]),
        ("price", "$1.299", [1299]),
        ("price", "1\u00a0299,50", [1299.5]),
        ("price", "12.500 KWD", [12.5]),
        ("price", "19.9900", [19.99]),
        ("price", "1.25E+02", [125]),
        ("price", "₹1,29,999", [129999]),
        ("shoe size", "4,5,6", [4, 5, 6]),
        ("price", "$.99", [0.99]),
        ("price", "9.00 – 11.00", [9, 11]),
        ("price", "on request", []),
        ("weight", "1.250 kg", [1.25]),
        ("size", "36,38,40", [36, 38, 40]),
        ("size", "37,5, UK 8, 2XL", [37.5, 8]),
        ("stock", "-2", [-2]),
        ("stock", "10+", [10]),
        ("stock", "", [math.inf]),
    ],
)
def test_numbers(field, text, expected):
    assert fields.numbers(field, text) == expected


@seeded
@given(
    st.integers(0, 10**9),
    st.sampled_from([",.", ".,", " ,", "'.", "_.", "_,"]),
    st.sampled_from(["{}", "${}", "{} EUR", "CHF {}", "{}€"]),
)
def test_a_price_is_read_back_in_any_countrys_spelling(cents, marks, form):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks)).replace("_", "")
    assert fields.numbers("price", form.format(written)) == [cents / 100]


@seeded
@given(st.sampled_from(["price", "stock", "size", "tags"]), st.text("019.,-x >;\\–²٣", max_size=12))
def test_any_text_can_be_read(field, text):
    assert not any(map(math.isnan, fields.numbers(field, text)))
    assert fields.folded(text) in fields.spellings(field, text)


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("tags", "sale,new; 2024,2025", ["sale", "new", "2024", "2025"]),
        ("category", "Women > Tops, Sale", ["Women", "Tops", "Sale"]),
        ("category", "Hats\\, caps", ["Hats, caps"]),
        ("brand", "Acme, Inc.", ["Acme, Inc."]),
        ("colour name", "Red, Blue", ["Red", "Blue"]),
        ("weight", "1,25", ["1,25"]),
        ("size", "S/M", ["S/M"]),
    ],
)
def test_lists(field, text, expected):
    assert fields.facet_values(field, text) == expected


def test_what_can_be_ordered():
    yes = [
        "3",
        "",
        "in_stock",
        "Yes",
        "preorder",
        "on back order",
        "available for order",
        "auf Lager",
    ]
    no = ["0", "-1", "0.0", "out_of_stock", "OutOfStock", "Sold out", "no", "FALSE", "discontinued"]
    yes += ["not tracked", "No limit", "almost sold out", "In stock: 2"]
    no += [
        "In stock: 0",
        "Temporarily not available",
        "OOS",
        "not available",
        "nicht vorrätig",
        "épuisé",
    ]
    assert [text for text in yes + no if fields.can_be_ordered(text)] == yes


@pytest.mark.parametrize(
    ("stocks", "total"),
    [
        (["2", "-1", "3.0"], "5"),
        (["3", "on back order"], "in stock"),
        (["0", "on back order"], "on back order"),
        (["out of stock", "preorder", "in_stock"], "in_stock"),
        (["out of stock", "0"], "out of stock"),
    ],
)
def test_a_products_stock(stocks, total):
    assert fields.summary("stock", stocks) == total

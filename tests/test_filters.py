import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import RackmatchError
from core.filters import Bound, OneOf, conditions, parse_groups, parse_pairs


def test_values_of_one_field_are_gathered_and_may_hold_anything():
    typed = ["size=M", "", " size =L", "note=a=b", "shelf="]
    assert parse_groups(typed, "") == {"size": ["M", "L"], "note": ["a=b"], "shelf": [""]}


@settings(derandomize=True, max_examples=100)
@given(st.text("a =é", min_size=1, max_size=8))
def test_any_text_is_refused_or_splits_at_its_first_sign(typed):
    if "=" in typed and typed[: typed.index("=")].strip():
        ((name, value),) = parse_pairs([typed])
        assert ("=" not in name, typed.endswith(f"={value}"), name in typed) == (True, True, True)
    else:
        with pytest.raises(RackmatchError, match="is not FIELD=VALUE"):
            parse_pairs([typed])


def test_conditions_as_they_are_typed():
    typed = ["size=M", "", "price <= €49,90", "stock>0", "category=A > B", "depth>-1,000"]
    assert conditions(typed) == (
        OneOf("size", ("M",)),
        Bound("price", "<=", 49.9),
        Bound("stock", ">", 0),
        OneOf("category", ("A > B",)),
        Bound("depth", ">", -1000),
    )
    assert conditions({"price": "<50", "size": [8, "M"]}) == (
        OneOf("price", ("<50",)),
        OneOf("size", ("8", "M")),
    )


@pytest.mark.parametrize(
    "typed",
    ["size", "=M", "<5", "price<", "price<cheap", "price<1e3", "a<>5", "price=<50", "price<5k"],
)
def test_a_condition_that_cannot_be_read_is_named(typed):
    with pytest.raises(RackmatchError, match=f'"{typed}" (is not|needs a number)'):
        conditions(typed)


def test_a_huge_condition_is_refused_unread():
    with pytest.raises(RackmatchError, match="over 2,000 characters"):
        conditions("price<" + "1" * 10**6 + "xl")

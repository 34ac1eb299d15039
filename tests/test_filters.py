import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import RackmatchError
from core.filters import parse_groups, parse_pairs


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

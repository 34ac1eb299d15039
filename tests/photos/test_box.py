import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import Box, RackmatchError

quick = settings(derandomize=True, database=None, deadline=None)


def test_a_box_is_clipped_to_the_photo():
    assert Box.parse(" -5, 10.4,300,60").inside((100, 200)) == Box(0, 10, 100, 60)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3", "four numbers"),
        ("a,b,c,d", "four numbers"),
        ("0,0,nan,inf", "four numbers"),
        ("50,0,10,40", "no area"),
        ("100,0,150,40", "outside the photo, which is 100×200"),
        ("0.1,0.2,0.9,0.8", "not fractions"),
    ],
)
def test_a_bad_box_names_its_fault(text, cause):
    with pytest.raises(RackmatchError, match=cause):
        Box.parse(text).inside((100, 200))


@quick
@given(st.text("0123456789,.-e ", max_size=20))
def test_any_text_is_refused_or_reads_back_the_same(text):
    try:
        box = Box.parse(text)
    except RackmatchError:
        return
    assert Box.parse(str(box)) == box

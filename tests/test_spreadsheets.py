import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.spreadsheets import to_csv, unguarded


def cells(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_excel_is_told_the_encoding_and_every_key_gets_a_column():
    data = to_csv([{"name": "Café", "score": -0.5}, {"name": None, "note": "a;b"}])
    assert data.startswith(b"\xef\xbb\xbf")
    assert cells(data) == [["name", "score", "note"], ["Café", "-0.5", ""], ["", "", "a;b"]]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\uff1d1"])
def test_no_cell_or_header_starts_like_a_formula(text):
    assert cells(to_csv([{text: text}])) == [[f"'{text}"], [f"'{text}"]]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("'=+-@ \ta\",\n", max_size=6))
def test_the_guard_comes_off_exactly(text):
    assert unguarded(cells(to_csv([{"a": text}]))[1][0]) == text

import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core import Box, RackmatchError
from core.sources import limits
from core.sources.query_tables import read_query_table
from core.sources.tables import read_table
from core.spreadsheets import to_csv

KNOWN = {"id", "name", "photo"}
SHOP = "id,name,photo\n00123,Robe d’été,a.jpg\nNA,Größe M – £12,b.jpg\n"  # noqa: RUF001
ROWS = [line.split(",") for line in SHOP.splitlines()[1:]]
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@pytest.fixture
def table(tmp_path):
    def read(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, KNOWN)

    return read


def values(table):
    return [row.fault or [row[column] for column in table.columns] for row in table.rows]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman"])
def test_excels_encodings(table, encoding):
    assert values(table(SHOP.encode(encoding))) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        SHOP.replace(",", ";"),
        SHOP.replace(",", "\t"),
        SHOP.replace(",", ", "),
        SHOP.replace("\n", "\r"),
        SHOP.replace("\n", "\r\r\n"),
        SHOP.replace("\n", ",,\n,,,,\n\n"),
        SHOP.replace("id,name,photo", " ID ,Name,PHOTO"),
        SHOP.replace("NA,", "id,name,photo\nNA,"),
        "Spring range, 2026\n\n" + SHOP,
        "sep=;\n" + SHOP.replace(",", ";"),
        SHOP + "\x1a",
    ],
)
def test_tables_as_people_save_them(table, text):
    assert values(table(text)) == ROWS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(table):
    rows = table('Title\nid,name\n1,"two\nlines"\n\n2,b\n').rows
    assert [row.place for row in rows] == ["t.csv, row 3", "t.csv, row 5"]


def test_unquoted_commas_in_the_last_column_are_read_whole(table):
    text = "id,use,name\n1,Casual,Tie, Cufflink, Box\n2,Casual,Cap\n3,Casual,Do It My Way,Or Not\n"
    assert [row["name"] for row in table(text).rows] == [
        "Tie, Cufflink, Box",
        "Cap",
        "Do It My Way,Or Not",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "id,name,photo\n1,Red, long dress,a.jpg\n",
        "id,name,photo,\n1,Red, long dress,a.jpg\n",
        "id,price,name\n1,19,99,Dress\n2,19,Top\n",
        "id,colour,name\n1,Red,Blue,Dress\n2,Red,Top\n",
    ],
)
def test_a_row_whose_cells_may_have_shifted_is_not_read(table, text):
    assert "4 cells and the header 3" in table(text).rows[0].fault


@pytest.mark.parametrize("last", ["Belt", 'Belt 3.5"', '"Belt, wide"'])
def test_an_unclosed_quote_swallows_no_rows(table, last):
    rows = table(f'id,name,photo\n1,"Dress,a.jpg\n2,Top,b.jpg\n3,{last},c.jpg\n').rows
    assert [(row["id"], "not closed" in row.fault) for row in rows] == [
        ("1", True),
        ("2", False),
        ("3", False),
    ]


def test_a_repeated_header_loses_nothing_and_is_never_picked_silently(table):
    read = table("id,name,name\n1,a,b\n")
    assert values(read) == [["1", "a", "b"]]
    with pytest.raises(RackmatchError, match=r'"name" and "name \(column 3\)"'):
        read.column("name")


def test_a_workbook_reads_as_its_cells_show(table):
    rows = [["Spring"], [], ["id", "name", "price", "since"], [123, "NA", 19.9], ["007", 1.0, 5]]
    book = workbook(notes=[["Ask", "Sales"]], range=rows)
    book["range"]["A4"].number_format = "00000"
    book["range"]["C4"].number_format = "#,##0.00"
    book["range"]["D4"] = datetime.date(2026, 3, 1)
    assert values(table(saved(book), "t.xlsx")) == [
        ["00123", "NA", "19.90", "2026-03-01"],
        ["007", "1", "5", ""],
    ]


def test_products_on_two_sheets_are_not_half_read(table):
    book = workbook(men=[["id", "name"], [1, "a"]], women=[["id", "name"], [2, "b"]])
    with pytest.raises(RackmatchError, match='"men" and "women"'):
        table(saved(book), "t.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "is empty"),
        ("t.csv", b"\x89PNG\r\n\x1a\n" + bytes(99), "not a text table"),
        ("t.xlsx", b"id,name", "damaged"),
        ("t.xlsx", zipfile.stringEndArchive + bytes(18), "not a readable workbook"),
        ("t.xls", b"", "Save it as xlsx"),
    ],
)
def test_a_file_that_is_no_table_is_refused(table, name, content, message):
    with pytest.raises(RackmatchError, match=message):
        table(content, name)


@pytest.mark.parametrize("limit", ["TABLE_BYTES", "TABLE_ROWS", "TABLE_COLUMNS", "TABLE_CELLS"])
@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_limits(table, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(RackmatchError, match="holds more than"):
        table(SHOP if name == "t.csv" else saved(workbook(a=[["id", "name"], *ROWS])), name)


def test_query_tables_share_the_reader(files):
    text = "Photo;Left;Top;Right;Bottom\nQ\\A.JPG;1,2;2;30;40\nq/a.jpg;1;2;3;4;5\n"
    folder = files("q/a.jpg", queries=text)
    good, bad = read_query_table(folder / "queries.csv")
    assert (good.path, good.box) == (folder / "q/a.jpg", Box(1, 2, 30, 40))
    with pytest.raises(RackmatchError, match="6 cells"):
        _ = bad.path


@seeded
@given(
    st.lists(st.lists(st.text('ab0é",;\t|\n ', max_size=6), min_size=2, max_size=2), max_size=4),
    st.sampled_from(",;\t"),
)
def test_a_written_row_is_read_back_or_reported(table, rows, delimiter):
    rows = [[f"p{number}", *row] for number, row in enumerate(rows)]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([sorted(KNOWN), *rows])
    read = table(text.getvalue())
    expected = [[cell.strip() for cell in row] for row in rows]
    assert values(read) == expected or any(row.fault for row in read.rows)


@seeded
@given(st.binary(max_size=40) | st.text('id,;"\r\n\0 a', max_size=40))
def test_any_bytes_give_a_table_or_a_message(table, content):
    try:
        read = table(content)
    except RackmatchError as error:
        assert "t.csv" in str(error)
    else:
        assert all(set(row.cells) <= set(read.columns) for row in read.rows)


@seeded
@given(st.lists(st.lists(st.text('a3", \n', max_size=9), min_size=2, max_size=2), max_size=3))
def test_its_own_export_is_always_read_back(table, rows):
    rows = [[f"p{number}", *row] for number, row in enumerate([["a", "b"], *rows])]
    read = table(to_csv([dict(zip(sorted(KNOWN), row, strict=True)) for row in rows]))
    assert values(read) == [[cell.strip() for cell in row] for row in rows]


@pytest.mark.parametrize("text", ["Soft\nwool", "Soft, warm\nwool, silk, fur", "a,\n\nb"])
@pytest.mark.parametrize("place", [0, 1])
def test_a_cell_of_two_lines_is_one_cell(table, text, place):
    row = [f'"{text}"', "a.jpg"][:: 1 - 2 * place]
    read = table(f"id,name,photo\n1,{','.join(row)}\n2,Top,b.jpg\n")
    assert values(read) == [["1", *(cell.strip('"') for cell in row)], ["2", "Top", "b.jpg"]]


@pytest.mark.parametrize("name", ["Men's hoodie", "Kid's cap", "Rock 'n' roll tee", "It's soft"])
@pytest.mark.parametrize("others", [0, 1, 2, 30])
def test_a_windows_file_with_only_a_curly_apostrophe(table, name, others):
    name = name.replace("'", "\u2019")
    text = f"id,name,photo\r\n1,{name},a.jpg\r\n" + "2,Plain tee,b.jpg\r\n" * others
    assert table(text.encode("cp1252")).rows[0]["name"] == name

import zipfile

import pytest

from core import Catalogue, RackmatchError
from core.sources import archives, limits
from core.sources.scratch import Scratch
from core.sources.source import Source

QUERIES = "photo,product\nqueries/q.jpg,A\n"


def found(source, **options):
    return {
        entry.id: [photo.path and photo.path.name for photo in entry.photos]
        for entry in source.read(**options).entries
    }


def zipped(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def test_a_flat_folder_without_its_clutter(files):
    folder = files("007.JPG", "a_1.png", "._007.JPG", "__MACOSX/x.jpg", "Thumbs.db", "notes.txt")
    assert found(Source(folder)) == {"007": ["007.JPG"], "a_1": ["a_1.png"]}
    assert set(found(Source(folder), ids="prefix")) == {"007", "a"}


def test_a_folder_a_product(files):
    folder = files("A/front.jpg", "A/back.jpg", "B/front.jpg")
    assert found(Source(folder)) == {"A": ["back.jpg", "front.jpg"], "B": ["front.jpg"]}


def test_an_ambiguous_folder_shows_each_reading(files):
    with pytest.raises(RackmatchError, match=r"stem: 3 products(.|\n)*folder: 2 products"):
        Source(files("tops/1.jpg", "tops/2.jpg", "hats/3.jpg")).read()


@pytest.mark.parametrize("tables", [{}, {"products": "id,name\nA,Tee\nq,Not a query\n"}])
def test_queries_and_stored_catalogues_are_not_product_photos(files, tables):
    stored = ("demo/catalogue.sqlite", "demo/photos/A.jpg")
    folder = files("catalogue/A.jpg", "queries/q.jpg", *stored, queries=QUERIES, **tables)
    assert {key: names for key, names in found(Source(folder)).items() if names} == {"A": ["A.jpg"]}
    assert [row.product for row in Source(folder).read().query_sets["source"]] == ["A"]


@pytest.mark.parametrize("name", ["queries", "pairs"])
def test_a_table_of_queries_is_never_read_as_products(files, name):
    contents = Source(files("queries/q.jpg", **{name: QUERIES}) / f"{name}.csv").read()
    assert (len(contents.entries), len(contents.query_sets)) == (0, 1)


def test_a_query_folder_or_a_catalogue_is_refused_as_a_source(files, tmp_path):
    with pytest.raises(RackmatchError, match="holds queries"):
        Source(files("queries/q.jpg", queries=QUERIES) / "queries").read()
    with pytest.raises(RackmatchError, match="is a catalogue already"):
        Source(Catalogue.create(tmp_path / "stored").folder).read()


def test_of_several_tables_none_is_guessed(files):
    with pytest.raises(RackmatchError, match=r"several tables: a\.csv, b\.csv"):
        Source(files(a="id\n1\n", b="id\n2\n")).read()


def test_photos_named_by_id(files):
    folder = files("elsewhere/1.jpg", "elsewhere/2/front.jpg", styles="id,name\n1,a\n2,b\n3,c\n")
    source = Source(folder / "styles.csv", folder / "elsewhere")
    assert found(source) == {"1": ["1.jpg"], "2": ["front.jpg"], "3": []}


def test_paths_from_another_computer(files):
    text = "id,photo\n1,C:\\Shop\\IMG\\A.JPG\n2,b.jpg\n3,red/c.jpg\n4,red/d.jpg\n5,blue/d.jpg\n"
    folder = files("img/a.jpg", "img/b.jpg", "blue/c.jpg", "d.jpg", products=text)
    assert list(found(Source(folder)).values()) == [["a.jpg"], ["b.jpg"], [None], ["d.jpg"], [None]]


def test_a_confined_table_reads_nothing_outside_its_folder(files, tmp_path):
    (outside := tmp_path / "private.jpg").touch()
    names = [outside, "../private.jpg", "..\\private.jpg", outside.as_uri(), "link.jpg"]
    names.append("linked/private.jpg")
    folder = files(products="id,photo\n" + "".join(f"1,{name}\n" for name in names))
    (folder / "link.jpg").symlink_to(outside)
    (folder / "linked").symlink_to(tmp_path)
    assert None not in found(Source(folder))["1"]
    assert found(Source(folder, roots=[folder])) == {"1": [None] * len(names)}
    (folder / "products.csv").unlink()
    assert found(Source(folder, roots=[folder])) == {"link": [None]}


@pytest.mark.parametrize("name", ["../out.jpg", "a/../../out.jpg", "..\\out.jpg"])
def test_a_zip_cannot_write_outside_its_folder(tmp_path, name):
    with pytest.raises(RackmatchError, match="out of its folder"):
        archives.unpack(zipped(tmp_path / "a.zip", {name: "x"}), tmp_path / "in")
    assert not (tmp_path / "out.jpg").exists()


def test_a_zip_holds_only_plain_files_inside_its_folder(tmp_path):
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = 0o120777 << 16
    entries = {link: "../private.jpg", str(tmp_path / "out.jpg"): "x", "__MACOSX/a.jpg": ""}
    archives.unpack(zipped(tmp_path / "a.zip", entries), tmp_path / "in")
    assert (tmp_path / "in/link.jpg").read_text() == "../private.jpg"
    assert not (tmp_path / "out.jpg").exists()
    assert not (tmp_path / "in/__MACOSX").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_a_zips_names_in_an_unstated_encoding(tmp_path, encoding):
    name = "Größe été.jpg".encode(encoding)
    path = zipped(tmp_path / "a.zip", {"x" * len(name): ""})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    archives.unpack(path, tmp_path / "in")
    assert found(Source(tmp_path / "in")) == {"Größe été": ["Größe été.jpg"]}


def test_a_zip_that_could_expand_without_bound_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_ALLOWANCE", limits.MB)
    for method, message in [
        (zipfile.ZIP_DEFLATED, "more than 1 MB"),
        (zipfile.ZIP_BZIP2, "unusual"),
    ]:
        size = 2 * limits.MB if method == zipfile.ZIP_DEFLATED else 1
        with pytest.raises(RackmatchError, match=message):
            archives.unpack(zipped(tmp_path / "a.zip", {"a": bytes(size)}, method), tmp_path / "in")
    assert not (tmp_path / "in").exists()


def test_a_zip_that_was_cut_short(tmp_path):
    path = zipped(tmp_path / "a.zip", {"a.jpg": "x"})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(RackmatchError, match=r"a\.zip is damaged"):
        archives.unpack(path, tmp_path / "in")


def test_scratch_left_by_a_crash_is_cleared_and_scratch_in_use_is_not(home):
    with Scratch() as in_use:
        (home / "scratch/abandoned").mkdir()
        with Scratch() as other:
            assert set((home / "scratch").glob("*/")) == {in_use, other}
    assert not any((home / "scratch").iterdir())

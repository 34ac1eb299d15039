import json
import shutil
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from core import Box, Catalogue, RackmatchError, export_catalogue, import_products
from core.catalogue import places
from core.photos.photo import to_jpeg
from core.sources.destinations import New
from core.workflows.uploads import Upload


@pytest.fixture
def table(shop, shared_catalogue, tmp_path):
    """Imports a table whose photos are the shop's, which are indexed already."""

    def run(text, catalogue=tmp_path / "new", **options):
        (tmp_path / "t.csv").write_text(text)
        return import_products(tmp_path / "t.csv", catalogue, images=shop / "catalogue", **options)

    return run


@pytest.fixture
def folder_of(shop, shared_catalogue, tmp_path):
    def make(path, *products):
        (tmp_path / path).mkdir(parents=True, exist_ok=True)
        for product in products:
            shutil.copy(shop / f"catalogue/{product}.jpg", tmp_path / path)
        return tmp_path / path

    return make


def ids(listing):
    return [product.id for product in listing]


def everything(catalogue):
    queries = {name: catalogue.queries(name) for name in catalogue.query_sets()}
    return list(catalogue.products), list(catalogue.archived), queries, catalogue.settings("saved/")


def test_importing_again_never_duplicates(shop, catalogue):
    before = everything(catalogue)
    report = import_products(shop, catalogue)
    assert (report.products, report.photos, report.queries, report.skipped) == (6, 6, 6, [])
    assert everything(catalogue) == before


def test_bad_rows_and_photos_are_reported_and_cost_no_known_photo(table, catalogue):
    before = catalogue.products["D001"].photos
    report = table("id,photo\nD001,gone.jpg\nA,../products.csv\nB,\nC,D002.jpg\n", catalogue)
    assert [(each.source, each.reason.split(". ")[0]) for each in report.skipped] == [
        ("t.csv, row 2", 'No photo at "gone.jpg"'),
        ("t.csv, row 3", "../products.csv is not a photo"),
        ("t.csv, row 4", 'The product "B" has no photo.'),
    ]
    assert (catalogue.products["D001"].photos, ids(catalogue.products)[6:]) == (before, ["C"])


def test_a_size_chart_is_left_out_but_duplicate_listings_stay(table):
    rows = [("A", 1), ("B", 1), ("C", 1), ("D", 2)]
    report = table("id,image 1,image 2\n" + "".join(f"{i},D00{n}.jpg,D006.jpg\n" for i, n in rows))
    assert [len(product.photos) for product in report.catalogue.products] == [1, 1, 1, 1]
    (chart,) = report.skipped
    assert (chart.source, chart.reason[:16]) == ("D006.jpg", "4 products share")


def test_a_product_keeps_its_id_when_a_second_colour_arrives(table):
    text = "id,colour,photo\ntee,Red,D001.jpg\n"
    table(text)
    products = table(text + "tee,Blue,D002.jpg\n").catalogue.products
    assert ids(products) == ["tee", "tee-blue"]
    assert ids(products.same_style(products["tee"])) == ["tee-blue"]


def test_an_outline_crops_the_photo(table):
    catalogue = table('gs://b/D001.jpg,,s,A,apparel,,,"10,20,110,220"\n').catalogue
    assert catalogue.photo(catalogue.products["A"].photos[0]).size == (100, 200)


def test_a_failed_import_leaves_no_catalogue(table, tmp_path):
    with pytest.raises(RackmatchError, match=r"no product with a usable photo.\n.*gone.jpg"):
        table("id,photo\nA,gone.jpg\n", remember=True)
    assert not (tmp_path / "new").exists()
    assert places.imported() == []


def test_sources_that_share_a_name_stay_apart_and_each_updates_its_own(folder_of):
    first = import_products(folder_of("a/catalogue", "D001")).catalogue
    second = import_products(folder_of("b/catalogue", "D002")).catalogue
    import_products(folder_of("a/catalogue", "D003"))
    assert (ids(first.products), ids(second.products)) == (["D001", "D003"], ["D002"])
    assert places.imported() == [first.folder, second.folder]


def test_a_named_folder_or_the_demo_does_not_become_the_default(folder_of, tmp_path):
    source = folder_of("demo", "D001")
    import_products(source, tmp_path / "experiment")
    import_products(source, places.demo_folder(), remember=True)
    assert places.imported() == []
    assert import_products(source).folder != places.demo_folder()


def test_sync_archives_whole_what_the_source_lacks_and_spares_unread_rows(table, catalogue):
    gone, queries = list(catalogue.products)[3:], catalogue.queries("shop")
    text = "id,photo\nD001,D001.jpg\nD002,gone.jpg\nD003,a,b,c\n"
    assert table(text, catalogue, sync=True, max_archive=3).archived == ("D004", "D005", "D006")
    assert (list(catalogue.archived), catalogue.queries("shop")) == (gone, queries)


def test_an_export_is_restored_whole(catalogue, tmp_path):
    query = replace(catalogue.queries("shop")[0], adjusted_box=Box(1, 2, 30, 40), tags=("dark",))
    catalogue.save_notes("shop", query)
    for twin in "ABCD":
        catalogue.add(twin, catalogue.photo_path(catalogue.products["D001"].photos[0]), "=1+1")
    catalogue.archive("D002")
    catalogue.remove("D003")
    catalogue.save_setting("saved/map", {"rows": 5})
    report = import_products(export_catalogue(catalogue, tmp_path / "all.zip"))
    assert (everything(report.catalogue), report.skipped) == (everything(catalogue), [])


def test_an_exported_table_reads_back_the_same(catalogue, tmp_path):
    catalogue.add("D001", name="=1+1", fields={"note": '-5, "new"\nline'})
    before = everything(catalogue)
    assert import_products(export_catalogue(catalogue, tmp_path / "t.csv"), catalogue).products == 6
    assert everything(catalogue) == before


def test_an_export_cannot_publish_queries_or_come_from_the_future(catalogue, tmp_path):
    shutil.unpack_archive(export_catalogue(catalogue, tmp_path / "a.zip"), tmp_path / "a")
    path = tmp_path / "a/rackmatch.json"
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps(manifest | {"settings": {"public_query_sets": ["shop"]}}))
    assert import_products(path.parent).catalogue.setting("public_query_sets") is None
    for change, message in [({"format": 3}, "has format 3"), ({"products": [1]}, "is damaged")]:
        path.write_text(json.dumps(manifest | change))
        with pytest.raises(RackmatchError, match=message):
            import_products(path.parent)


@pytest.mark.parametrize("uploaded", [False, True])
def test_a_zip_reads_only_its_own_photos(shop, shared_catalogue, tmp_path, uploaded):
    with zipfile.ZipFile(path := tmp_path / "range.zip", "w") as archive:
        archive.write(shop / "catalogue/D001.jpg", "range/img/a.jpg")
        archive.writestr("range/feed.csv", f"id,photo\nA,a.jpg\nB,{shop}/catalogue/D002.jpg\n")
    upload = Upload([("range.zip", path.read_bytes())])
    report = upload.import_into(New("x"), upload.read()) if uploaded else import_products(path)
    assert ids(report.catalogue.products) == ["A"]
    assert "only the photos that it holds" in report.skipped[0].reason


def test_a_new_catalogue_never_takes_an_existing_name(shop, shared_catalogue):
    upload = Upload([("D001.jpg", (shop / "catalogue/D001.jpg").read_bytes())])
    assert upload.import_into(New("My shop"), upload.read()).catalogue.name == "My shop"
    with pytest.raises(RackmatchError, match='a catalogue "My shop" already'):
        upload.import_into(New("My shop"), upload.read())


def test_an_uploads_names_stay_inside_its_folder():
    with pytest.raises(RackmatchError, match="out of its folder"):
        Upload([("../a.jpg", b"")])


def test_memory_holds_a_few_large_photos_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("core.workflows.importing._extract", lambda *args: None)
    monkeypatch.setattr("core.index.index.Index.update", lambda *args: None)
    monkeypatch.setattr("core.sources.staging.MAX_BYTES", 2 * 10**6)
    (source := tmp_path / "large").mkdir()
    for number in range(50):
        noise = np.random.default_rng(number).integers(0, 256, (700, 700, 3), np.uint8)
        (source / f"{number}.jpg").write_bytes(to_jpeg(noise, quality=95))  # About a megabyte.
    tracemalloc.start()
    import_products(source, tmp_path / "new")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(Catalogue(tmp_path / "new")) == 50
    assert peak < 20 * 10**6

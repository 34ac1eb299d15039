import shutil
import zipfile

from playwright.sync_api import expect

from core import Catalogue
from core.catalogue import places
from core.index.index import Index
from tests.dashboard.gestures import choose

TABLE = """\
Nr;Bezeichnung;Bild;Price;Stock;Link
007;<b>Kleid</b> *neu*;D001.jpg;19,90 €;3;https://shop.example/007
008;Hemd;D002.jpg;9,90 €;0;javascript:alert(1)
009;Rock;gone.jpg;;;
"""


def test_upload_map_export_and_remove(serve, visit, shop, shared_catalogue, tmp_path):
    (table := tmp_path / "lager.csv").write_text(TABLE, encoding="utf-8")
    page = visit(serve() + "/catalogue")
    photos = [shop / f"catalogue/{name}.jpg" for name in ("D001", "D002")]
    page.locator("input[type=file]").set_input_files([table, *photos])
    expect(page.get_by_text("Choose the column that holds each product's id")).to_be_visible()
    choose(page, "Id column", "Nr")
    expect(page.get_by_text("3 new")).to_be_visible()
    choose(page, "Name column", "Bezeichnung")
    choose(page, "Photo column", "Bild", many=True)
    expect(page.get_by_text("to skip: 1. The first: lager.csv, row 4")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()

    expect(page.get_by_text("Imported 2 products, 2 photos. Skipped 1")).to_be_visible()
    cards = page.locator(".card")
    expect(cards.first).to_contain_text("<b>Kleid</b> *neu*")
    expect(cards.first).to_contain_text("19,90 € · 3 in stock")
    expect(cards.locator("a")).to_have_attribute("href", "https://shop.example/007")

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Everything, as a zip").click()
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 3

    page.get_by_role("button", name="Details").first.click()
    page.get_by_role("button", name="Remove…").click()
    page.get_by_role("button", name="Delete the product").click()
    expect(cards).to_have_count(1)
    assert list(Catalogue(places.folder_for("My shop")).products.positions) == ["008"]


def test_an_ambiguous_folder_is_settled_and_synced(serve, visit, shop, catalogue, tmp_path):
    for kind, name in [("tops", "D001"), ("tops", "D002"), ("dresses", "D003")]:
        (tmp_path / "range" / kind).mkdir(parents=True, exist_ok=True)
        shutil.copy(shop / f"catalogue/{name}.jpg", tmp_path / "range" / kind)
    page = visit(serve(catalogue) + "/catalogue")
    page.get_by_text("Import products").click()
    page.get_by_text("A folder", exact=True).click()
    page.locator("input[webkitdirectory]").set_input_files(tmp_path / "range")
    expect(page.get_by_text("The photo's folder: 2 products (dresses, tops)")).to_be_visible()
    choose(page, "A product's id is", "The photo's file name")
    expect(page.get_by_text("0 new, 3 already in the catalogue")).to_be_visible()
    page.get_by_text("Sync: archive").click()
    expect(page.get_by_text("That is 3 of 6 products")).to_be_visible()
    page.get_by_text("It is complete").click()
    page.get_by_role("button", name="Import, and archive 3").click()
    expect(page.get_by_text("Archived 3.")).to_be_visible()
    assert list(catalogue.archived.positions) == ["D004", "D005", "D006"]


def test_the_item_for_sale_is_shown_and_corrected(serve, visit, catalogue, worn):
    catalogue.add("look", worn["D002"][0])
    Index(catalogue).update()
    page = visit(serve(catalogue) + "/catalogue")
    page.get_by_role("button", name="Details").nth(6).click()
    expect(page.get_by_text("Searched as: top")).to_be_visible()
    choose(page, "The item for sale", "trousers")
    expect(page.get_by_text("Searched as: trousers")).to_be_visible()
    assert catalogue.products["look"].fields == {"item for sale": "trousers"}


def test_a_large_field_is_searched_and_a_choice_outlasts_a_change(serve, visit, catalogue):
    catalogue.add("D002", fields={"tags": ", ".join(f"tag{number}" for number in range(400))})
    page = visit(serve(catalogue) + "/catalogue")
    page.get_by_role("button", name="Filters").click()
    find = page.get_by_label("Find in tags")
    find.fill("g399")
    find.press("Enter")
    expect(page.get_by_text("tag399 (1)")).to_be_visible()
    choose(page, "tags", "tag399", many=True)
    expect(page.locator(".card")).to_have_count(1)
    catalogue.add("D003", fields={"tags": "tag399"})
    for words, counted in (("g39", "tag399 (2)"), ("g77", "tag77 (1)")):
        find.fill(words)
        find.press("Enter")
        expect(page.get_by_text(counted)).to_be_visible()
    expect(page.locator(".card")).to_have_count(2)

"""One import after another: what each changes, and what it must leave alone."""

import os
import random
import shutil
from datetime import datetime

import numpy as np
import pytest

from core import Catalogue, RackmatchError, export_catalogue, import_products
from core.catalogue import Change, Clash, revisions
from core.labelling import review
from core.labelling.review import Suggestion
from core.photos.photo import Photo, to_jpeg
from core.searching.engine import Engine

SHOPIFY = """\
Handle,Title,Type,Status,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,\
Variant Inventory Qty,Variant Price,Image Src,Variant Image
tee,Tee,,active,Color,Red,Size,S,R-S,2,9.00,red.jpg,red.jpg
tee,,,,,Red,,M,R-M,3,11.00,,red.jpg
tee,,,,,Blue,,S,B-S,0,9.00,,blue.jpg
cap,Cap,Hat,active,Title,Default Title,,,C,1,5.00,a.jpg,
bag,Bag,Tote,active,Title,Default Title,,,G,1,7.00,b.jpg,
"""
COLOURS = {"red": (200, 0, 0), "blue": (0, 0, 200), "a": (0, 90, 0), "b": (90, 90, 0)}


def picture(colour, width=30):
    pixels = np.full((80, 60, 3), 255, np.uint8)
    pixels[15:65, 30 - width // 2 : 30 + width // 2] = colour
    return to_jpeg(pixels)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports a table into one catalogue, without the network."""
    monkeypatch.setattr("core.workflows.importing._extract", lambda *args: None)
    monkeypatch.setattr(Engine, "update", lambda *args: None)
    for name, colour in COLOURS.items():
        (tmp_path / f"{name}.jpg").write_bytes(picture(colour))

    def run(text, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return import_products(tmp_path / "t.csv", tmp_path / "shop", **options)

    return run


@pytest.fixture
def shop(run):
    return run(SHOPIFY).catalogue


def offers(shop):
    return {v.sku: (v.price, v.fields["stock"]) for p in shop.products for v in p.variants}


def fill(shop, product_id, field, value):
    review.fill(shop, [Suggestion(shop.products[product_id], field, "", value, 1)])


def test_the_same_source_again_changes_nothing(run, shop):
    before = shop.products
    assert (run(SHOPIFY, sync=True).changed, shop.products is before) == (0, True)


def test_field_names_ignore_case_and_spacing(run):
    run("id,photo,product type\nA,a.jpg,Hat\n")
    shop = run("id,Product_Type\nA,Cap\n").catalogue
    shop.add("A", fields={"PRICE": "3"})
    assert shop.products["A"].fields == {"product type": "Cap", "price": "3"}


def test_an_empty_or_unchanged_cell_erases_no_persons_or_models_value(run, shop):
    fill(shop, "tee-red", "type", "Top")
    review.decide(shop, "type", {"cap": "Beanie", "bag": "Tote"})
    shop.add("cap", picture((9, 9, 9)), "Wool cap", {"price": "4"})
    before = list(shop.products)
    for text in (SHOPIFY, SHOPIFY.replace(",Hat,", ",,").replace("Tote", ""), SHOPIFY):
        assert (run(text, sync=True).clashes, list(shop.products)) == ([], before)
    assert [p.origin("type") for p in shop.products] == ["model", "source", "person", "person"]


def test_a_changed_cell_beats_a_model_and_clashes_with_a_person(run, shop):
    fill(shop, "tee-red", "type", "Top")
    shop.add("cap", fields={"type": "Beanie"})
    changed = SHOPIFY.replace("Tee,,", "Tee,Shirt,").replace("Hat", "Beret")
    for _ in range(2):
        assert run(changed).clashes == [Clash("cap", "type", "Beanie", "Beret")]
    assert [p.fields["type"] for p in shop.products] == ["Shirt", "Shirt", "Beanie", "Tote"]
    assert run(changed, prefer_source=True).clashes == []
    assert (shop.products["cap"].fields["type"], shop.products["cap"].origins) == ("Beret", {})


def test_a_person_settles_a_clash_or_hands_the_value_back(run, shop):
    shop.add("tee-red", fields={"price": "8"})
    shop.add("cap", fields={"type": "Beanie"})
    changed = SHOPIFY.replace("11.00", "12.00").replace("Hat", "Beret")
    assert len(run(changed).clashes) == 2
    assert offers(shop)["R-M"] == ("8", "3")
    shop.add("tee-red", fields={"price": "9.00 – 12.00"})
    shop.add("cap", fields={"type": "Beanie"})
    assert run(changed).clashes == []
    assert (offers(shop)["R-M"], shop.products["cap"].fields["type"]) == (("12.00", "3"), "Beanie")


def test_its_own_table_read_back_changes_nothing(run, shop, tmp_path):
    shop.add("cap", fields={"type": "Beanie", "note": 'two\nlines, 3"'})
    before = list(shop.products)
    import_products(export_catalogue(shop, tmp_path / "out" / "own.csv"), shop)
    assert list(shop.products) == before
    assert (run(SHOPIFY).clashes, list(shop.products)) == ([], before)


def test_drafts_follow_the_source_and_an_archived_duplicate_does_not(run, shop):
    shop.archive("bag")
    drafts = SHOPIFY.replace("Hat,active", "Hat,draft").replace("Tote,active", "Tote,draft")
    assert (run(drafts, sync=True).hidden, [*shop.archived.positions]) == (2, ["cap", "bag"])
    shop.add("cap", fields={"price": "1"})
    run("id,photo\ncap,a.jpg\n")
    assert "cap" in shop.archived
    assert run(SHOPIFY, sync=True).clashes == [Clash("bag", "status", "archived", "on sale")]
    assert [*shop.archived.positions] == ["bag"]


def test_prices_alone_put_nothing_back_on_sale(run):
    run("id,photo\na,a.jpg\nb,b.jpg\nred,red.jpg\n")
    shop = run("id,photo\nb,b.jpg\nred,red.jpg\n", sync=True).catalogue
    run("id,photo,price\na,,4\n")
    run("id,price,currency\na,4,\n")
    run("id,price,stock\na,5,1\n")
    assert shop.archived["a"].fields == {"price": "5", "stock": "1"}
    run("id,photo\na,a.jpg\n")
    assert len(shop) == 3


@pytest.mark.parametrize(
    ("table", "changes"),
    [
        ("sku,price\nR-M,10\nC,4\n", {"R-M": ("10", "3"), "C": ("4", "1")}),
        ("id,size,stock\ntee-red,s,7\n", {"R-S": ("9.00", "7")}),
        ("id,price\ntee-red,8\n", {"R-S": ("8", "2"), "R-M": ("8", "3")}),
        ("id,price\ntee,8\n", {"R-S": ("8", "2"), "R-M": ("8", "3"), "B-S": ("8", "0")}),
        ("id,colour,size,stock\ntee,Blue,S,4\n", {"B-S": ("9.00", "4")}),
        ("id,sku,size,price,stock\ntee-red,R-L,L,13,1\n", {"R-L": ("13", "1")}),
        ("id,colour\ntee-red,Crimson\n", {}),
        ("id,sku,price\ntee-red,,3\n", {"R-S": ("3", "2"), "R-M": ("3", "3")}),
        ("id,size,stock,status\ntee-red,M,3,inactive\n", {"R-M": ("11.00", "out of stock")}),
        ("sku,status\nR-M,inactive\n", {"R-M": ("11.00", "out of stock")}),
        ("SKU,Regular price\nG,1\n", {"G": ("1", "1")}),
        (
            "Handle,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant Price\n"
            "tee,Color,Red,Size,S,1\ntee,,Red,,M,2\ntee,,Blue,,S,3\n",
            {"R-S": ("1", "2"), "R-M": ("2", "3"), "B-S": ("3", "0")},
        ),
    ],
)
def test_a_table_of_prices_or_stock_changes_only_the_variants_it_names(run, shop, table, changes):
    before = offers(shop)
    assert (run(table).skipped, offers(shop)) == ([], before | changes)


def test_a_full_table_drops_the_sizes_it_lacks_and_keeps_the_columns_it_lacks(run, shop):
    run("id,size,photo\ntee-red,M,red.jpg\n")
    assert [(v.sku, v.size, v.price) for v in shop.products["tee-red"].variants] == [
        ("R-M", "M", "11.00")
    ]


def test_a_product_keeps_its_id_when_its_first_size_goes_or_its_colour_is_renamed(run, shop):
    assert run(SHOPIFY.replace("Red", "Crimson"), sync=True).archived == ()
    assert shop.products["tee-red"].fields["colour"] == "Crimson"
    run("sku,name,size,photo\n1,Vest S,S,a.jpg\n2,Vest M,M,a.jpg\n")
    run("sku,name,size,photo\n2,Vest M,M,a.jpg\n")
    assert (shop.products["1"].fields["size"], "2" in shop.products) == ("M", False)


@pytest.mark.parametrize("large", [1, 5000])
def test_a_sale_price_counts_only_within_its_dates(run, monkeypatch, large):
    monkeypatch.setattr(revisions, "LARGE", large)
    text = "id,photo,price,sale price,sale starts,sale ends\na,a.jpg,20,10,2040-03-01,2040-03-02\n"
    shop, prices = run(text + "b,b.jpg,20,,,\n").catalogue, []
    for moment in ("02-29 23:59", "03-01 00:00", "03-02 23:59", "03-03 00:00"):
        monkeypatch.setattr("time.time", datetime.fromisoformat(f"2040-{moment}").timestamp)
        prices.append((shop.products["a"].fields["price"], len(shop.products.find("", "price<15"))))
    assert prices == [("20", 0), ("10", 1), ("10", 1), ("20", 0)]


def test_a_sync_that_would_archive_over_a_third_changes_nothing(run, shop):
    short, before = "".join(SHOPIFY.splitlines(True)[:4]).replace("9.00", "1.00"), shop.products
    for options in ({}, {"max_archive": 1}):
        with pytest.raises(RackmatchError, match=r"archive 2 of 4 .* --max-archive 2"):
            run(short, sync=True, **options)
        assert shop.products is before
    assert run(short, sync=True, max_archive=2).archived == ("cap", "bag")


def test_a_table_cut_anywhere_in_a_row_is_not_synced(run, shop):
    text = SHOPIFY + 'belt,"Belt,\nwide, and ""long""",,active,Title,Default Title,,,L,1,3,b.jpg,\n'
    before = shop.products
    for end in range(len(SHOPIFY) + 1, len(text) - 2):
        with pytest.raises(RackmatchError, match="row 7: the file ends in the middle"):
            run(text[:end], sync=True)
    assert shop.products is before
    assert (len(run(SHOPIFY[:-14]).skipped), shop.products is before) == (1, True)


def test_an_export_adds_to_another_catalogues_decisions(run, shop, tmp_path):
    other = Catalogue(shutil.copytree(shop.folder, tmp_path / "other"))
    review.decide(shop, "type", {"cap": "Beanie", "bag": "Sack"})
    fill(shop, "tee-red", "type", "Top")
    shop.archive("tee-blue")
    review.decide(other, "type", {"cap": "Beret", "tee-red": "Polo"})
    for each, words in ((shop, "sofa"), (other, "lamp")):
        each.save_setting("finder_words", words)
    report = import_products(export_catalogue(shop, tmp_path / "all.zip"), other)
    assert report.clashes == [Clash("cap", "type", "Beret", "Beanie")]
    assert [each.source for each in report.skipped] == ['the setting "finder_words"']
    assert (other.setting("finder_words"), len(other.setting(review.CONFIRMED))) == ("lamp", 4)
    import_products(tmp_path / "t.csv", other)
    assert [p.fields["type"] for p in other.products] == ["Polo", "Beret", "Sack"]


def test_an_export_keeps_variants_sales_and_who_gave_what(run, shop, tmp_path):
    run("sku,price,sale price,sale ends\nR-M,11,6,2090-01-01\n")
    shop.add("cap", fields={"type": "Beanie"})
    path = export_catalogue(shop, tmp_path / "all.zip")
    copy = import_products(path, tmp_path / "copy").catalogue
    assert [(p, p.origins) for p in copy.products] == [(p, p.origins) for p in shop.products]
    assert (offers(copy)["R-M"][0], import_products(path, shop).changed) == ("6", 0)


def test_a_gallery_photo_goes_to_the_colourway_it_looks_like(run, shop, tmp_path):
    for name, colour in {"1": (10, 20, 180), "2": (190, 10, 10)}.items():
        (tmp_path / f"{name}.jpg").write_bytes(picture(colour, 44))
    text = SHOPIFY + "tee,,,,,,,,,,,1.jpg,\ntee,,,,,,,,,,,2.jpg,\n"
    assert (run(text).skipped, run(text).changed) == ([], 0)
    second = [shop.photo(shop.products[each].photos[1]).data for each in ("tee-blue", "tee-red")]
    assert second == [(tmp_path / f"{name}.jpg").read_bytes() for name in "12"]


def test_only_changed_or_lost_files_are_read_again(run, shop, tmp_path, monkeypatch):
    from core.sources import staging

    read, stage = [], staging._stage
    monkeypatch.setattr(staging, "_stage", lambda *args: read.append(args[0].name) or stage(*args))
    (tmp_path / "a.jpg").write_bytes(new := picture((1, 2, 3)))
    os.truncate(lost := shop.photo_path(shop.products["bag"].photos[0]), 100)
    run(SHOPIFY)
    assert (sorted(read), shop.photo(shop.products["cap"].photos[0]).data) == (
        ["a.jpg", "b.jpg"],
        new,
    )
    assert lost.read_bytes() == (tmp_path / "b.jpg").read_bytes()


def test_a_new_id_is_a_new_product_though_its_style_and_colour_are_known(run):
    run("id,photo,style,colour\nA1,a.jpg,Casual,Black\n")
    assert len(run("id,photo,style,colour\nA2,b.jpg,Casual,Black\n").catalogue) == 2


def test_a_sku_that_is_also_an_id_and_a_row_that_fits_nothing(run, shop):
    run("id,photo,sku,price\n1001,a.jpg,5000,5\n7,b.jpg,1001,6\n")
    run("sku,price\n1001,500\n")
    assert [shop.products[each].fields["price"] for each in ("1001", "7")] == ["5", "500"]
    (skipped,) = run("id,colour,size,stock\ntee,Green,S,4\ncap,,,3\n").skipped
    assert 'No colourway of "tee" comes in "green S"' in skipped.reason


@pytest.mark.parametrize(
    ("later", "price"),
    [
        ("id,photo,price,sale price\na,a.jpg,20,\n", "20"),
        ("id,sale price\na,\n", "20"),
        ("id,price\na,22\n", "22"),
        ("id,price\na,10\n", "10"),
        ("id,stock\na,1\n", "10"),
    ],
)
@pytest.mark.parametrize("size", ["", "S"])
def test_what_ends_a_sale(run, later, price, size):
    run(f"id,photo,{size and 'size'},price,sale price\na,a.jpg,{size},20,10\n")
    assert run(later).catalogue.products["a"].fields["price"] == price


def test_a_persons_price_outlasts_a_sale_and_a_table_of_some_variants(run, shop):
    shop.add("tee-red", fields={"price": "8"})
    assert run("sku,price,sale price\nR-M,11.00,1\n").clashes == []
    assert offers(shop)["R-M"] == ("8", "3")
    run("sku,price\nR-M,12.00\n", prefer_source=True)
    assert [offers(shop)[sku][0] for sku in ("R-S", "R-M")] == ["9.00", "12.00"]


def test_lists_of_sizes_and_rows_of_one_size(run, shop):
    run('id,sku,size,price,stock\ntee-red,"R-S, R-M","S, M, L",9.00 – 11.00,5\n')
    assert [shop.products["tee-red"].fields[name] for name in ("size", "stock")] == ["S, M, L", "5"]
    shop.apply([Change("old", [Photo(picture((1, 1, 1)))], fields={"size": "S, M", "stock": "5"})])
    run("id,size,stock\nold,M,0\n")
    assert [(v.size, v.available) for v in shop.products["old"].variants] == [("S", 1), ("M", 0)]


def test_a_catalogue_of_drafts_takes_prices(run):
    run(SHOPIFY.replace("active", "draft"))
    assert run("id,price\ncap,4\n").catalogue.archived["cap"].fields["price"] == "4"


def random_table(rng):
    """A full table, or one of prices or stock, with some of the usual columns."""
    is_full = rng.random() < 0.5
    cells = {
        "price": ["9", "20", "9.50"],
        "stock": ["0", "4", "in stock"],
        "type": ["", "Hat", "Top"],
    }
    cells |= {"sale price": ["", "5"], "status": ["active", "active", "draft"]}
    columns = rng.sample(sorted(cells), rng.randint(1, 4))
    has_sizes, lines = rng.random() < 0.7, []
    for product in rng.sample(["a", "b", "red"], rng.randint(1, 3)):
        for size in rng.sample("SML", rng.randint(1, 3)) if has_sizes else [""]:
            keys = [product, *[f"{product}.jpg"] * is_full, *[size] * has_sizes]
            lines.append(",".join([*keys, *(rng.choice(cells[name]) for name in columns)]))
    header = ",".join(["id", *["photo"] * is_full, *["size"] * has_sizes, *columns])
    return "\n".join([header, *lines, ""])


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_imports_and_corrections(run, tmp_path, seed):
    rng, given = random.Random(seed), {}
    shop = run("id,photo\na,a.jpg\nb,b.jpg\nred,red.jpg\n").catalogue

    def everything(catalogue):
        return {p.id: p for p in (*catalogue.products, *catalogue.archived)}

    for step in range(15):
        if rng.random() < 0.3:
            key = rng.choice(["a", "b"]), rng.choice(["price", "type"])
            shop.add(key[0], fields={key[1]: given.setdefault(key, f"7{step}")})
        run(table := random_table(rng))
        before = everything(shop)
        assert (run(table).changed, everything(shop)) == (0, before), table
        assert {(each, name): before[each].fields[name] for each, name in given} == given
    path = export_catalogue(shop, tmp_path / "all.zip")
    assert everything(import_products(path, tmp_path / "copy").catalogue) == before
    assert import_products(path, shop).changed == 0
    if shop.products:
        import_products(export_catalogue(shop, tmp_path / "out" / "own.csv"), shop)
        assert [p.fields for p in everything(shop).values()] == [p.fields for p in before.values()]


def test_a_product_returns_when_its_feed_stops_calling_it_archived(run):
    header = "id,title,image_link,status\n"
    assert len(run(header + "A,Tee,a.jpg,archived\n").catalogue) == 0
    assert len(run(header + "A,Tee,a.jpg,\n").catalogue) == 1

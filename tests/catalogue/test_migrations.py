import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from core import Catalogue
from core.catalogue import Change, migrations
from core.sources.exports import read_export

PRODUCTS = [
    ("tee", "a", {"category": "top", "sleeve": "long", "fit": "slim", "Category": "shirt"}, 0),
    ("cap", "b", {"Category": "hat", "Price": "9"}, 0),
    ("twin", "a", {}, 1),
    ("old", "c", {}, 1),
]
CONFIRMED = [["tee", "sleeve", "long"], ["tee", "fit", "loose"]]


@pytest.fixture
def folder(tmp_path):
    with closing(sqlite3.connect(tmp_path / "catalogue.sqlite")) as db, db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text())
        db.executescript("DELETE FROM products; DELETE FROM photos")
        db.execute("INSERT INTO settings VALUES ('confirmed_labels', ?)", [json.dumps(CONFIRMED)])
        for each, photo, fields, archived in PRODUCTS:
            db.execute(
                "INSERT INTO products VALUES (?1, ?1, ?2, ?3)", (each, json.dumps(fields), archived)
            )
            db.execute("INSERT INTO photos VALUES (?, 0, ?)", (each, photo))
    return tmp_path


def test_spellings_merge_and_no_value_is_lost(folder):
    tee, cap = Catalogue(folder).products
    assert tee.fields == {
        "category": "shirt",
        "category (earlier)": "top",
        "sleeve": "long",
        "fit": "slim",
    }
    assert cap.fields == {"category": "hat", "price": "9"}
    assert [tee.origin("sleeve"), tee.origin("fit")] == ["person", "unknown"]


def test_the_next_import_erases_no_label_and_brings_back_no_duplicate(folder):
    catalogue = Catalogue(folder)
    catalogue.apply([Change("tee", fields={"sleeve": "short", "fit": "", "CATEGORY": "tee"})])
    tee = catalogue.products["tee"]
    assert [tee.fields[name] for name in ("sleeve", "fit", "category")] == ["long", "slim", "tee"]
    assert tee.origin("category") == "source"
    catalogue.apply(Change(each, selling="listed") for each in ("twin", "old"))
    assert list(catalogue.archived.positions) == ["twin"]


def test_a_migration_that_fails_leaves_format_1(folder, monkeypatch):
    before = (folder / "catalogue.sqlite").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(migrations.FieldNames, "save", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            Catalogue(folder)
    assert (folder / "catalogue.sqlite").read_bytes() == before
    assert len(Catalogue(folder)) == 2


def test_an_export_is_migrated_as_a_folder_is(folder):
    products = [
        {"id": each, "name": each, "photos": [photo], "fields": fields, "archived": bool(archived)}
        for each, photo, fields, archived in PRODUCTS
    ]
    manifest = {"format": 1, "products": products, "query_sets": {}}
    manifest["settings"] = {"confirmed_labels": CONFIRMED}
    (folder / "rackmatch.json").write_text(json.dumps(manifest))
    entries, catalogue = read_export(folder).entries, Catalogue(folder)
    assert [(e.product.fields, e.product.origins) for e in entries] == [
        (p.fields, p.origins) for p in (*catalogue.products, *catalogue.archived)
    ]
    assert [(e.withdrawn, e.selling) for e in entries[2:]] == [(True, "on sale"), (False, "gone")]


def test_repeating_an_old_correction_makes_it_a_persons(folder):
    (catalogue := Catalogue(folder)).add("tee", fields={"fit": "slim"})
    catalogue.apply([Change("tee", fields={"fit": "regular"})])
    assert catalogue.products["tee"].fields["fit"] == "slim"

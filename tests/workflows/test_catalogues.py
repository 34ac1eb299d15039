import sqlite3

from core import Catalogue
from core.catalogue import places
from core.catalogue.store import Change
from core.demo import shop
from core.workflows import catalogues


def test_the_demo_is_made_once_says_what_it_is_and_yields_to_an_import(monkeypatch, catalogue):
    write_shop = shop.write_shop
    monkeypatch.setattr(shop, "write_shop", lambda folder: write_shop(folder, n_products=6))
    demo = catalogues.current()
    monkeypatch.delattr(shop, "write_shop")
    assert (demo.synthetic, demo.name, len(demo)) == (True, "Demo shop (synthetic)", 6)
    assert catalogues.current().folder == demo.folder
    places.remember(catalogue)
    assert catalogues.current().folder == catalogue.folder
    assert [each.folder for each in catalogues.available()[0]] == [catalogue.folder, demo.folder]


def test_a_catalogue_that_does_not_open_leaves_the_others_on_offer(catalogue, tmp_path):
    places.remember(catalogue)
    places.remember(newer := Catalogue.create(tmp_path / "newer"))
    sqlite3.connect(newer.folder / "catalogue.sqlite").execute("PRAGMA user_version = 99")
    (opened,), (fault,) = catalogues.available()
    assert opened.folder == catalogue.folder
    assert "format 99" in fault


def test_a_large_change_does_not_lock_readers_out(catalogue, monkeypatch):
    monkeypatch.setattr("core.catalogue.database.BUSY_SECONDS", 0.1)

    def changes():
        yield Change("D001", fields={"text": "x" * 10**7})
        assert "text" not in catalogue.products.fields

    catalogue.apply(changes())
    assert "text" in catalogue.products.fields

"""A large catalogue's snapshot and journal, against plain loops over a dictionary."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from core import Catalogue
from core.catalogue import Change, revisions, store
from core.catalogue.keys import keys_of
from core.catalogue.listing import Listing
from core.catalogue.records import Product
from core.catalogue.snapshot import ProductSnapshot
from core.photos.photo import Photo, to_jpeg

PHOTOS = [Photo(to_jpeg(np.full((16, 16, 3), 20 * i, np.uint8))) for i in range(8)]


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr(revisions, "LARGE", 4)
    catalogue = Catalogue.create(tmp_path / "large")
    catalogue.apply(Change(f"P{i}", [PHOTOS[i]]) for i in range(8))
    assert len(catalogue) == 8
    return catalogue


def in_a_new_process(catalogue):
    store._loaded._slots.clear()
    return catalogue.products


def assert_lists(listing, products):
    photos = [(i, photo) for i, product in enumerate(products) for photo in product.photos]
    assert list(listing) == products
    assert listing.products[1:3] == type(listing.products[:0])(products[1:3])
    assert dict(listing.positions) == {product.id: i for i, product in enumerate(products)}
    assert "nothing" not in listing
    assert list(zip(listing.owners, listing.photos, strict=True)) == photos
    assert list(listing.photo_keys) == list(keys_of(photo for _, photo in photos))
    assert listing.identity == Listing(products).identity
    names = {name for product in products for name in product.fields}
    assert listing.fields == {
        name: Counter(p.fields[name] for p in products if name in p.fields) for name in names
    }
    if "Colour" in names:
        passing = [p.fields.get("Colour", "").casefold() in ("röd", "") for p in products]
        assert listing.matching({"colour": ["RÖD", ""]}).tolist() == passing
    assert list(listing.find("p1")) == [p for p in products if "P1" in p.id + p.style]
    for product in products:
        others = [p for p in products if p.style == product.style and p is not product]
        assert listing.same_style(product) == others


def test_random_changes_leave_the_listing_that_a_plain_reading_gives(large, monkeypatch):
    monkeypatch.setattr(revisions, "MAX_CHANGES", 9)
    rng = random.Random(0)
    model = {product.id: (product, False) for product in large.products}
    for step in range(60):
        name = f"P{rng.randrange(14)}"
        if name in model and rng.random() < 0.3:
            large.remove(name)
            del model[name]
        else:
            photos, archived = rng.sample(PHOTOS, rng.randint(1, 3)), rng.random() < 0.2
            selling = "gone" if archived else "on sale"
            fields = {"Colour": rng.choice(["Röd", "röd", "blå", ""])}
            fields["style"] = rng.choice(["P1", "P2", "p2", ""])
            large.apply([Change(name, photos, fields=fields, selling=selling)])
            kept = {key: value for key, value in fields.items() if value}
            model[name] = Product(name, name, tuple(p.digest for p in photos), kept), archived
        listing = large.products if step % 4 else in_a_new_process(large)
        assert_lists(listing, [product for product, gone in model.values() if not gone])
        assert_lists(large.archived, [product for product, gone in model.values() if gone])
    with closing(sqlite3.connect(large.folder / "catalogue.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM settings").fetchone()[0] <= 10
    assert list(large.settings("")) == ["revision"]


def test_a_change_reads_only_what_changed_and_spares_older_listings(large, monkeypatch):
    monkeypatch.setattr(ProductSnapshot, "of", lambda *_: pytest.fail("read whole"))
    before = large.products
    large.add("new", PHOTOS[0])
    large.remove("P3")
    assert large.products is large.products
    assert ("new" in before, "P3" in before) == (False, True)
    assert list(in_a_new_process(large).positions)[-3:] == ["P6", "P7", "new"]


def test_a_change_that_left_no_journal_is_seen(large):
    with closing(sqlite3.connect(large.folder / "catalogue.sqlite")) as db, db:
        db.execute("UPDATE products SET name = 'Renamed' WHERE id = 'P2'")
        db.execute("""UPDATE settings SET value = '"other"' WHERE key = 'revision'""")
    large.remove("P0")
    assert large.products["P2"].name == "Renamed"


@pytest.mark.parametrize("damage", [lambda b: b[:500], lambda b: b.replace(b'"P2"', b'"XX"')])
def test_a_damaged_snapshot_is_made_again(large, damage):
    before = list(large.products)
    (file,) = large.folder.glob("index/*.npz")
    file.write_bytes(damage(file.read_bytes()))
    assert list(in_a_new_process(large)) == before

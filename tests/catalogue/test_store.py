import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from core import Box, Catalogue, RackmatchError
from core.catalogue.records import LabelledQuery, Product
from core.catalogue.store import Change
from core.photos.photo import Photo, to_jpeg

RED, BLUE = (to_jpeg(np.full((16, 12, 3), rgb, np.uint8)) for rgb in [(200, 0, 0), (0, 0, 200)])


@pytest.fixture
def store(tmp_path):
    store = Catalogue.create(tmp_path / "store")
    store.add("007", RED, "Tee", {"colour": "red", "price": "9"})
    return store


def stored_photos(store):
    return {path.read_bytes() for path in store.folder.glob("photos/*/*")}


def test_an_update_merges_fields_and_replaces_photos(store):
    store.add("007", BLUE, fields={"colour": "blue", "price": "", "size": "M"})
    (product,) = Catalogue(store.folder).products
    assert (product.name, product.fields) == ("Tee", {"colour": "blue", "size": "M"})
    assert stored_photos(store) == {BLUE}


def test_removal_deletes_only_the_photos_that_nothing_else_uses(store):
    store.add("008", [RED, BLUE])
    store.remove("008")
    assert (list(store.products.positions), stored_photos(store)) == (["007"], {RED})


def test_a_failed_change_changes_nothing(store):
    with pytest.raises(RackmatchError, match="needs an id and a photo"):
        store.apply([Change("007", [Photo(BLUE)], "Other"), Change("009")])
    with pytest.raises(RackmatchError, match="Nothing was removed"):
        store.remove("007", "009")
    assert (store.products["007"].name, stored_photos(store)) == ("Tee", {RED})


def test_an_archived_product_comes_back_whole(store):
    before = store.products["007"]
    store.archive("007")
    assert (len(store), store.archived["007"]) == (0, before)
    store.add("007")
    assert (store.products["007"], len(store.archived)) == (before, 0)


def test_a_newer_format_is_refused_untouched(store):
    path = store.folder / "catalogue.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 3")
    before = path.read_bytes()
    for opening in (Catalogue, Catalogue.create):
        with pytest.raises(RackmatchError, match=r"has format 3.*Upgrade"):
            opening(store.folder)
    assert path.read_bytes() == before


def test_a_catalogue_of_format_1_opens_whole(tmp_path):
    digest = hashlib.sha256(RED).hexdigest()
    script = Path(__file__).with_name("format_1.sql").read_text()
    with closing(sqlite3.connect(tmp_path / "catalogue.sqlite")) as db:
        db.executescript(script.replace("{photo}", digest))
    (tmp_path / "photos" / digest[:2]).mkdir(parents=True)
    (tmp_path / "photos" / digest[:2] / f"{digest}.jpg").write_bytes(RED)

    old = Catalogue(tmp_path)
    assert (old.name, old.photo(digest).size) == ("Old shop", (12, 16))
    assert list(old.products) == [Product("007", "Tee", (digest,), {"colour": "red"})]
    assert list(old.archived) == [Product("008", "Cap", (digest,))]
    assert old.queries("street") == [
        LabelledQuery("q.jpg", digest, "007", Box(0, 0, 9, 9), Box(1, 1, 9, 9), ("dark",))
    ]

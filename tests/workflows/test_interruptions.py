"""An import is killed, or finds the disk full, at each point where it has written something."""

import errno
import os
import signal
import sqlite3
import subprocess
import sys

import pytest

from core import Catalogue, import_products
from core.catalogue import places
from core.errors import explain

KILLED_IMPORT = """
import os, signal, sys
from core import import_products

def progress(stage, done, total):
    if f"{stage} {done}" == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)

import_products(sys.argv[1], progress=progress)
"""


def whole(catalogue):
    """Its products and queries, having checked each stored photo against its hash."""
    queries = [query for name in catalogue.query_sets() for query in catalogue.queries(name)]
    for digest in [*catalogue.products.photos, *(query.photo for query in queries)]:
        assert catalogue.photo(digest).digest == digest
    return list(catalogue.products), queries


@pytest.mark.parametrize(
    ("moment", "products"),
    [
        ("Reading photos 3", 0),
        ("Saving products 3", 0),
        ("Saving queries 2", 6),
        ("Indexing photos 1", 6),
    ],
)
def test_a_killed_import_resumes(shop, shared_catalogue, home, moment, products):
    killed = subprocess.run([sys.executable, "-c", KILLED_IMPORT, shop, moment], check=False)
    assert killed.returncode == -signal.SIGKILL
    folder = places.folder_for("shop")
    assert (len(whole(Catalogue(folder))[0]) if Catalogue.exists(folder) else 0) == products

    resumed = import_products(shop).catalogue
    assert (resumed.folder, whole(resumed)) == (folder, whole(shared_catalogue))
    assert not any((home / "scratch").iterdir())


@pytest.mark.parametrize("is_new", [True, False])
def test_a_disk_that_fills_with_photos_changes_nothing(
    shop, catalogue, tmp_path, monkeypatch, is_new
):
    complete = whole(catalogue)
    catalogue.remove("D003", "D004", "D005", "D006")
    before, files = whole(catalogue), set(catalogue.folder.rglob("*.jpg"))
    folder = tmp_path / "new" if is_new else catalogue.folder
    room = [None, None]

    def fsync(file):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        import_products(shop, folder)
    assert not (tmp_path / "new").exists()
    assert (whole(catalogue), set(catalogue.folder.rglob("*.jpg"))) == (before, files)
    assert whole(import_products(shop, folder).catalogue) == complete


def test_a_disk_with_no_room_for_the_database_changes_nothing(catalogue, tmp_path, monkeypatch):
    before, connect = whole(catalogue), sqlite3.connect
    (table := tmp_path / "notes.csv").write_text(f"id,note\nD001,short\nD002,{'long' * 9999}\n")

    def connect_to_full_disk(*args, **options):
        db = connect(*args, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    with monkeypatch.context() as patch, pytest.raises(sqlite3.OperationalError) as failure:
        patch.setattr(sqlite3, "connect", connect_to_full_disk)
        import_products(table, catalogue)
    assert "disk is full" in explain(failure.value)
    assert whole(catalogue) == before
    assert import_products(table, catalogue).products == 2

"""Tests run the real networks on generated photos. Only the models are shared with the user."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from core import Box, Catalogue, cache, import_products
from core.cli.main import main
from core.demo.shop import write_shop


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    models = cache.folder() / "models"
    models.mkdir(parents=True, exist_ok=True)
    folder = tmp_path_factory.mktemp("cache")
    (folder / "models").symlink_to(models)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("RACKMATCH_")]:
            patch.delenv(name)
        patch.setenv("RACKMATCH_CACHE", str(folder))
        patch.setenv("RACKMATCH_HOME", str(tmp_path_factory.mktemp("home")))
        yield folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RACKMATCH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """Six distinct garments, D001 to D006: catalogue/, products.csv, queries/ and queries.csv."""
    folder = tmp_path_factory.mktemp("source") / "shop"
    write_shop(folder, n_products=6, n_queries=6)
    return folder


@pytest.fixture(scope="session")
def worn(shop):
    """The shop's worn photo and its box, by product."""
    rows = csv.DictReader((shop / "queries.csv").read_text().splitlines())
    edges = ("left", "top", "right", "bottom")
    return {r["product"]: (shop / r["photo"], Box(*(int(r[e]) for e in edges))) for r in rows}


@pytest.fixture(scope="session")
def shared_catalogue(shop, tmp_path_factory, private_cache):
    """The shop, imported once. Never change it: `catalogue` is a copy for that."""
    return import_products(shop, tmp_path_factory.mktemp("stored") / "shop").catalogue


@pytest.fixture
def catalogue(shared_catalogue, tmp_path):
    return Catalogue(Path(shutil.copytree(shared_catalogue.folder, tmp_path / "copy")))


@pytest.fixture
def rackmatch():
    """Runs the command in this process."""
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)

"""What released commits stored opens whole. Each folder here was made by write_stored.py."""

import json
import shutil
from pathlib import Path

import pytest

from core import Catalogue, import_products, search, undo_learning
from core.catalogue import Change
from core.index.index import Index
from core.maps import tuning
from core.searching.engine import Engine
from tests.stored.write_stored import answers, contents

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=["folder", "export"])
def opened(request, release, tmp_path):
    """The catalogue, and its label models."""
    if request.param == "folder":
        return Catalogue(shutil.copytree(release / "catalogue", tmp_path / "shop")), [
            "cnn",
            "heads",
        ]
    report = import_products(release / "export.zip", tmp_path / "shop")
    assert report.skipped == []
    return report.catalogue, ["cnn"]


def scores(results):
    return {hit["product"]: hit["score"] for hit in results}


def test_nothing_is_lost_and_the_models_answer_as_they_did(release, opened):
    (catalogue, models), expected = opened, json.loads((release / "expected.json").read_text())
    found = contents(catalogue)
    for listing in ("products", "archived"):  # A later release may say more of a product.
        keys = expected["contents"][listing][0]
        found[listing] = [{key: product[key] for key in keys} for product in found[listing]]
    assert found == expected["contents"]
    assert tuning.named(catalogue, "wide").cols == 12
    saved = [query.photo for query in catalogue.queries_in(catalogue.query_sets())]
    for digest in [*catalogue.products.photos, *catalogue.archived.photos, *saved]:
        assert catalogue.photo(digest).digest == digest

    found = answers(catalogue, models)
    assert found["search"][0]["product"] == expected["search"][0]["product"]
    for model in models:
        # Another processor rounds the backbone's features in another way.
        within = 0.1 if model == "heads" else 1e-3
        for field, label in expected["labels"][model].items():
            assert found["labels"][model][field] == pytest.approx(label, abs=within)
        then, now = (scores(each["similar"][model]) for each in (expected, found))
        assert now == pytest.approx(then, abs=1e-3)


def test_an_index_of_the_same_features_is_read_and_not_made_again(release, tmp_path, monkeypatch):
    index = Index(Catalogue(shutil.copytree(release / "catalogue", tmp_path / "shop")))
    if not index.path.exists():
        pytest.skip("This release or processor has other features, and so its own index.")
    monkeypatch.setattr(Index, "_features", lambda *_: pytest.fail("indexed again"))
    found = answers(index.catalogue, [])["search"]
    expected = json.loads((release / "expected.json").read_text())["search"]
    assert scores(found) == pytest.approx(scores(expected), abs=0.02)


def test_what_was_learned_applies_and_can_be_undone(opened):
    catalogue, _ = opened
    query = catalogue.queries("shop")[0]

    def best_score():
        return search(catalogue, catalogue.photo(query.photo), query.box)[0].score

    learned = best_score()
    assert undo_learning(catalogue) == 0
    assert best_score() != pytest.approx(learned, abs=1e-3)
    assert catalogue.query_sets() == ["shop"]


def test_learning_of_version_2_applies_and_can_be_undone(release, tmp_path):
    """The file is what `learn` made of the first release's catalogue."""
    catalogue = Catalogue(shutil.copytree(release / "catalogue", tmp_path / "shop"))
    engine = Engine.of(catalogue)
    shutil.copy(Path(__file__).with_name("matching-2.safetensors"), engine.history_path)
    applied = engine.history.applied
    assert (applied.cue_weights["explained"], round(applied.verdict_offset, 2)) == (0.26, 0.27)
    query = catalogue.queries("shop")[0]
    assert search(catalogue, catalogue.photo(query.photo), query.box)[0].product == query.product
    assert undo_learning(catalogue) == 1
    assert engine.history.applied.cue_weights is None


@pytest.mark.parametrize("is_export", [False, True])
def test_a_catalogue_of_format_2_opens_whole(is_export, tmp_path):
    """The files were written once, through `Catalogue.apply`, and never change."""
    stored = Path(__file__).with_name("catalogue-2")
    if is_export:
        catalogue = import_products(stored / "export.zip", tmp_path / "shop").catalogue
    else:
        catalogue = Catalogue(shutil.copytree(stored / "catalogue", tmp_path / "shop"))
    (tee,) = catalogue.products
    assert (tee.name, tee.style, tee.description) == ("Wool tee", "tee", "Soft")
    assert tee.origins == {"type": "person", "sleeve": "model"}
    assert [(v.sku, v.barcode, v.size, v.price, v.available) for v in tee.variants] == [
        ("T-S", "01", "S", "10", False),
        ("T-M", "", "M", "22", True),
    ]
    catalogue.apply([Change("tee", name="Tee", fields={"type": "Top", "sleeve": ""})])
    catalogue.apply(Change(each, selling="listed") for each in ("draft", "gone", "twin"))
    assert (catalogue.products["tee"], [*catalogue.archived.positions]) == (tee, ["draft", "twin"])

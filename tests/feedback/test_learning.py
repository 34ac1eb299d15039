import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from core import (
    RackmatchError,
    confirm,
    evaluate,
    export_catalogue,
    import_products,
    learn,
    search,
    undo_learning,
)
from core.feedback import fitting
from core.feedback.weights import fit_cue_weights
from core.methods.adapter import QueryAdapter
from core.searching.engine import Engine
from core.vectors import unit
from core.workflows.learning import CONFIRMED


def scores(catalogue, worn):
    return [hit.score for hit in search(catalogue, *worn["D001"])]


def test_learning_changes_the_scores_and_undoing_restores_them(catalogue, shop, worn, rackmatch):
    before = scores(catalogue, worn)
    where = ("--catalogue", catalogue.folder, "--json")
    learned = json.loads(rackmatch("learn", shop / "queries.csv", *where).stdout)
    assert (learned["new"], learned["applied"], learned["top1_after"]) == (6, True, 1)
    assert scores(catalogue, worn) != pytest.approx(before, abs=1e-3)
    assert learn(catalogue, shop / "queries.csv").new == 0
    assert "6 were learned from" in evaluate(catalogue, shop / "queries.csv").eval_set.description

    assert json.loads(rackmatch("learn", "--undo", *where).stdout) == {"steps_left": 0}
    assert scores(catalogue, worn) == pytest.approx(before)
    assert not catalogue.queries(CONFIRMED)
    assert "nothing that could be undone" in rackmatch("learn", "--undo", *where).stderr


def test_pairs_confirmed_one_by_one_count_once_there_are_enough(catalogue, worn):
    applied = [
        confirm(catalogue, path, product, box).applied for product, (path, box) in worn.items()
    ]
    assert applied == [False] * 4 + [True] * 2
    assert [undo_learning(catalogue), undo_learning(catalogue)] == [5, 4]
    assert Engine.of(catalogue).history.adapter is None
    assert len(catalogue.queries(CONFIRMED)) == 4


def test_an_adapter_that_ranks_worse_is_not_applied(catalogue, shop, worn, monkeypatch):
    before = scores(catalogue, worn)
    monkeypatch.setattr(
        QueryAdapter, "similarities", lambda self, query, products: -99 * products @ query
    )
    learned = learn(catalogue, shop / "queries.csv")
    assert not learned.applied
    assert "not applied" in learned.summary
    assert scores(catalogue, worn) == pytest.approx(before)


def test_products_own_worn_photos_teach_it(catalogue, shop, worn):
    with pytest.raises(RackmatchError, match="both a packshot and a worn photo"):
        learn(catalogue)
    for product, (path, _) in worn.items():
        catalogue.add(product, [path, *shop.glob(f"catalogue/{product}*")])
    assert learn(catalogue).applied
    taught = dict(map(reversed, Engine.of(catalogue).history.pairs))
    assert taught == {product.id: product.photos[0] for product in catalogue.products}


def test_the_adapter_outlives_its_products_and_travels_in_an_export(
    catalogue, shop, worn, tmp_path
):
    learn(catalogue, shop / "queries.csv")
    catalogue.remove("D002", "D003", "D004")
    export_catalogue(catalogue, tmp_path / "shop.zip")
    copy = import_products(tmp_path / "shop.zip", tmp_path / "elsewhere").catalogue
    assert len(Engine.of(copy).history.adapter.differences) == 6
    assert scores(copy, worn) == pytest.approx(scores(catalogue, worn), abs=0.02)


def test_an_unknown_product_saves_nothing_and_damage_is_named(catalogue, worn):
    with pytest.raises(RackmatchError, match='no product "D999"'):
        confirm(catalogue, worn["D001"][0], "D999")
    assert not catalogue.queries(CONFIRMED)
    Engine.of(catalogue).history_path.parent.mkdir(exist_ok=True)
    Engine.of(catalogue).history_path.write_bytes(b"half a file")
    with pytest.raises(RackmatchError, match="is damaged"):
        scores(catalogue, worn)


def test_an_adapter_sees_through_what_pairs_differ_in_for_new_products():
    rng = np.random.default_rng(0)
    products, poses = unit(rng.normal(size=(160, 768))), unit(rng.normal(size=(3, 768)))
    products = unit(products + rng.normal(size=(160, 3)) @ poses)
    photos = unit(products + (2 + 3 * rng.normal(size=(160, 3))) @ poses)
    taught = QueryAdapter((photos - products)[:100], products.mean(axis=0))
    new, asked = products[100:], photos[100:]
    learned = [taught.similarities(photo, new).argmax() for photo in asked]
    plain = (asked @ new.T).argmax(axis=1)
    assert np.mean(learned == np.arange(60)) > np.mean(plain == np.arange(60)) + 0.2


def test_no_worse_means_first_places_and_reciprocal_ranks():
    def check(before, after):
        return fitting.CrossValidation(np.array(before), np.array(after)).is_no_worse

    assert check([1, 2, 3], [1, 2, 3])
    assert not check([1, 1, 2], [1, 1, 3])
    assert not check([1, 9, 9], [2, 2, 2])


def test_the_cue_that_tells_a_shops_products_apart_gains_weight_as_the_pairs_grow():
    rng, prior = np.random.default_rng(0), {"pooled": 0.8, "colour": 0.2}
    is_true = [np.arange(10) == 3] * 200
    cues = [SimpleNamespace(pooled=rng.normal(0, 0.02, 10), colour=0.02 * true) for true in is_true]
    few, many = (fit_cue_weights(cues[:n], is_true[:n], prior, 100) for n in (2, 200))
    assert 0.2 < few["colour"] < 0.3 < 0.6 < many["colour"]
    assert sum(many.values()) == pytest.approx(1, abs=1e-3)


def test_the_weights_and_the_verdict_that_were_learned_are_used(catalogue, shop, worn):
    assert "called a match go from" in learn(catalogue, shop / "queries.csv").summary
    engine, before = Engine.of(catalogue), search(catalogue, *worn["D001"])
    assert before.match
    step = replace(
        engine.history.applied, cue_weights={"pooled": 0, "colour": 1}, verdict_offset=-99
    )
    replace(engine.history, steps=(step,)).save(engine.history_path)
    after = search(catalogue, *worn["D001"])
    assert after[0].score == pytest.approx(after.evidence.shortlist.cues.colour.max())
    assert not after.match

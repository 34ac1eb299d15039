"""What every method must do."""

from dataclasses import replace

import numpy as np
import pytest

from core import RackmatchError, search
from core.catalogue.listing import Listing
from core.catalogue.records import Product
from core.evaluation import eval_sets
from core.evaluation.results import run
from core.index.index import Index
from core.jobs import silent
from core.methods.learned import LearnedMethod
from core.methods.method import Query
from core.methods.paper.windowed import OnWindows
from core.methods.registry import METHODS, make_method, make_methods
from core.searching.engine import Engine

WINDOW_METHODS = [name for name, kind in METHODS.items() if issubclass(kind, OnWindows)]
VOTING_METHODS = ["match", "knnmaj", "fcmaj", "fcavg", "rfmaj", "rfavg", "kdrp"]
every_method = pytest.mark.parametrize("name", METHODS)


def features_of(method, catalogue, product="D003"):
    eval_set = eval_sets.default(catalogue)
    (query,) = [query for query in eval_set.queries if query.product == product]
    return next(method.query_extractor.cached([eval_set.region(query, method)]))


@every_method
def test_a_catalogue_photo_finds_its_own_product(name, shared_catalogue, shop):
    results = search(shared_catalogue, shop / "catalogue" / "D005.jpg", method=name)
    scores = [hit.score for hit in results]
    assert results[0].product == "D005"
    assert sorted(hit.product for hit in results) == [p.id for p in shared_catalogue.products]
    assert np.isfinite(scores).all()
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("name", [name for name in METHODS if METHODS[name].uses_box])
def test_worn_photos_are_found(name, shared_catalogue):
    assert run(eval_sets.default(shared_catalogue), make_method(name)).top(1) >= 5 / 6


@every_method
def test_the_allowed_products_are_told_apart(name, shared_catalogue):
    method = Engine.of(shared_catalogue).fitted(make_method(name))
    allowed = np.array([True, True, False, False, True, False])
    scoring = method.score(Query(features_of(method, shared_catalogue), allowed))
    assert scoring.scores.shape == (6,)
    assert len(set(scoring.scores[allowed])) > 1
    assert (scoring.votes is not None) == (name in VOTING_METHODS)


@pytest.mark.parametrize("name", VOTING_METHODS)
def test_votes_move_from_a_product_that_is_filtered_out(name, shared_catalogue):
    method = Engine.of(shared_catalogue).fitted(make_method(name))
    features = features_of(method, shared_catalogue, "D003")

    def chosen(*allowed):
        return set(method.score(Query(features, np.isin(range(6), allowed))).votes.choices) - {-1}

    assert 2 in chosen(0, 1, 2, 4)
    assert set() < chosen(0, 1, 4) <= {0, 1, 4}


@every_method
def test_one_product_with_several_photos_is_enough(name, catalogue):
    catalogue.add("A", [*map(catalogue.photo, catalogue.products.photos[:2])])
    method = Engine.of(catalogue).fitted(make_method(name), Listing([catalogue.products["A"]]))
    scores = method.score(Query(features_of(method, catalogue), np.ones(1, bool))).scores
    assert scores.shape == (1,)
    assert np.isfinite(scores).all()


@every_method
def test_a_model_is_cached_and_goes_stale_with_the_catalogue(name, catalogue, monkeypatch):
    method, everything = Engine.of(catalogue).fitted(make_method(name)), np.ones(6, bool)
    query = features_of(method, catalogue)
    with monkeypatch.context() as patch:
        # What is slow to fit is a learned method's model, and the others' index rows.
        slow = (
            (METHODS[name], "_learn") if isinstance(method, LearnedMethod) else (Index, "_features")
        )
        patch.setattr(*slow, lambda *_: pytest.fail("fitted again"))
        again = replace(method).fit(Index(catalogue), catalogue.products, silent)
    np.testing.assert_array_equal(
        *(m.score(Query(query, everything)).scores for m in (method, again))
    )
    assert make_method(name).cost(catalogue, catalogue.products).seconds == 0
    catalogue.remove("D001")
    assert Engine.of(catalogue).fitted(make_method(name)).score(
        Query(query, everything[1:])
    ).scores.shape == (5,)


@pytest.mark.parametrize("name", ["knnmaj", "memvec", "rfavg"])
def test_window_methods_run_on_siglip_patches(name, shared_catalogue):
    method = make_method(name, {"network": "siglip"})
    assert run(eval_sets.default(shared_catalogue), method).top(1) >= 5 / 6


def test_the_papers_preset_has_its_windows_and_its_network(shared_catalogue):
    two = Listing(shared_catalogue.products.products[2:4])
    method = Engine.of(shared_catalogue).fitted(make_method("fcavg", {"preset": "paper"}), two)
    assert method.model_.kernel[0].shape == (2048, 1024)
    assert (method.learning_rate, method.batch_size) == (1e-4, 64)
    assert method.catalogue_extractor.network.side == 299
    query = features_of(method, shared_catalogue)
    scoring = method.score(Query(query, np.ones(2, bool)))
    assert len(scoring.votes.choices) == len(query.boxes)
    assert scoring.scores.argmax() == 0


@pytest.mark.parametrize("name", WINDOW_METHODS)
def test_a_heavy_method_refuses_a_huge_catalogue_with_its_estimate(name, shared_catalogue):
    huge = Listing(Product(str(i), "", (f"{i:064}",)) for i in range(10_000))
    assert isinstance(make_method(name), LearnedMethod)
    with pytest.raises(RackmatchError, match=r"too heavy for 10,000 photos.*about [\d,]+ min"):
        Engine.of(shared_catalogue).cost(make_method(name), huge)


def test_typed_settings_reach_the_methods_that_have_them():
    typed = {"preset": "paper", "shares": "0.2, 0.5", "skip_blank": "Yes", "shortlist": "7"}
    match, vote = make_methods(["match", "kNNMaj"], typed)
    assert (match.shortlist, vote.shares, vote.skip_blank, vote.side) == (7, (0.2, 0.5), True, 299)
    for bad in ({"shares": "0.2,9"}, {"side": "nan"}, {"stages": "first"}, {"preset": "best"}):
        with pytest.raises(RackmatchError, match=next(iter(bad))):
            make_method("knnmaj", bad)

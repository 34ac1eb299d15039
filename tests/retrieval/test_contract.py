"""What every method must do."""

from dataclasses import replace

import numpy as np
import pytest

from core import RackmatchError, search
from core.catalogue.listing import Listing
from core.catalogue.records import Product
from core.evaluation import trial
from core.evaluation.outcome import run
from core.jobs import silent
from core.retrieval.fitted import cost_of, fitted
from core.retrieval.learned import LearnedMethod
from core.retrieval.registry import METHODS, make_method, make_methods
from core.retrieval.windowed import WindowMethod

WINDOW_METHODS = [name for name, kind in METHODS.items() if issubclass(kind, WindowMethod)]
every_method = pytest.mark.parametrize("name", METHODS)


def features_of(method, catalogue, product="D003"):
    tried = trial.default(catalogue)
    (query,) = [query for query in tried.queries if query.product == product]
    return next(method.query_extractor.cached([tried.region(query, method)]))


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
    assert run(trial.default(shared_catalogue), make_method(name)).top(1) >= 5 / 6


@every_method
def test_only_allowed_products_get_votes(name, shared_catalogue):
    method = fitted(make_method(name), shared_catalogue)
    allowed = np.array([True, True, False, False, True, False])
    scoring = method.score(features_of(method, shared_catalogue), allowed)
    assert scoring.scores.shape == (6,)
    assert set(scoring.evidence.get("choices", ())) <= {-1, 0, 1, 4}
    assert len(set(scoring.scores[allowed])) > 1


@every_method
def test_one_product_with_several_photos_is_enough(name, shared_catalogue):
    only = Listing([Product("A", "A", tuple(shared_catalogue.products.photos[:2]))])
    method = fitted(make_method(name), shared_catalogue, only)
    scores = method.score(features_of(method, shared_catalogue), np.ones(1, bool)).scores
    assert scores.shape == (1,)
    assert np.isfinite(scores).all()


@every_method
def test_a_model_is_cached_and_goes_stale_with_the_catalogue(name, catalogue, monkeypatch):
    method, everything = fitted(make_method(name), catalogue), np.ones(6, bool)
    query = features_of(method, catalogue)
    with monkeypatch.context() as patch:
        patch.setattr(METHODS[name], "_learn", lambda *_: pytest.fail("learned again"), False)
        again = replace(method).fit(catalogue, catalogue.products, silent)
    np.testing.assert_array_equal(*(m.score(query, everything).scores for m in (method, again)))
    assert make_method(name).cost(catalogue, catalogue.products).seconds == 0
    catalogue.remove("D001")
    assert fitted(make_method(name), catalogue).score(query, everything[1:]).scores.shape == (5,)


@pytest.mark.parametrize("name", ["knnmaj", "memvec", "rfavg"])
def test_window_methods_run_on_siglip_patches(name, shared_catalogue):
    method = make_method(name, {"network": "siglip"})
    assert run(trial.default(shared_catalogue), method).top(1) >= 5 / 6


def test_the_papers_preset_has_its_windows_and_its_network(shared_catalogue):
    two = Listing(shared_catalogue.products.products[2:4])
    method = fitted(make_method("fcavg", {"preset": "paper"}), shared_catalogue, two)
    assert method.model_["hidden_kernel"].shape == (2048, 1024)
    assert (method.learning_rate, method.batch_size) == (1e-4, 64)
    assert method.catalogue_extractor.network.side == 299
    query = features_of(method, shared_catalogue)
    scoring = method.score(query, np.ones(2, bool))
    assert len(scoring.evidence["choices"]) == len(query["boxes"])
    assert scoring.scores.argmax() == 0


@pytest.mark.parametrize("name", WINDOW_METHODS)
def test_a_heavy_method_refuses_a_huge_catalogue_with_its_estimate(name, shared_catalogue):
    huge = Listing(Product(str(i), "", (f"{i:064}",)) for i in range(10_000))
    assert isinstance(make_method(name), LearnedMethod)
    with pytest.raises(RackmatchError, match=r"too heavy for 10,000 photos.*about [\d,]+ min"):
        cost_of(make_method(name), shared_catalogue, huge)


def test_typed_settings_reach_the_methods_that_have_them():
    typed = {"preset": "paper", "shares": "0.2, 0.5", "skip_blank": "Yes", "shortlist": "7"}
    match, vote = make_methods(["match", "kNNMaj"], typed)
    assert (match.shortlist, vote.shares, vote.skip_blank, vote.side) == (7, (0.2, 0.5), True, 299)
    for bad in ({"shares": "0.2,9"}, {"side": "nan"}, {"stages": "first"}, {"preset": "best"}):
        with pytest.raises(RackmatchError, match=next(iter(bad))):
            make_method("knnmaj", bad)

import json

import pytest

from core import RackmatchError, evaluate
from core.evaluation import eval_sets
from core.methods.match import Match


def test_bad_rows_are_reported_and_never_counted(rackmatch, shared_catalogue, worn, tmp_path):
    (tmp_path / "q.csv").write_text(
        "photo,product,left,top,right,bottom\n"
        f"{worn['D001'][0]},D001,,,,\n{worn['D002'][0]},D003,,,,\n"
        f"{worn['D003'][0]},D999,,,,\ngone.jpg,D004,,,,\n{worn['D005'][0]},D005,900,0,990,90\n"
    )
    result = rackmatch(
        "evaluate", tmp_path / "q.csv", "--catalogue", shared_catalogue.folder, "--json"
    )
    line = json.loads(result.stdout)
    assert (line["method"], line["queries"], line["top1"], line["top10"]) == ("match", 2, 0.5, 1)
    for place, cause in (("row 4", "D999"), ("row 5", "No photo at"), ("row 6", "outside")):
        assert any(place in said and cause in said for said in result.stderr.splitlines())


def test_a_table_with_no_usable_row_is_an_error(shared_catalogue, tmp_path):
    (tmp_path / "q.csv").write_text("photo,product\ngone.jpg,D001\n")
    with pytest.raises(RackmatchError, match="no usable query"):
        evaluate(shared_catalogue, tmp_path / "q.csv")


def test_a_held_out_photo_is_not_searched_among(catalogue, shop, worn):
    catalogue.add("D002", [shop / "catalogue" / "D002.jpg", worn["D002"][0]])
    packshot, second = catalogue.products["D002"].photos
    eval_set = eval_sets.from_query_set(catalogue, eval_sets.choices(catalogue, [])[0])
    assert [(query.photo, query.product) for query in eval_set.queries] == [(second, "D002")]
    assert eval_set.products["D002"].photos == (packshot,)


def test_a_sample_is_seeded_keeps_its_queries_and_says_so(shared_catalogue):
    first, again = (eval_sets.default(shared_catalogue).sampled(3) for _ in range(2))
    assert first.identity == again.identity != eval_sets.default(shared_catalogue).identity
    assert [query.product for query in first.queries] == [product.id for product in first.products]
    assert first.description == "3 queries among a seeded sample of 3 of the 6 products"


def test_a_twin_product_is_a_tie_and_so_a_miss(catalogue, shop):
    catalogue.add("twin", shop / "catalogue" / "D001.jpg")
    (result,) = evaluate(catalogue).outcomes
    assert result.ranks.tolist() == [2, 1, 1, 1, 1, 1]
    assert result.top_k[0, :2].tolist() == [6, 0]


def test_a_second_comparison_computes_nothing(shared_catalogue, monkeypatch):
    (first,) = evaluate(shared_catalogue).outcomes
    monkeypatch.setattr(Match, "score", lambda *_: pytest.fail("ranked again"))
    assert evaluate(shared_catalogue).outcomes[0].as_json() == first.as_json()
    with pytest.raises(pytest.fail.Exception, match="ranked again"):
        evaluate(shared_catalogue, settings={"shortlist": 3})

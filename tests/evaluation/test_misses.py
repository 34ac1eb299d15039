from dataclasses import replace

import numpy as np
import pytest

from core import Box
from core.evaluation import eval_sets, misses
from core.evaluation.results import EvalResult
from core.methods.registry import make_method


def result(*ranks):
    return EvalResult("match", np.array(ranks), np.tile([5, 4, 3, 2, 1, 0], (6, 1)), 0, 0, 0)


@pytest.fixture
def eval_set(catalogue):
    for product in catalogue.products:
        catalogue.add(product.id, fields={"shelf": "top" if product.id < "D003" else "low"})
    return eval_sets.default(catalogue)


def test_misses_are_sorted_and_show_what_outranked_them(eval_set):
    found = misses.misses(eval_set, result(6, 1, 3, 2, 1, 1), beyond=2)
    assert [(miss.product.id, miss.rank) for miss in found] == [("D003", 3), ("D001", 6)]
    assert [product.id for product in found[0].outranked_by] == ["D006", "D005"]
    assert misses.mean_rank(found) == 4.5


def test_only_the_misses_that_another_method_gets(eval_set):
    found = misses.misses(eval_set, result(6, 1, 3, 1, 1, 1), 1, found_by=result(1, 5, 2, 1, 1, 1))
    assert [miss.product.id for miss in found] == ["D001"]


def test_miss_rates_by_field(eval_set):
    rates = misses.miss_rates(eval_set, result(6, 1, 3, 1, 1, 1), 1, "shelf")
    assert [(rate.group, rate.rate) for rate in rates] == [("top", 0.5), ("low", 0.25)]


def test_a_redrawn_box_changes_the_adjusted_accuracy_and_the_export(eval_set, catalogue):
    query = eval_set.queries[0]
    catalogue.save_notes(
        eval_set.name, replace(query, adjusted_box=query.box, tags=("Pose", "Hat"))
    )
    noted, before = eval_sets.default(catalogue), result(6, 1, 3, 1, 1, 1)
    assert noted.identity == eval_set.identity
    assert misses.adjusted_accuracy(noted, make_method("match"), before, 1) == 5 / 6
    row = misses.notes_table(noted, before)[0]
    assert (Box(*(row[edge] for edge in misses.EDGES)), row["tags"]) == (query.box, "Pose; Hat")

import math

import pytest

from core.metrics import rank_of, top_k, wilson_interval


def test_rank_counts_the_products_that_score_higher():
    assert rank_of(true=2, scores=[0.9, 0.1, 0.5, 0.7]) == 3


def test_a_tie_does_not_count_as_a_hit():
    assert rank_of(true=0, scores=[0.0, 0.0, 0.0]) == 3


def test_a_score_that_is_not_a_number_ranks_last():
    assert rank_of(true=0, scores=[math.nan, 0.2, 0.1]) == 3


def test_top_k_includes_rank_k():
    assert top_k([1, 3, 4, 10], k=3) == 0.5


def test_wilson_interval_matches_worked_examples():
    assert wilson_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)

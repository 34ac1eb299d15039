import math

import numpy as np
import pytest

from core import metrics
from core.metrics import rank_of, top_k_accuracy, wilson_interval


def test_rank_counts_the_products_that_score_higher():
    assert rank_of(true=2, scores=[0.9, 0.1, 0.5, 0.7]) == 3


def test_a_tie_does_not_count_as_a_hit():
    assert rank_of(true=0, scores=[0.0, 0.0, 0.0]) == 3


def test_a_score_that_is_not_a_number_ranks_last():
    assert rank_of(true=0, scores=[math.nan, 0.2, 0.1]) == 3


def test_top_k_includes_rank_k():
    assert top_k_accuracy([1, 3, 4, 10], k=3) == 0.5


def test_wilson_interval_matches_worked_examples():
    assert wilson_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_class_scores_of_a_worked_example():
    true, predicted = np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 0, 1, 1, 0, 1])
    confusion = metrics.confusion_matrix(true, predicted, 3)
    assert confusion.tolist() == [[3, 1, 0], [1, 1, 0], [0, 1, 0]]
    scores = metrics.class_scores(confusion)
    assert scores.support.tolist() == [4, 2, 1]
    assert scores.accuracy == pytest.approx([5 / 7, 4 / 7, 6 / 7])
    assert scores.precision == pytest.approx([3 / 4, 1 / 3, 0])
    assert scores.recall == pytest.approx([3 / 4, 1 / 2, 0])
    assert scores.specificity == pytest.approx([2 / 3, 3 / 5, 1])
    assert scores.f1 == pytest.approx([3 / 4, 2 / 5, 0])


def test_hand_and_tills_auc_is_scikit_learns_one_against_one_with_ties():
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(0)
    true = rng.choice(4, 200, p=[0.6, 0.25, 0.1, 0.05])
    votes = rng.integers(1, 4, (200, 4)) + np.eye(4)[true]
    chances = votes / votes.sum(axis=1, keepdims=True)
    by_class = metrics.hand_till_auc(true, np.c_[chances, np.zeros(200)])
    assert by_class[:4].mean() == pytest.approx(roc_auc_score(true, chances, multi_class="ovo"))
    assert np.isnan(by_class[4])


def test_calibration_error_weighs_each_bin_by_its_count():
    confidence, right = np.array([0.9, 0.9, 0.9, 0.9, 0.3]), np.array([1, 1, 0, 0, 1], bool)
    assert metrics.calibration_error(confidence, right) == pytest.approx(0.8 * 0.4 + 0.2 * 0.7)

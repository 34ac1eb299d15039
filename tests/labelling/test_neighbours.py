import numpy as np
import pytest

from core.labelling.duplicates import close_pairs
from core.labelling.neighbours import label_agreement
from core.labelling.split import FIT, TEST
from core.vectors import unit


def test_agreement_searches_only_the_training_part_and_skips_empty_labels():
    angles = np.array([0, 0.01, 0.1, 0.2, 0.3, 0.4])
    parts = np.array([TEST, TEST, FIT, FIT, FIT, FIT])
    targets = np.array([[0], [-1], [0], [-1], [1], [0]])
    shares = label_agreement(np.c_[np.cos(angles), np.sin(angles)], parts, targets, (1, 3, 20))
    assert shares[:, 0] == pytest.approx([1, 1 / 2, 2 / 3])


def test_close_pairs_are_those_of_a_full_comparison():
    rng = np.random.default_rng(0)
    originals = rng.normal(size=(900, 96)) * np.geomspace(3, 0.3, 96)
    copies = originals[:400] + rng.normal(size=(400, 96)) * rng.uniform(0, 0.5, (400, 1))
    vectors = unit(np.r_[originals, copies])
    cosines = vectors @ vectors.T - 2 * np.eye(len(vectors))
    nearest = enumerate(cosines.argmax(axis=1).tolist())
    expected = {tuple(sorted(pair)) for pair in nearest if cosines[pair] >= 0.98}
    pairs, scores = vars(close_pairs(vectors, 0.98)).values()
    assert 100 < len(expected) < 400
    assert set(map(tuple, pairs.tolist())) == expected
    assert scores == pytest.approx(np.sort(cosines[tuple(pairs.T)])[::-1], abs=1e-5)

"""The fast paths of the paper's methods, against plain references."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from core.jobs import silent
from core.networks import classifier
from core.retrieval import trees
from core.retrieval.knnmaj import NearestWindowVote
from core.retrieval.memvec import pseudo_inverse_memory
from core.retrieval.windowed import CatalogueWindows, majority

RNG = np.random.default_rng(0)
FEATURES, QUERY = (RNG.normal(size=(n, 12)).astype(np.float32) for n in (200, 30))
OWNERS = np.repeat(np.arange(10), 20)


@pytest.mark.parametrize("depth", [None, 3])
def test_flat_trees_predict_as_scikit_learn_does(depth):
    forest = RandomForestClassifier(7, max_depth=depth, random_state=0).fit(FEATURES, OWNERS)
    flat = trees.join([trees.flatten(tree) for tree in forest.estimators_])
    np.testing.assert_allclose(
        trees.probabilities(flat, QUERY, 10), forest.predict_proba(QUERY), atol=1e-6
    )


def test_each_window_votes_for_its_euclidean_neighbour():
    method = NearestWindowVote()
    method.model_ = method._learn_windows(CatalogueWindows(FEATURES, OWNERS), silent)
    scoring = method._score_windows(QUERY, np.ones(30), np.ones(10, bool))
    nearest = [OWNERS[np.linalg.norm(FEATURES - window, axis=1).argmin()] for window in QUERY]
    assert scoring.scores.astype(int).tolist() == [nearest.count(product) for product in range(10)]


def test_votes_outrank_affinity_which_breaks_their_ties():
    affinities = np.array([[0.5, 0.0, 0.4, 0.1], [0.5, 0.0, 0.4, 0.1], [0.0, 90.0, 0.0, 0.0]])
    scores = majority(affinities, np.ones(3), np.ones(4, bool)).scores
    assert np.argsort(-scores).tolist() == [0, 1, 2, 3]
    assert scores[2] > scores[3]


def test_a_pseudo_inverse_memory_answers_one_to_each_member():
    members = np.vstack([FEATURES[:5], FEATURES[:1]])
    memory = pseudo_inverse_memory(members, np.ones(6), ridge=0)
    np.testing.assert_allclose(members @ memory, 1, atol=1e-5)


def test_the_keras_classifier_learns_and_numpy_runs_it():
    epochs = []
    how = classifier.Training(hidden=128, epochs=60, learning_rate=0.02, batch_size=100, dropout=0)
    weights = classifier.train(FEATURES, OWNERS, how, epochs.append)
    assert epochs == list(range(1, 61))
    assert (classifier.probabilities(weights, FEATURES).argmax(axis=1) == OWNERS).all()

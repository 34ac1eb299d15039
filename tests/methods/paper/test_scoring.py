"""The fast paths of the paper's methods, against plain references."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from core.jobs import silent
from core.methods.paper.fully_connected import FullyConnectedVote
from core.methods.paper.knnmaj import NearestWindowVote
from core.methods.paper.memvec import pseudo_inverse_memory
from core.methods.paper.trees import Forest
from core.methods.paper.windowed import CatalogueWindows, vote_shares

RNG = np.random.default_rng(0)
FEATURES, QUERY = (RNG.normal(size=(n, 12)).astype(np.float32) for n in (200, 30))
OWNERS = np.repeat(np.arange(10), 20)


@pytest.mark.parametrize("depth", [None, 3])
def test_flat_trees_predict_as_scikit_learn_does(depth):
    forest = RandomForestClassifier(7, max_depth=depth, random_state=0).fit(FEATURES, OWNERS)
    flat = Forest.joined([Forest.of_tree(tree) for tree in forest.estimators_])
    np.testing.assert_allclose(
        flat.probabilities(QUERY, 10), forest.predict_proba(QUERY), atol=1e-6
    )


def test_each_window_votes_for_its_euclidean_neighbour():
    method = NearestWindowVote()
    method.model_ = method._learn_windows(CatalogueWindows(FEATURES, OWNERS, []), silent)
    nearest = [OWNERS[np.linalg.norm(FEATURES - window, axis=1).argmin()] for window in QUERY]
    assert method._affinities(QUERY).argmax(axis=1).tolist() == nearest


def test_votes_outrank_affinity_which_breaks_their_ties():
    affinities = np.array([[0.5, 0.0, 0.4, 0.1], [0.5, 0.0, 0.4, 0.1], [0.0, 90.0, 0.0, 0.0]])
    scores = vote_shares(affinities.argmax(axis=1), np.ones(3), affinities.sum(axis=0))
    assert scores.astype(int).tolist() == [2, 1, 0, 0]
    assert np.argsort(-scores).tolist() == [0, 1, 2, 3]
    assert scores[2] > scores[3]


def test_a_pseudo_inverse_memory_answers_one_to_each_member():
    members = np.vstack([FEATURES[:5], FEATURES[:1]])
    memory = pseudo_inverse_memory(members, np.ones(6), ridge=0)
    np.testing.assert_allclose(members @ memory, 1, atol=1e-5)


def test_the_keras_classifier_learns_and_numpy_runs_it():
    method, steps = FullyConnectedVote(dimensions=0, hidden=128, learning_rate=0.02, dropout=0), []
    method.products_ = range(10)
    windows = CatalogueWindows(FEATURES, OWNERS, [])
    method.model_ = method._learn_windows(windows, lambda stage, done, total: steps.append(done))
    assert (steps == sorted(steps), len(steps), steps[-1]) == (True, 300, 1000)
    assert (method._affinities(FEATURES).argmax(axis=1) == OWNERS).all()

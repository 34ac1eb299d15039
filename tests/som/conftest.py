import numpy as np
import pytest


@pytest.fixture
def blobs():
    """Makes (n_blobs * each, dim) samples in well separated blobs, and each sample's blob."""

    def make(n_blobs, each, dim, seed=0):
        rng = np.random.default_rng(seed)
        labels = np.repeat(np.arange(n_blobs), each)
        centres = rng.random((n_blobs, dim))
        return centres[labels] + 0.05 * rng.standard_normal((len(labels), dim)), labels

    return make

"""The weights that training starts from."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from core.som.arrays import Floats
from core.som.lattice import Lattice
from core.som.settings import Settings

_PCA_SAMPLES = 2_000


def starting_weights(settings: Settings, samples: Floats, rng: np.random.Generator) -> Floats:
    """Maps (n_samples, dim) samples to new (n_cells, dim) weights of the same precision."""
    lattice = settings.lattice
    shape = (lattice.n_cells, samples.shape[1])
    match settings.start:
        case "uniform":
            weights = rng.random(shape, dtype=samples.dtype)
            if settings.training == "batch":
                # Far from the samples one cell wins them all, and an epoch makes every cell equal.
                weights *= np.ptp(samples, axis=0)
                weights += samples.min(axis=0)
            return weights
        case "gaussian":
            noise = rng.standard_normal(shape, dtype=samples.dtype)
            return samples.mean(axis=0) + samples.std(axis=0) * noise
        case "sample":
            return samples[np.resize(rng.permutation(len(samples)), lattice.n_cells)]
        case "pca":
            return _principal_plane(lattice, samples, rng)


def _principal_plane(lattice: Lattice, samples: Floats, rng: np.random.Generator) -> Floats:
    """Spreads the cells over the two main axes of variance, the first along the longer side."""
    some = samples[rng.permutation(len(samples))[:_PCA_SAMPLES]]
    mean = some.mean(axis=0)
    _, lengths, axes = randomized_svd(some - mean, 2, random_state=rng.integers(2**32))
    deviations = axes * lengths[:, None] / np.sqrt(len(some))
    places = np.indices(lattice.shape).reshape(2, -1).T
    places = (places - places.mean(axis=0)) / np.maximum(places.std(axis=0), 0.5)
    if lattice.cols > lattice.rows:
        places = places[:, ::-1]
    return mean + places[:, : len(axes)].astype(mean.dtype) @ deviations.astype(mean.dtype)

"""A product photo as one vector for labelling: SigLIP's pooled vector and three of its layers."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from core import cache
from core.arrays import Arrays
from core.catalogue import Catalogue
from core.features.appearance import PRODUCT, AppearanceFeatures
from core.features.extraction import Region
from core.jobs import Progress, silent, tracked
from core.networks.backbone import BACKBONE
from core.photos import Photo
from core.threads import single_blas_thread

POOLED = BACKBONE.width
WIDTH = POOLED * (1 + len(BACKBONE.summary_blocks))


def of_photos(photos: Sequence[Photo]) -> np.ndarray:
    """(n, WIDTH), with the pooled vector first. Nothing of the photos is written to disk."""
    with single_blas_thread():
        return np.stack([_vector(each) for each in PRODUCT.extract([*map(Region.of, photos)])])


def of_stored(
    catalogue: Catalogue, digests: Sequence[str], progress: Progress = silent
) -> Iterator[np.ndarray]:
    """The vector of each of these sorted hashes.

    Those that start alike share a cache entry, so any catalogue is read in 256 look-ups, and
    without its patches, which are most of the search features' size.
    """
    return tracked(_grouped(catalogue, digests), len(digests), "Reading features", progress)


def _grouped(catalogue: Catalogue, digests: Sequence[str]) -> Iterator[np.ndarray]:
    for prefix, group in groupby(digests, key=lambda digest: digest[:2]):
        wanted = list(group)
        key = f"layers/{PRODUCT.identity}/{catalogue.folder}/{prefix}"
        known = cache.load(key, Arrays) or {}
        if missing := sorted(set(wanted) - known.keys()):
            features = PRODUCT.cached(Region.all_stored(catalogue, missing))
            known |= dict(zip(missing, map(_vector, features), strict=True))
            cache.save(key, known)
        yield from (known[digest] for digest in wanted)


def _vector(features: AppearanceFeatures) -> np.ndarray:
    return np.concatenate([features.pooled, *features.layers], dtype=np.float16)

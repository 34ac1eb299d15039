"""Nearest neighbours by cosine, and how often they share a label."""

from collections.abc import Sequence

import numpy as np

from core.labelling.split import TEST

QUERIES_AT_ONCE = 256


def nearest(cosines: np.ndarray, top: int) -> np.ndarray:
    """The places of the highest values along the last axis, the highest first."""
    top = min(top, cosines.shape[-1])
    best = np.sort(np.argpartition(cosines, -top, axis=-1)[..., -top:], axis=-1)
    order = np.argsort(-np.take_along_axis(cosines, best, -1), axis=-1, kind="stable")
    return np.take_along_axis(best, order, -1)


def label_agreement(
    embeddings: np.ndarray,
    parts: np.ndarray,
    targets: np.ndarray,
    tops: Sequence[int],
    most: int | None = None,
) -> np.ndarray:
    """(tops, heads): the share of a test photo's neighbours in the training part with its label.

    The first `most` test rows are the queries. An empty label is left out, on either side.
    """
    queries, gallery = np.flatnonzero(parts == TEST)[:most], np.flatnonzero(parts != TEST)
    if not len(queries):
        return np.full((len(tops), targets.shape[1]), np.nan)
    searched = embeddings[gallery].astype(np.float32)
    found = [
        nearest(embeddings[batch].astype(np.float32) @ searched.T, max(tops))
        for batch in np.array_split(queries, len(queries) // QUERIES_AT_ONCE + 1)
    ]
    theirs, own = targets[gallery[np.concatenate(found)]], targets[queries, None]
    known = (theirs >= 0) & (own >= 0)
    same = known & (theirs == own)
    with np.errstate(invalid="ignore"):
        return np.stack([same[:, :top].sum((0, 1)) / known[:, :top].sum((0, 1)) for top in tops])

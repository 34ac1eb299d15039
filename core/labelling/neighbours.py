"""How often nearest neighbours by cosine share a label."""

from collections.abc import Sequence

import numpy as np

from core.labelling.split import TEST
from core.vectors import top_k

BATCH_SIZE = 256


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
        top_k(cosines, max(tops))
        for batch in np.array_split(queries, len(queries) // BATCH_SIZE + 1)
        for cosines in embeddings[batch].astype(np.float32) @ searched.T
    ]
    theirs, own = targets[gallery[np.array(found)]], targets[queries, None]
    known = (theirs >= 0) & (own >= 0)
    same = known & (theirs == own)
    with np.errstate(invalid="ignore"):
        return np.stack([same[:, :top].sum((0, 1)) / known[:, :top].sum((0, 1)) for top in tops])

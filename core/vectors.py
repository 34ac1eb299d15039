"""Small operations on rows of vectors."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each vector along the last axis at length 1, in float32. Zero stays zero."""
    vectors = np.asarray(vectors, np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[..., None]


def max_by_owner(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The largest of each run of rows that share an owner, in the order of the runs."""
    return np.maximum.reduceat(values, np.flatnonzero(np.diff(owners, prepend=-1)))


def top_k(scores: np.ndarray, k: int, allowed: np.ndarray | None = None) -> np.ndarray:
    """The positions of the k largest allowed scores, best first. Ties go to the earlier."""
    places = np.arange(len(scores)) if allowed is None else np.flatnonzero(allowed)
    if 0 < k < len(candidates := scores[places]):
        places = places[candidates >= np.partition(candidates, -k)[-k]]
    return places[np.argsort(-scores[places], kind="stable")[:k]]


def softmax(logits: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2

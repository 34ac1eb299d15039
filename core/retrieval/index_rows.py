"""A photo's features as the bytes that the index keeps: at most 16 KB."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.cache import Arrays
from core.retrieval.projection import DIMENSIONS, Projection
from core.vectors import unit

POOLED_SIZE = 768
POOLED_SCALE = 2**15 - 1

# The 16 levels that round a normal variable with the least squared error (Lloyd-Max).
_UPPER = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
_LEVELS = np.concatenate([-_UPPER[::-1], _UPPER])
_EDGES = (_LEVELS[1:] + _LEVELS[:-1]) / 2
# Both of a byte's levels as one 64-bit word, so that decoding is a single look-up.
_PAIRS = _LEVELS[np.stack(np.divmod(np.arange(256), 16), axis=1)].view(np.uint64).ravel()
_PATCH_BYTES = DIMENSIONS // 2 + 1


def encode_vectors(features: Arrays) -> bytes:
    """The pooled vector in 16 bits, then the colour's direction in 8."""
    pooled = np.rint(POOLED_SCALE * features["pooled"]).astype("<i2")
    colour = np.rint(255 * features["colour"] / features["colour"].max()).astype(np.uint8)
    return pooled.tobytes() + colour.tobytes()


def encode_patches(features: Arrays, project: Projection) -> bytes:
    """For each patch, its projection in 4 bits a dimension, and its cell."""
    codes = np.searchsorted(_EDGES, project(features["patches"]) * DIMENSIONS**0.5)
    packed = 16 * codes[:, ::2] + codes[:, 1::2]
    return np.column_stack([packed, features["cells"]]).astype(np.uint8).tobytes()


def stacked(rows: Sequence[bytes]) -> np.ndarray:
    """Encoded vectors as a matrix of bytes, which `pooled_of` and `colours_of` take."""
    width = len(rows[0]) if rows else 2 * POOLED_SIZE
    return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, width)


def pooled_of(vectors: np.ndarray) -> np.ndarray:
    return vectors[:, : 2 * POOLED_SIZE].view("<i2") * np.float32(1 / POOLED_SCALE)


def colours_of(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors[:, 2 * POOLED_SIZE :])


def patches_of(rows: Sequence[bytes]) -> list[Arrays]:
    """Each photo's unit `patches` and their `cells`."""
    packed = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, _PATCH_BYTES)
    patches, cells = _PAIRS.take(packed[:, :-1]).view(np.float32), packed[:, -1]
    patches *= np.einsum("ij,ij->i", patches, patches)[:, None] ** -0.5
    ends = np.cumsum([0, *map(len, rows)]) // _PATCH_BYTES
    return [{"patches": patches[a:b], "cells": cells[a:b]} for a, b in pairwise(ends.tolist())]
